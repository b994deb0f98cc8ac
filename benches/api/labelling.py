"""Settle as a NumPy user would write it, on cc3d's connected-component labelling."""

from typing import Any

import cc3d
import numpy as np
from numpy.typing import NDArray


def settle(boards: NDArray[np.uint8], k: int) -> tuple[NDArray[Any], ...]:
    """Return what `tilefall.settle` does, labelling all unsettled boards in one call a round."""
    count, rows, columns = boards.shape
    # Columns lie contiguous for gravity, and an empty one keeps each board from the next.
    settled = np.zeros((count, columns + 1, rows), np.uint8)
    settled[:, :columns] = boards.swapaxes(1, 2)
    chains, cleared = np.zeros((2, count), np.int64)

    active, tiles = np.arange(count), _fall(settled, settled != 0)
    while active.size:
        labels = cc3d.connected_components(tiles.reshape(-1, rows), connectivity=4)
        large = np.bincount(labels.ravel()) >= k
        large[0] = False
        vanish = large.take(labels).reshape(tiles.shape)
        vanished = vanish.sum((1, 2))
        chains[active] += vanished > 0
        cleared[active] += vanished
        if (done := vanished == 0).any():
            settled[active[done]] = tiles[done]
            active, tiles, vanish = active[~done], tiles[~done], vanish[~done]
        tiles = _fall(tiles, (tiles != 0) & ~vanish)
    return settled[:, :columns].swapaxes(1, 2), chains, cleared


def _fall(tiles: NDArray[np.uint8], stay: NDArray[np.bool_]) -> NDArray[np.uint8]:
    rows = tiles.shape[-1]
    fallen = np.zeros_like(tiles)
    fallen[np.arange(rows) >= rows - stay.sum(-1, keepdims=True)] = tiles.compress(stay.ravel())
    return fallen
