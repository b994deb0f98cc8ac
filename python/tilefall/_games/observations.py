"""The forms that an observation takes: an array, or a dict of observations."""

import numpy as np
from numpy.typing import NDArray

from .game import Observation


def row(batch: Observation, index: int | NDArray[np.intp]) -> Observation:
    """Pick the observations of one game, or of some, from a batch."""
    if isinstance(batch, dict):
        return {key: row(part, index) for key, part in batch.items()}
    if isinstance(index, np.ndarray):
        return batch.take(index, axis=0)  # Several times as quick as indexing.
    return batch[index]
