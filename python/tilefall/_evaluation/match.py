"""The results of one policy against another, and their replays."""

import math
from copy import deepcopy
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tilefall._games import Options
from tilefall._games.observations import row
from tilefall._games.versus.game import Versus, chain_news
from tilefall._pictures import Picture, Replay

from .games import Games
from .report import labelled
from .settings import brief

_Z = 1.959964
"""The bound that holds the middle 95% of the normal distribution."""


class Match(NamedTuple):
    """The result of `evaluate` with an opponent. Arrays have the policy's entry for each game."""

    policy: str
    opponent: str
    """The names of the players or functions."""
    outcomes: NDArray[np.int64]
    """1 for a win, -1 for a loss, and 0 for a draw or a game that a limit stopped."""
    scores: NDArray[np.int64]
    largest: NDArray[np.int64]
    """The longest chain."""
    steps: NDArray[np.int64]
    illegal: NDArray[np.int64]
    truncated: NDArray[np.bool_]
    seconds: float
    """As in an `Evaluation`."""
    seed: int
    rules: Options
    actions: NDArray[np.uint8]
    """Shape `(steps, games, 2)`. With the seed and the rules, this gives the games again."""
    settings: Options = {}  # noqa: RUF012
    """As in an `Evaluation`, with the `opponent`'s name and the `opponent_settings`."""
    opponent_illegal: NDArray[np.int64] | None = None
    """How many of the opponent's actions were illegal. None if that was not recorded."""

    @classmethod
    def _of(cls, run: Games, policy: str, rules: Options, settings: Options) -> "Match":
        own, other = slice(0, None, 2), slice(1, None, 2)
        return cls(
            policy=policy,
            opponent=settings["opponent"],
            outcomes=run.last_rewards[own].astype(np.int64),
            scores=run.scores[own].copy(),
            largest=run.largest[own].copy(),
            steps=run.steps[own].copy(),
            illegal=run.illegal[own].copy(),
            truncated=run.truncated[own].copy(),
            seconds=run.seconds[0],
            seed=settings["seed"],
            rules=rules,
            actions=np.reshape(run.actions, (len(run.actions), -1, 2)),
            settings=settings,
            opponent_illegal=run.illegal[other].copy(),
        )

    @property
    def win_rate(self) -> float:
        """The share of the games that the policy won. A draw is no win."""
        return float((self.outcomes > 0).mean())

    @property
    def interval(self) -> tuple[float, float]:
        """The 95% confidence interval of the win rate, by Wilson's method."""
        rate, weight = self.win_rate, _Z**2 / len(self.outcomes)
        margin = math.sqrt(weight * rate * (1 - rate) + weight**2 / 4)
        low, high = ((rate + weight / 2 + sign * margin) / (1 + weight) for sign in (-1, 1))
        return max(0.0, min(low, rate)), min(1.0, max(high, rate))

    def replay(self, game: int = 0) -> Replay:
        """Play one of the games again, a frame a step, with the policy on the left."""
        if not -len(self.outcomes) <= game < len(self.outcomes):
            raise IndexError(f"game is {game}, but the match has {len(self.outcomes)} games")
        number = game % len(self.outcomes)
        versus = Versus()
        options = versus.options(self.rules | {"opponent": "self", "max_illegal_actions": None})
        # Games that have ended go on with other actions here, which may not raise.
        options["illegal_action"] = options["illegal_action"].replace("raise", "ignore")
        batch = versus.batch(options, 2 * (number + 1), "NextStep")
        history = [row(batch.reset(self.seed, None, None)[0], -2)]
        for actions in self.actions[: self.steps[number], : number + 1]:
            history.append(deepcopy(row(batch.step(actions.ravel())[0], -2)))
        own, other = self.policy, self.opponent
        if own == other:
            own, other = f"left {own}", f"right {other}"
        frames = []
        for step in range(len(history)):
            panel = versus.frame(history[: step + 1], options, batch.channels)
            news = chain_news(panel, own, other)
            frames.append(panel._replace(caption=news or f"{own} against {other}"))
        ending = ["a draw", f"{own} wins", f"{other} wins"][self.outcomes[number]]
        frames[-1] = frames[-1]._replace(
            caption="stopped at a limit" if self.truncated[number] else ending
        )
        return Replay(Picture((frame,), "")._captioned(frame.caption) for frame in frames)

    def __repr__(self) -> str:
        counts = ((self.outcomes == outcome).sum() for outcome in (1, -1, 0))
        tally = "{:,} won, {:,} lost, {:,} drawn".format(*counts)
        if self.truncated.any():
            tally += f", {self.truncated.sum():,} of those stopped at a limit"
        opponent = self.opponent
        if self.settings.get("opponent_settings"):
            opponent += f" ({brief(self.settings['opponent_settings'], Versus.name)})"
        figures = {
            "Policy": f"{self.policy}, against {opponent}",
            "Settings": brief(self.settings, Versus.name),
            "Games": f"{len(self.outcomes):,}  ({tally})",
            "Win rate": "{:.1%}  (95% interval {:.1%} to {:.1%})".format(
                self.win_rate, *self.interval
            ),
            Versus.headline: f"{self.largest.mean():.1f} on average, {self.largest.max()} at most",
            "Steps": f"{self.steps.mean():,.1f} a game",
        }
        illegal = []
        if self.illegal.any():
            illegal.append(f"{self.illegal.sum():,} by the policy")
        if self.opponent_illegal is not None and self.opponent_illegal.any():
            illegal.append(f"{self.opponent_illegal.sum():,} by the opponent")
        figures["Illegal actions"] = ", ".join(illegal)
        return "\n".join(labelled(figures))
