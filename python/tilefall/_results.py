"""What the kernels return.

A field with one entry per board is an array of the batch's shape, or a Python scalar for a single
board. Which of the two depends on the input's rank, so such fields are typed `Any`.

`_pictures/results.py` teaches each result to show itself.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray


class Settled(NamedTuple):
    """The result of `settle`."""

    board: NDArray[np.uint8]
    """The final boards."""
    chains: Any
    """The number of rounds that cleared something (int64)."""
    cleared: Any
    """The number of coloured tiles removed (int64)."""


class Moved(NamedTuple):
    """The result of `move` and `afterstates`."""

    board: NDArray[Any]
    """The boards after the move: int64 tile values, or uint8 exponents."""
    reward: Any
    """The sum of the values of the tiles made (int64)."""
    moved: Any
    """Whether the board changed (bool)."""


class Outcomes(NamedTuple):
    """The result of `spawn_outcomes`."""

    board: NDArray[Any]
    """The board after each spawn."""
    probability: NDArray[np.float64]
    """The probability of each spawn."""


class Chain(NamedTuple):
    """The result of `puyo.resolve`."""

    field: NDArray[np.uint8]
    """The fields once the chain has ended."""
    chains: Any
    """The number of links (int64)."""
    score: Any
    """The sum of the links' scores (int64)."""


class Placements(NamedTuple):
    """The result of `puyo.afterstates`, with an axis of 22 placements after the batch axes."""

    field: NDArray[np.uint8]
    """The field after each placement and its chain."""
    chains: NDArray[np.int64]
    """The number of links."""
    score: NDArray[np.int64]
    """The sum of the links' scores."""
    legal: NDArray[np.bool_]
    """Whether the pair can get there."""
