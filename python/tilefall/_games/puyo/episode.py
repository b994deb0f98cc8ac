"""One game of Puyo, whose first pairs may be given, and whose replay shows each chain."""

from collections.abc import Iterator
from functools import cached_property
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from tilefall._pictures import Picture, Trace
from tilefall.puyo._pairs import as_pairs

from ..episode import Episode, Step
from ..game import Keywords
from ..observations import row
from .game import PuyoGame


class DealtEpisode(Episode):
    """Its start may have any number of `pairs`, where a reset takes just those in sight."""

    game: PuyoGame

    @cached_property
    def _given_pairs(self) -> NDArray[Any]:
        given = self.start.get("pairs")
        return np.reshape([] if given is None else as_pairs(given), (-1, 2))

    def _begin(self, start: Keywords) -> Step:
        step = super()._begin(start | {"pairs": None})
        return self._deal(step, start) if len(self._given_pairs) else step

    def _deal(self, step: Step, start: Keywords) -> Step:
        """Start again, with the given pairs that are left ahead of the engine's."""
        in_sight = self.game.side(step.observation).pairs
        pairs = [*self._given_pairs[step.moves :], *in_sight][: len(in_sight)]
        observations, _ = self.game.reset(self._batch, None, start | {"pairs": pairs})
        return step._replace(observation=row(observations, 0))


class PuyoEpisode(DealtEpisode):
    def step(self, *actions: ArrayLike) -> None:
        """Deal the given pairs for as long as they last."""
        super().step(*actions)
        field, in_sight = self.game.side(self.now.observation)
        pairs_left = len(self._given_pairs) - self.now.moves
        if pairs_left >= len(in_sight) and not self.now.over:
            self.steps[-1] = self._deal(self.now, {"board": field})

    def frames(self) -> Iterator[Picture | Trace]:
        yield self.picture(self.steps[0])
        for before, after in pairwise(self.steps):
            [action] = after.actions
            if before.mask[action]:
                links = self.game.trace(self.game.side(before.observation), action)
                if len(links):
                    yield links
            yield self.picture(after)
