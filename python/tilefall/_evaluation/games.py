"""Playing seeded games to their ends."""

import operator
import time
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from tilefall import _core
from tilefall._games.game import Flags, Game, Keywords, Observation, Player, Policy
from tilefall._games.observations import row
from tilefall._support.errors import ArgumentError
from tilefall._support.progress import progress_bar

_ROLES = "policy", "opponent"

_WITHOUT_EFFECT = ("render_mode", "threads")
"""The options that no result depends on."""


class Seat(NamedTuple):
    """Who plays one seat of every game."""

    name: str
    policy: Policy

    def settings(self) -> Keywords:
        return self.policy.settings() if isinstance(self.policy, Player) else {}


class Games:
    """The first game of each slot. Counting later ones would favour short games.

    Each array has a row for each seat of each game.
    """

    def __init__(self, game: Game, count: int, seed: int) -> None:
        self.game = game
        self.count = count
        self.seed = seed
        rows = count * game.seats
        self._batch = game.batch(rows, "NextStep")
        self._sees_defaults = game.observation == "default" and game.observation_key is None
        self.scores, self.largest, self.steps, self.illegal = np.zeros((4, rows), np.int64)
        self.truncated = np.zeros(rows, np.bool_)
        self.last_rewards = np.zeros(rows)
        self.seconds = [0.0] * game.seats
        self._log = bytearray()
        """The actions of the running games, step after step."""

    def play(self, seats: Sequence[Seat], progress: bool) -> None:
        """Play under a progress bar. With a limit on steps, running games count in part."""
        self.seats = seats
        limit = self.game.max_episode_steps
        length = limit or 1
        with progress_bar("Playing", self.count * length, shown=progress) as bar:
            for step, running in enumerate(self._steps(), 1):
                bar.set_postfix_str(f"step {step:,}, {running:,} still running", refresh=False)
                done = (self.count - running) * length
                if limit:
                    done += running * step
                bar.update(done - bar.n)

    def settings(self) -> Keywords:
        """Gather all that decides the result, besides the policy, as plain Python values."""
        settings = {"games": self.count, "seed": self.seed} | self.seats[0].settings()
        return {
            name: value.item() if isinstance(value, np.generic | np.ndarray) else value
            for name, value in (settings | self.game.options()).items()
            if name not in _WITHOUT_EFFECT
        }

    def actions(self) -> NDArray[np.uint8]:
        """List the steps of one game after another, each with an action for each seat."""
        log = np.frombuffer(self._log, np.uint8).reshape(-1, self.game.seats)
        lengths = self.steps[:: self.game.seats]
        starts = lengths.cumsum() - lengths
        actions = np.empty_like(log)
        step = 0
        for end in np.unique(lengths).tolist():  # Until each of these, the same games run.
            running_starts = starts[lengths >= end]
            count = len(running_starts)
            while step < end:
                actions[running_starts + step] = log[:count]
                log = log[count:]
                step += 1
        return actions

    def _steps(self) -> Iterator[int]:
        """Step until every game is over, and after each step yield how many are not."""
        running: NDArray[np.intp] = np.arange(len(self.scores))
        longest = np.zeros(len(running), np.int64)
        stall_steps = self.game.stall_steps()
        scoreless = np.zeros(len(running), np.int64)
        observations, info = self._batch.reset(self.seed, None, None)
        step = 0
        while len(running):
            actions = self._choose(observations, info["action_mask"].view(np.bool_), running)
            observations, rewards, terminated, truncated, info = self._step(actions)
            step += 1
            self._log += actions.take(running).astype(np.uint8).tobytes()
            self.illegal[running[info["illegal"].take(running)]] += 1
            if "chains" in info:
                longest = np.maximum(longest, info["chains"])

            if stall_steps is not None:
                scoreless = np.where(rewards > 0, 0, scoreless + 1)
                truncated = truncated | (scoreless >= stall_steps)
            over = (terminated | truncated).take(running)
            if len(ended := running[over]):
                self.steps[ended] = step
                self.scores[ended] = info["score"][ended]
                self.last_rewards[ended] = rewards[ended]
                self.truncated[ended] = ~terminated[ended]
                last = row(self._batch.boards(), ended)
                self.largest[ended] = self.game.figure(last, longest[ended])
                running = running[~over]
            yield len(running) // self.game.seats

    def _choose(
        self, observations: Observation, masks: Flags, running: NDArray[np.intp]
    ) -> NDArray[Any]:
        """Ask each seat for its running games' actions."""
        # The other slots must move too, and as a rule any action will do.
        actions: NDArray[Any] = np.zeros(len(masks), np.uint8)
        if self.game.illegal_action == "raise":
            actions = masks.argmax(axis=1)
        for number, (_, policy) in enumerate(self.seats):
            rows = running[number :: self.game.seats]
            is_plain = isinstance(policy, Player) and self.game.seats > 1
            seen = self._batch.boards() if is_plain and not self._sees_defaults else observations
            start = time.perf_counter()
            chosen = _ask(_ROLES[number], policy, row(seen, rows), row(masks, rows))
            self.seconds[number] += time.perf_counter() - start
            # The engine checks the values, so none may be lost to a cast.
            dtype = chosen.dtype if number == 0 else np.result_type(actions, chosen)
            actions = actions.astype(dtype, copy=False)
            actions[rows] = chosen
        return actions

    def _step(self, actions: NDArray[Any]) -> tuple[Any, ...]:
        try:
            return self._batch.step(actions)
        except ArgumentError as error:
            if self.game.seats == 1 or error.name != "actions" or not error.index:
                raise
            game, seat = divmod(error.index[0], self.game.seats)
            action = f"the {_ROLES[seat]}'s action in game {game}"
            raise ValueError(f"{action} {error.problem}") from None


def locate(game: int, steps: NDArray[np.int64]) -> tuple[int, slice]:
    """Find a game's number from 0, and where its steps are among those of `Games.actions`."""
    if not -len(steps) <= operator.index(game) < len(steps):
        raise IndexError(f"game is {game}, but there are {len(steps):,} games")
    number = int(game) % len(steps)
    start = int(steps[:number].sum())
    return number, slice(start, start + int(steps[number]))


def _ask(role: str, policy: Policy, observations: Observation, masks: Flags) -> NDArray[Any]:
    actions = _core.array_of(policy(observations, masks), "actions")
    if actions.shape != (len(masks),):
        raise ValueError(
            f"the {role} returned shape {actions.shape}, but must return shape "
            f"({len(masks)},): an action for each game that it is shown"
        )
    return actions
