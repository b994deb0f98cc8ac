"""Playing seeded games to their ends."""

import time
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from tilefall import _core
from tilefall._errors import ArgumentError
from tilefall._games import Game, Options, Policy
from tilefall._games.observations import row
from tilefall._progress import progress_bar

_ROLES = "policy", "opponent"


class Seat(NamedTuple):
    """Who plays one seat of every game."""

    name: str
    policy: Policy
    settings: Options
    """Those of a built-in player, with its defaults filled in."""
    plain: bool = False
    """Whether it takes default observations, whatever the options say."""


class Games:
    """The first game of each slot. Counting later ones would favour short games.

    Each array has an entry for each seat of each game.
    """

    def __init__(self, game: Game, options: Options, rows: int) -> None:
        self._game, self._batch = game, game.batch(options, rows, "NextStep")
        self._limit = options["max_episode_steps"]
        self.scores, self.largest, self.steps, self.illegal = np.zeros((4, rows), np.int64)
        self.truncated, self.last_rewards = np.zeros(rows, np.bool_), np.zeros(rows)
        self.seconds = [0.0, 0.0]
        self.actions: list[NDArray[np.uint8]] = []
        """Those of every step, if there are two seats."""

    def play(self, seats: Sequence[Seat], seed: int, progress: bool) -> None:
        """Play under a progress bar. With a limit on steps, running games count in part."""
        games, length = self._batch.games, self._limit or 1
        with progress_bar("Playing", games * length, shown=progress) as bar:
            for step, running in enumerate(self._steps(seats, seed), 1):
                bar.set_postfix_str(f"step {step:,}, {running:,} still running", refresh=False)
                done = (games - running) * length
                if self._limit:
                    done += running * step
                bar.update(done - bar.n)

    def _steps(self, seats: Sequence[Seat], seed: int) -> Iterator[int]:
        """Step until every game is over, and after each step yield how many are not."""
        running: Any = np.arange(len(self.scores))
        longest = np.zeros(len(running), np.int64)
        observations, info = self._batch.reset(seed, None, None)
        while len(running):
            masks = info["action_mask"].view(np.bool_)
            actions = masks.argmax(axis=1)  # The other slots must move too.
            for number, seat in enumerate(seats):
                rows = running[number :: len(seats)]
                seen = self._batch.boards() if seat.plain else observations
                start = time.perf_counter()
                chosen = _ask(_ROLES[number], seat.policy, row(seen, rows), masks[rows])
                self.seconds[number] += time.perf_counter() - start
                # The engine checks the values, so none may be lost to a cast.
                actions = actions.astype(
                    chosen.dtype if number == 0 else np.result_type(actions, chosen)
                )
                actions[rows] = chosen
            observations, rewards, terminated, truncated, info = self._step(actions, len(seats))

            if len(seats) > 1:
                self.actions.append(actions.astype(np.uint8))
            self.steps[running] += 1
            self.illegal[running] += info["illegal"][running]
            longest = np.maximum(longest, info.get("chains", 0))
            over = (terminated | truncated)[running]
            if len(ended := running[over]):
                self.scores[ended] = info["score"][ended]
                self.last_rewards[ended] = rewards[ended]
                self.truncated[ended] = ~terminated[ended]
                last = row(self._batch.boards(), ended)
                self.largest[ended] = self._game.figure(last, longest[ended])
            running = running[~over]
            yield len(running) // len(seats)

    def _step(self, actions: NDArray[Any], seats: int) -> Any:
        try:
            return self._batch.step(actions)
        except ArgumentError as error:
            if seats == 1 or error.name != "actions" or not error.index:
                raise
            game, seat = divmod(error.index[0], seats)
            action = f"the {_ROLES[seat]}'s action in game {game}"
            raise ValueError(f"{action} {error.problem}") from None


def _ask(role: str, policy: Policy, observations: Any, masks: NDArray[np.bool_]) -> NDArray[Any]:
    actions = _core.array_of(policy(observations, masks), "actions")
    if actions.shape != (len(masks),):
        raise ValueError(
            f"the {role} returned shape {actions.shape}, but must return shape "
            f"({len(masks)},): an action for each game that it is shown"
        )
    return actions
