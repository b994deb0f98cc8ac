"""Seeded inputs. The same arguments give the same arrays."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

import tilefall


def random(low: int, high: int, *shape: int) -> NDArray[np.uint8]:
    """Draw numbers from `low` to `high`, both included."""
    return np.random.default_rng(shape).integers(low, high, shape, np.uint8, endpoint=True)


def values(exponents: NDArray[Any]) -> NDArray[np.int64]:
    """Turn 2048's exponents into tile values."""
    return np.where(exponents > 0, 2 ** exponents.astype(np.int64), 0)


def placements(count: int) -> tuple[NDArray[np.uint8], NDArray[np.uint8], NDArray[np.uint8]]:
    """Return Puyo fields from random play, with a pair and an action for each."""
    envs = tilefall.envs.VectorEnv("puyo", count)
    envs.reset(seed=0)
    last_actions, *turns = random(0, 21, 100, count)
    for actions in turns:
        seen, *_ = envs.step(actions)
    return seen["field"], seen["pairs"][:, 0].copy(), last_actions
