"""Gymnasium's description of what a game shows."""

import math
from typing import Any

import numpy as np
from gymnasium import Space, spaces

from tilefall import _core
from tilefall._games.game import Game


def observation_space(batch: _core.Batch, game: Game) -> Space[Any]:
    """Describe what one game of a batch shows.

    The bounds are the true ones: trainers take a uint8 box that reaches 255 for an image.
    """
    space = _game_space(batch, game.observation)
    if game.observation_key is None:
        return space
    dtype: Any = np.int8 if game.mask_key is None else np.bool_
    mask_key = "action_mask" if game.mask_key is None else game.mask_key
    mask = spaces.Box(0, 1, (batch.actions,), dtype)
    return spaces.Dict({game.observation_key: space, mask_key: mask})


def _game_space(batch: _core.Batch, form: str) -> Space[Any]:
    parts = dict(batch.parts)
    counts = dict(batch.counts)
    if form == "flat":
        cells = sum(map(math.prod, parts.values()))
        numbers = sum(map(math.prod, counts.values()))
        return spaces.Box(0, 1, (cells * batch.channels + numbers,), np.float32)
    boxes: dict[str, Space[Any]] = {}
    for name, shape in parts.items():
        if form == "onehot":
            boxes[name] = spaces.Box(0, 1, (*shape, batch.channels), np.uint8)
        else:
            boxes[name] = spaces.Box(0, batch.channels - 1, shape, np.uint8)
    for name, shape in counts.items():
        boxes[name] = spaces.Box(0, 2**31 - 1, shape, np.int32)
    return spaces.Dict(boxes) if len(boxes) > 1 else next(iter(boxes.values()))
