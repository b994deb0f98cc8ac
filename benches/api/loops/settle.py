"""Settle by flood fill, on a flat board with a border, starting only from tiles that have moved."""

import numpy as np
from numba import njit, uint32

SEEN = 128
"""Added to a cell that this round's fills have reached."""


@njit(cache=True)
def settle(boards, k):
    """Return what `tilefall.settle` does, for full boards with colours below 128."""
    count, rows, columns = boards.shape
    after = np.empty_like(boards)
    chains = np.zeros(count, np.int64)
    cleared = np.zeros(count, np.int64)
    # Each column lies floor first, between empty cells.
    pitch = rows + 1
    cells = np.zeros((columns + 2) * pitch, np.uint8)
    queue = np.empty(rows * columns + 1, np.uint32)
    moved = np.empty(columns, np.int64)
    tops = np.empty(columns, np.int64)
    for i in range(count):
        for column in range(columns):
            floor = (column + 1) * pitch
            moved[column] = floor
            tops[column] = floor + rows
            for height in range(rows):
                cells[floor + height] = boards[i, rows - 1 - height, column]
        while True:
            vanished = clear(cells, pitch, moved, tops, k, queue)
            fall(cells, pitch, moved, tops)
            if vanished == 0:
                break
            chains[i] += 1
            cleared[i] += vanished
        for column in range(columns):
            for height in range(rows):
                after[i, rows - 1 - height, column] = cells[(column + 1) * pitch + height]
    return after, chains, cleared


@njit(cache=True, inline="always")
def fill(cells, pitch, start, queue):
    """Mark the group at `start` as seen, list its cells in `queue`, and return their number."""
    colour = cells[uint32(start)]
    cells[uint32(start)] = colour + SEEN
    queue[0] = start
    head, size = 0, 1
    while head < size:
        at = np.int64(queue[uint32(head)])
        head += 1
        # Branchless, since colours cannot be predicted. Unsigned indices need no check for sign.
        for near in (at - 1, at + 1, at - pitch, at + pitch):
            alike = cells[uint32(near)] == colour
            cells[uint32(near)] += SEEN * alike
            queue[uint32(size)] = near
            size += alike
    return size


@njit(cache=True)
def clear(cells, pitch, moved, tops, k, queue):
    """Empty each group of `k` that has a cell at or above `moved`, and count those cells."""
    vanished = 0
    for column in range(len(tops)):
        for start in range(moved[column], tops[column]):
            if 0 < cells[uint32(start)] < SEEN:
                size = fill(cells, pitch, start, queue)
                if size >= k:
                    vanished += size
                    for j in range(size):
                        cells[queue[j]] = 0
    return vanished


@njit(cache=True)
def fall(cells, pitch, moved, tops):
    """Close the gaps, forget what was seen, and note where each column first changed."""
    for column in range(len(tops)):
        free = (column + 1) * pitch
        while cells[uint32(free)]:
            cells[uint32(free)] %= SEEN
            free += 1
        moved[column] = free
        for at in range(free, tops[column]):
            tile = cells[uint32(at)] % SEEN
            cells[uint32(at)] = 0
            cells[uint32(free)] = tile
            free += tile != 0
        tops[column] = free
