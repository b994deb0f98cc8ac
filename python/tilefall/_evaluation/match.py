"""The results of one policy against another, and their replays."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tilefall import _core
from tilefall._games.game import Keywords
from tilefall._games.record import Record
from tilefall._games.versus.episode import VersusEpisode
from tilefall._games.versus.game import Versus
from tilefall._pictures import Replay

from .games import Games, locate
from .report import brief, labelled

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
    rules: Keywords
    actions: NDArray[np.uint8]
    """Both seats' in each step, of one game after another: shape `(steps.sum(), 2)`."""
    settings: Keywords = {}  # noqa: RUF012
    """As in an `Evaluation`, with the `opponent`'s name and the `opponent_settings`."""
    opponent_illegal: NDArray[np.int64] | None = None
    """How many of the opponent's actions were illegal. None if that was not recorded."""

    @classmethod
    def _of(cls, run: Games) -> "Match":
        policy, opponent = run.seats
        own = slice(0, None, 2)
        other = slice(1, None, 2)
        rules = run.game.own_options() | {"illegal_action": run.game.illegal_action}
        del rules["opponent"]
        rival = {"opponent": opponent.name, "opponent_settings": opponent.settings()}
        return cls(
            policy=policy.name,
            opponent=opponent.name,
            outcomes=run.last_rewards[own].astype(np.int64),
            scores=run.scores[own].copy(),
            largest=run.largest[own].copy(),
            steps=run.steps[own].copy(),
            illegal=run.illegal[own].copy(),
            truncated=run.truncated[own].copy(),
            seconds=run.seconds[0],
            seed=run.seed,
            rules=rules,
            actions=run.actions(),
            settings=run.settings() | rival,
            opponent_illegal=run.illegal[other].copy(),
        )

    @property
    def win_rate(self) -> float:
        """The share of the games that the policy won. A draw is no win."""
        return float((self.outcomes > 0).mean())

    @property
    def interval(self) -> tuple[float, float]:
        """The 95% confidence interval of the win rate, by Wilson's method."""
        rate = self.win_rate
        weight = _Z**2 / len(self.outcomes)
        margin = math.sqrt(weight * rate * (1 - rate) + weight**2 / 4)
        low = (rate + weight / 2 - margin) / (1 + weight)
        high = (rate + weight / 2 + margin) / (1 + weight)
        return max(0.0, min(low, rate)), min(1.0, max(high, rate))

    def record(self, game: int = 0) -> Record:
        """Give one of the games, by its index in the arrays. The policy has the first seat."""
        number, steps = locate(game, self.steps)
        if self.actions.ndim == 2:
            actions = self.actions[steps]
        else:  # Older pickles have the shape (steps, games, 2).
            actions = self.actions[: self.steps[number], number]
        limit = self.settings.get("max_illegal_actions", Versus.max_illegal_actions)
        rules = Versus.configure(self.rules | {"max_illegal_actions": limit})
        return Record(rules, _core.slot_seed(self.seed, number), actions)

    def replay(self, game: int = 0) -> Replay:
        """Play one of the games again, with the policy on the left."""
        episode = self.record(game)._episode
        assert isinstance(episode, VersusEpisode)
        own, other = self.policy, self.opponent
        if own == other:
            own, other = f"left {own}", f"right {other}"
        episode.names = own, other
        frames = episode.frames(f"{own} against {other}")
        if self.truncated[game]:
            frames[-1] = frames[-1]._captioned("stopped at a limit")
        return Replay(frames)

    def __repr__(self) -> str:
        won, lost, drawn = ((self.outcomes == outcome).sum() for outcome in (1, -1, 0))
        tally = f"{won:,} won, {lost:,} lost, {drawn:,} drawn"
        if self.truncated.any():
            tally += f", {self.truncated.sum():,} of those stopped at a limit"
        opponent = self.opponent
        if self.settings.get("opponent_settings"):
            opponent += f" ({brief(self.settings['opponent_settings'], Versus.name)})"
        low, high = self.interval
        figures = {
            "Policy": f"{self.policy}, against {opponent}",
            "Settings": brief(self.settings, Versus.name),
            "Games": f"{len(self.outcomes):,}  ({tally})",
            "Win rate": f"{self.win_rate:.1%}  (95% interval {low:.1%} to {high:.1%})",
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
