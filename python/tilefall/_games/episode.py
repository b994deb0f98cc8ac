"""One game, from its options, seed and actions to its replay."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from copy import deepcopy
from dataclasses import replace
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from tilefall._pictures import Picture, Replay, Trace
from tilefall._pictures.panel import Panel

from .game import Flags, Game, Keywords, Observation
from .observations import row

if TYPE_CHECKING:
    from typing_extensions import Self


class Step(NamedTuple):
    """A game at its start or after a step, as its first seat sees it."""

    observation: Observation
    mask: Flags
    over: bool
    actions: tuple[int, ...] = ()
    """Those that led here, one for each seat."""
    reward: float = 0.0
    score: int = 0
    moves: int = 0
    """The steps so far in which the seat had a choice."""

    @property
    def caption(self) -> str:
        return f"move {self.moves:,}, score {self.score:,}"


class Episode:
    """A game that keeps its steps. The same arguments always give the same steps.

    Args:
        game: The options. No limit on steps applies: the game stops where its actions do.
        seed: Chooses the game, as for a single environment.
        actions: For each step so far, the action of each seat.
        start: Options of a reset.
    """

    def __init__(
        self,
        game: Game,
        seed: int,
        actions: Iterable[Sequence[int]] = (),
        start: Keywords | None = None,
    ) -> None:
        self.game = game
        self.seed = seed
        self.start = deepcopy(start or {})

        rules = game.with_default_observations()
        rules = replace(rules, max_episode_steps=None, max_illegal_actions=None)
        self._batch = rules.batch(1, "NextStep", opposed=game.seats == 2)

        self.steps = [self._begin(self.start)]
        for each in actions:
            self.step(*each)

    @property
    def now(self) -> Step:
        return self.steps[-1]

    @property
    def actions(self) -> list[tuple[int, ...]]:
        return [step.actions for step in self.steps[1:]]

    @property
    def is_busy(self) -> bool:
        """Whether the first seat's action will be ignored in the next step."""
        return False

    def step(self, *actions: ArrayLike) -> None:
        """Play an action for each seat."""
        batched = [np.ravel(action) for action in actions]
        earlier_points = self._batch.scores()[0]
        observations, rewards, terminated, _, info = self._batch.step(*batched)
        step = Step(
            observation=deepcopy(row(observations, 0)),
            mask=info["action_mask"][0].astype(bool),
            over=bool(terminated[0]),
            actions=tuple(int(each[0]) for each in batched),
            reward=float(rewards[0]),
            score=self.now.score + int(info["score"][0] - earlier_points),
            moves=self.now.moves if self.is_busy else self.now.moves + 1,
        )
        self.steps.append(step)

    def up_to(self, moves: int) -> Self:
        """Give the game as it stood when the first seat had made so many moves."""
        actions = [step.actions for step in self.steps[1:] if step.moves <= moves]
        return type(self)(self.game, self.seed, actions, self.start)

    def picture(self, step: Step) -> Picture:
        return self.game.picture(step.observation, step.caption)

    def panel(self, index: int) -> Panel:
        """Draw one of `steps` for play, with no caption but any news."""
        return self.game.picture(self.steps[index].observation, "")._frame()

    def frames(self) -> Iterable[Picture | Trace]:
        return map(self.picture, self.steps)

    def replay(self) -> Replay:
        return Replay(self.frames())

    def __reduce__(self) -> tuple[object, ...]:
        return type(self), (self.game, self.seed, self.actions, self.start)

    def _begin(self, start: Keywords) -> Step:
        observations, info = self.game.reset(self._batch, [self.seed], start)
        mask = info["action_mask"][0].astype(bool)
        return Step(row(observations, 0), mask, over=not mask.any())
