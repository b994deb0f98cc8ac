"""Build boards with long cascades, which random boards all but never have."""

from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

from tilefall._kernels import fall, settle

_TRIES = 128
_KEPT = 8
_MAX_MISSES = 6


def cascades(
    rng: np.random.Generator,
    shape: tuple[int, int],
    colours: Sequence[int],
    k: int,
    garbage: int | None = None,
    hidden_rows: int = 0,
) -> Iterator[NDArray[np.uint8]]:
    """Yield batches of fallen boards, from an empty one on, each with more rounds than the last.

    A cascade is built backwards. A new group is pushed in where it splits the group that would
    vanish first, which then has to wait a round. The engine tells which of many tries succeed.

    >>> *_, longest = cascades(np.random.default_rng(0), (13, 6), [1, 2, 3, 4], 4)
    >>> settle(longest[0]).chains > 12
    True
    """
    rows, columns = shape
    boards = np.zeros((1, rows, columns), np.uint8)
    yield boards
    if k > rows * columns:
        return
    first_groups = np.array([[[rows - 1, rng.integers(columns)]]])
    most_spare_cells = rng.choice([0, 0, 0, 1, 8])
    rounds = 0
    misses = 0
    while misses < _MAX_MISSES:
        parents = rng.integers(len(boards), size=_TRIES)
        anchors = first_groups[parents, rng.integers(first_groups.shape[1], size=_TRIES)]
        size = k + int(rng.integers(most_spare_cells + 1))
        groups = _staircases(rng, anchors, size).clip(0, [rows - 1, columns - 1])
        tries = _pushed_in(boards[parents], groups, rng.choice(colours, _TRIES))
        chains = np.asarray(settle(tries, k, garbage=garbage, hidden_rows=hidden_rows).chains)
        if chains.max() <= rounds:
            misses += 1
            continue
        rounds = chains.max()
        longest = np.flatnonzero(chains == rounds)
        # The flattest boards leave the most room to go on.
        heights = np.count_nonzero(tries[longest], axis=1)
        kept = longest[np.argsort((heights**2).sum(axis=1), kind="stable")[:_KEPT]]
        boards = tries[kept]
        first_groups = groups[kept]
        yield boards


def _staircases(
    rng: np.random.Generator, anchors: NDArray[np.int64], size: int
) -> NDArray[np.int64]:
    """Give the (row, column) of each cell of a random group through each anchor."""
    count = len(anchors)
    sideways = rng.integers(2, size=(count, size))
    steps = np.stack([1 - sideways, sideways * rng.choice([-1, 1], (count, 1))], axis=-1)
    cells: NDArray[np.int64] = steps.cumsum(axis=1)
    on_anchor = cells[np.arange(count), rng.integers(size, size=count)]
    cells += (anchors - on_anchor)[:, None]
    return cells


def _pushed_in(
    boards: NDArray[np.uint8], groups: NDArray[np.int64], colours: NDArray[np.int64]
) -> NDArray[np.uint8]:
    """Put a group into each board, and lift what was there. Tiles lifted over the top are lost."""
    count, rows, _ = boards.shape
    is_new = np.zeros(boards.shape, bool)
    is_new[np.arange(count)[:, None], groups[..., 0], groups[..., 1]] = True
    lift = is_new[:, ::-1].cumsum(axis=1)[:, ::-1]
    source = np.minimum(np.arange(rows)[:, None] + lift, rows - 1)
    lifted = np.take_along_axis(boards, source, axis=1)
    return fall(np.where(is_new, colours[:, None, None], lifted))
