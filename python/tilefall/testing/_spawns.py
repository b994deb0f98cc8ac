"""Test whether new tiles follow the law of 2048: any empty cell alike, and a set share of fours.

Each event, such as "in the first empty cell", has a known probability at each step. Against that
stands the rival claim that its odds are some factor higher or lower. If the law holds, their
likelihood ratio is a martingale of mean 1, even though each board depends on the tiles before it.
By Ville's inequality it ever reaches `1 / a` with probability `a` at most, for any number of steps.
The union bound shares `FALSE_ALARMS` among all events and factors.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tilefall._results import DIRECTIONS

FALSE_ALARMS = 1e-6
_LOG_FACTORS = np.outer([-1, 1], 2.0 ** np.arange(-10, 4)).ravel()
_MAX_EVENTS_SHOWN = 6


class Spawns(NamedTuple):
    """For each new tile: the cells it could take, its cell in reading order, and the move."""

    empty: NDArray[np.bool_]
    cell: NDArray[np.intp]
    is_four: NDArray[np.bool_]
    direction: NDArray[np.intp]


class _Count(NamedTuple):
    event: str
    seen: int
    expected: float
    log_ratio: float


def biases(spawns: Spawns, four_probability: float) -> list[str]:
    """Describe the counts that chance cannot explain, the worst first."""
    counts = [_count(*event) for event in _events(spawns, four_probability)]
    limit = np.log(len(counts) * len(_LOG_FACTORS) / FALSE_ALARMS)
    counts.sort(key=lambda count: count.log_ratio, reverse=True)
    return [
        f"{count.event}: {count.seen:,}, expected about {count.expected:,.0f}"
        for count in counts[:_MAX_EVENTS_SHOWN]
        if count.log_ratio >= limit
    ]


def _count(event: str, happened: NDArray[np.bool_], probability: NDArray[np.float64]) -> _Count:
    seen = int(happened.sum())
    probabilities, steps = np.unique(probability, return_counts=True)
    log_normalisers = np.log1p(np.outer(np.expm1(_LOG_FACTORS), probabilities)) @ steps
    log_ratios = _LOG_FACTORS * seen - log_normalisers
    return _Count(event, seen, probability.sum(), log_ratios.max())


def _events(
    spawns: Spawns, four_probability: float
) -> Iterator[tuple[str, NDArray[np.bool_], NDArray[np.float64]]]:
    """Yield each event's name, whether it happened at each step, and its probability there."""
    empty, cell, is_four, direction = spawns
    _, rows, columns = empty.shape
    row, column = np.divmod(cell, columns)
    choices = empty.sum(axis=(1, 2))

    yield "fours", is_four, np.full(len(cell), float(four_probability))
    for r, c in np.ndindex(rows, columns):
        yield f"in cell [{r}, {c}]", (row == r) & (column == c), empty[:, r, c] / choices

    # A bias among the empty cells, or one that turns with the move, can cancel in each cell.
    is_earlier = np.arange(rows * columns).reshape(rows, columns) < cell[:, None, None]
    rank = (empty & is_earlier).sum(axis=(1, 2))
    for n in range(rows * columns):
        name = f"in empty cell number {n + 1}" if n else "in the first empty cell"
        yield name, rank == n, (choices > n) / choices
    yield "in the last empty cell", rank == choices - 1, 1 / choices
    for number, name in enumerate(DIRECTIONS):
        went = direction == number
        for r in range(rows):
            share = empty[went, r].sum(axis=1) / choices[went]
            yield f"in row {r} after a move {name}", row[went] == r, share
        for c in range(columns):
            share = empty[went, :, c].sum(axis=1) / choices[went]
            yield f"in column {c} after a move {name}", column[went] == c, share

    is_early = rank < choices // 2
    share = choices // 2 / choices
    yield "in the first half of the empty cells", is_early, share
    # One random number, used for both the cell and the value, ties them together.
    yield "fours in the first half of the empty cells", is_four & is_early, four_probability * share
