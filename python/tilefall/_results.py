"""What the kernels return.

A field with one entry per board is an array of the batch's shape, or a Python scalar for a single
board. Which of the two depends on the input's rank, so such fields are typed `Any`.

`_pictures/results.py` teaches each result to show itself.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

result = tuple.__new__
"""Makes one from a plain tuple. A named tuple's own constructor takes as long as a whole move."""

DIRECTIONS = ("up", "right", "down", "left")


def garbage_for(score: Any) -> Any:
    """Count the garbage that a Puyo chain sends: one for each 70 points, with none carried over."""
    return score // 70


class Settled(NamedTuple):
    """The result of `settle`."""

    board: NDArray[np.uint8]
    """The final boards."""
    chains: Any
    """The number of rounds that cleared something (int64)."""
    cleared: Any
    """The number of coloured tiles removed (int64)."""


class Groups(NamedTuple):
    """The result of `groups`, shaped like the boards, and 0 on empty cells."""

    label: NDArray[np.int32]
    """The number of each cell's group: from 1, in the reading order of their first cells."""
    size: NDArray[np.int32]
    """The number of cells in each cell's group."""


class Moved(NamedTuple):
    """The result of `move` and `afterstates`."""

    board: NDArray[Any]
    """The boards after the move: int64 tile values, or uint8 exponents."""
    reward: Any
    """The sum of the values of the tiles made (int64)."""
    moved: Any
    """Whether the board changed (bool)."""


class Afterstates(Moved):
    """A `Moved` whose last batch axis is the four directions, so that its picture can name them."""

    __slots__ = ()


class Stepped(NamedTuple):
    """The result of `step`."""

    board: NDArray[Any]
    """The boards after the move and the spawn: int64 tile values, or uint8 exponents."""
    reward: Any
    """The sum of the values of the tiles made (int64)."""
    moved: Any
    """Whether the move changed the board (bool). If not, nothing spawned."""
    mask: NDArray[np.bool_]
    """Which of the four moves are legal on `board`. None is, once the game is lost."""


class Playouts(NamedTuple):
    """The result of `playouts`, with an axis of games after the batch axes."""

    score: NDArray[np.int64]
    """The points that each game earned, from the given board on."""
    moves: NDArray[np.int64]
    """The moves that it made."""


class Symmetries(NamedTuple):
    """The result of `symmetries`."""

    board: NDArray[Any]
    """The images, on an axis after the batch axes. The first is the board itself."""
    direction: NDArray[np.int64]
    """`direction[s, d]` is the move on image `s` that matches move `d` on the board."""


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

    @property
    def garbage(self) -> Any:
        """The garbage that each chain sends (int64)."""
        return garbage_for(self.score)


class Placed(NamedTuple):
    """The result of `puyo.place`."""

    field: NDArray[np.uint8]
    """The fields after the placement and its chain."""
    chains: Any
    """The number of links (int64)."""
    score: Any
    """The sum of the links' scores (int64)."""
    legal: Any
    """Whether the pair could get there (bool). If not, the field is as it was given."""
    mask: NDArray[np.bool_]
    """Which placements are legal on `field`. None is, once the game is lost."""

    @property
    def garbage(self) -> Any:
        """The garbage that each chain sends (int64)."""
        return garbage_for(self.score)


class Placements(NamedTuple):
    """The result of `puyo.afterstates`, with an axis of placements after the batch axes."""

    field: NDArray[np.uint8]
    """The field after each placement and its chain."""
    chains: NDArray[np.int64]
    """The number of links."""
    score: NDArray[np.int64]
    """The sum of the links' scores."""
    legal: NDArray[np.bool_]
    """Whether the pair can get there."""

    @property
    def garbage(self) -> Any:
        """The garbage that each chain sends (int64)."""
        return garbage_for(self.score)


class Curve(NamedTuple):
    """The result of `NTuple.train`: the games that it played to their ends, in order."""

    moves: NDArray[np.int64]
    """The moves that the call had trained on when each ended."""
    scores: NDArray[np.int64]
    """Their scores."""
