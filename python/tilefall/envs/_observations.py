"""The forms that an observation takes: an array, or a dict of observations."""

import math
from typing import Any

import numpy as np
from gymnasium import Space, spaces

from tilefall.envs._games import Shape


def board_space(shapes: Shape | dict[str, Shape], channels: int, kind: str) -> Space[Any]:
    """Describe one game's observation of the given kind.

    The bounds are the true ones: trainers take a uint8 box that reaches 255 for an image.
    """
    if kind == "flat":
        parts = shapes.values() if isinstance(shapes, dict) else [shapes]
        return spaces.Box(0, 1, (sum(map(math.prod, parts)) * channels,), np.float32)
    if isinstance(shapes, dict):
        return spaces.Dict({key: board_space(part, channels, kind) for key, part in shapes.items()})
    if kind == "onehot":
        return spaces.Box(0, 1, (*shapes, channels), np.uint8)
    return spaces.Box(0, channels - 1, shapes, np.uint8)


def row(batch: Any, index: int) -> Any:
    """Pick one game's observation from a batch."""
    if isinstance(batch, dict):
        return {key: row(part, index) for key, part in batch.items()}
    return batch[index]
