"""Games whose second seats are played by a policy."""

import os
from threading import RLock
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from tilefall import _core

from ..game import Info, Observation, Policy
from ..puyo.game import Greedy


def ask_opponent(policy: Policy, batch: _core.Batch, *, plain: bool) -> ArrayLike:
    """Get the second seats' actions. If `plain`, the policy sees default observations."""
    observations, masks = batch.other_side(plain)
    masks[:, 0] |= ~masks.any(axis=1)  # A policy need not cope with a lost game.
    return _core.array_of(policy(observations, masks.view(np.bool_)), "opponent")


class OpposedBatch(_core.Batch):
    """An environment's games against a policy, or with none against the engine's random player.

    The policy chooses outside the engine's lock, where it can run Python code and hear Ctrl-C. So
    all that changes the games takes turns under a second lock, and a choice is never out of date.
    """

    def __init__(self, *_: object) -> None:
        self.policy: Policy | None = None
        self._plain = False
        # One for each process: a forked child must not wait for a thread that it does not have.
        self._locks: dict[int, RLock] = {}

    def _turn(self) -> RLock:
        return self._locks.setdefault(os.getpid(), RLock())

    def set_policy(self, policy: Policy | None, *, plain: bool) -> None:
        with self._turn():
            self.policy = policy
            self._plain = plain

    def step(self, actions: ArrayLike, theirs: ArrayLike | None = None) -> Any:
        if self.policy is None:  # The engine chooses, under its own lock.
            return super().step(actions)
        with self._turn():
            if isinstance(self.policy, Greedy) and self._plain:  # It needs no observations.
                theirs = self.greedy_actions(self.policy.seed)
            elif self.policy is not None:  # Unless another thread has just taken it away.
                theirs = ask_opponent(self.policy, self, plain=self._plain)
            return super().step(actions, theirs)

    def reset(self, *arguments: Any, **keywords: Any) -> tuple[Observation, Info]:
        with self._turn():
            return super().reset(*arguments, **keywords)

    def restore(self, *arguments: Any, **keywords: Any) -> None:
        with self._turn():
            super().restore(*arguments, **keywords)
