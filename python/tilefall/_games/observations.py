"""The forms that an observation takes: an array, or a dict of observations."""

import math
from typing import Any

import numpy as np
from gymnasium import Space, spaces

from tilefall import _core

from .game import Options


def observation_space(batch: _core.Batch, options: Options) -> Space[Any]:
    """Describe what one game of a batch shows.

    The bounds are the true ones: trainers take a uint8 box that reaches 255 for an image.
    """
    space = _game_space(batch, options["observation"])
    if (key := options["observation_key"]) is None:
        return space
    if (mask_key := options["mask_key"]) is None:
        return spaces.Dict({key: space, "action_mask": spaces.Box(0, 1, (batch.actions,), np.int8)})
    return spaces.Dict({key: space, mask_key: spaces.Box(0, 1, (batch.actions,), np.bool_)})


def _game_space(batch: _core.Batch, form: str) -> Space[Any]:
    parts, counts, channels = dict(batch.parts), dict(batch.counts), batch.channels
    if form == "flat":
        cells, numbers = (sum(map(math.prod, each.values())) for each in (parts, counts))
        return spaces.Box(0, 1, (cells * channels + numbers,), np.float32)
    top, last_axis = (1, [channels]) if form == "onehot" else (channels - 1, [])
    boxes: dict[str, Space[Any]] = {
        name: spaces.Box(0, top, shape + last_axis, np.uint8) for name, shape in parts.items()
    } | {name: spaces.Box(0, 2**31 - 1, shape, np.int32) for name, shape in counts.items()}
    return spaces.Dict(boxes) if len(boxes) > 1 else boxes.popitem()[1]


def row(batch: Any, index: Any) -> Any:
    """Pick the observations of one game, or of some, from a batch."""
    if isinstance(batch, dict):
        return {key: row(part, index) for key, part in batch.items()}
    return batch[index]
