"""What the kernels return: named tuples that print as pictures."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, Any, NamedTuple, TypeAlias, TypeVar

import numpy as np
from numpy.typing import NDArray

from tilefall import _core

if TYPE_CHECKING:
    from tilefall._pictures import Picture

PerBoard: TypeAlias = Any
"""An array of the batch's shape, or a Python scalar for a single board. No type can say which."""

result = tuple.__new__
"""Makes one from a plain tuple. A named tuple's own constructor takes as long as a whole move."""

DIRECTIONS = ("up", "right", "down", "left")

_Class = TypeVar("_Class", bound=type)


def garbage_for(score: PerBoard) -> PerBoard:
    """Count the garbage that a Puyo chain sends, with no points carried over."""
    return score // _core.GARBAGE_RATE


def _pictured(named_tuple: _Class) -> _Class:
    """Have a result show itself: as images in a notebook, and as aligned text elsewhere.

    This is a decorator because a named tuple can have no base class.
    """
    plain_repr: Callable[..., str] = named_tuple.__repr__

    def _picture(self: NamedTuple) -> Picture | None:
        # Pictures stand above the kernels, so they are imported only when one is asked for.
        from tilefall._pictures.results import draw_result

        return draw_result(self)

    def __repr__(self: NamedTuple) -> str:
        picture = _picture(self)
        return plain_repr(self) if picture is None else picture.text()

    def _repr_svg_(self: NamedTuple) -> str | None:
        picture = _picture(self)
        return None if picture is None else picture.svg()

    def _repr_html_(self: NamedTuple) -> str | None:
        picture = _picture(self)
        return None if picture is None else picture._repr_html_()

    for method in _picture, __repr__, _repr_svg_, _repr_html_:
        setattr(named_tuple, method.__name__, method)
    return named_tuple


@_pictured
class Settled(NamedTuple):
    """The result of `settle`.

    Attributes:
        board: The final boards.
        chains: The number of rounds that cleared something (int64).
        cleared: The number of coloured tiles removed (int64).
    """

    board: NDArray[np.uint8]
    chains: PerBoard
    cleared: PerBoard


@_pictured
class Groups(NamedTuple):
    """The result of `groups`, shaped like the boards, and 0 on empty cells.

    Attributes:
        label: The number of each cell's group: from 1, in the reading order of their first cells.
        size: The number of cells in each cell's group.
    """

    label: NDArray[np.int32]
    size: NDArray[np.int32]


@_pictured
class Moved(NamedTuple):
    """The result of `move` and `afterstates`.

    Attributes:
        board: The boards after the move: int64 tile values, or uint8 exponents.
        reward: The sum of the values of the tiles made (int64).
        moved: Whether the board changed (bool).
    """

    board: NDArray[Any]
    reward: PerBoard
    moved: PerBoard


class Afterstates(Moved):
    """A `Moved` whose last batch axis is the four directions, so that its picture can name them."""

    __slots__ = ()


@_pictured
class Stepped(NamedTuple):
    """The result of `step`.

    Attributes:
        board: The boards after the move and the spawn: int64 tile values, or uint8 exponents.
        reward: The sum of the values of the tiles made (int64).
        moved: Whether the move changed the board (bool). If not, nothing spawned.
        mask: Which of the four moves are legal on `board`. None is, once the game is lost.
    """

    board: NDArray[Any]
    reward: PerBoard
    moved: PerBoard
    mask: NDArray[np.bool_]


@_pictured
class Playouts(NamedTuple):
    """The result of `playouts`, with an axis of games after the batch axes.

    Attributes:
        score: The points that each game earned, from the given board on.
        moves: The moves that it made.
    """

    score: NDArray[np.int64]
    moves: NDArray[np.int64]


@_pictured
class Symmetries(NamedTuple):
    """The result of `symmetries`.

    Attributes:
        board: The images, on an axis after the batch axes. The first is the board itself.
        direction: `direction[s, d]` is the move on image `s` that matches move `d` on the board.
    """

    board: NDArray[Any]
    direction: NDArray[np.int64]


@_pictured
class Outcomes(NamedTuple):
    """The result of `spawn_outcomes`: the `board` after each spawn, and its `probability`."""

    board: NDArray[Any]
    probability: NDArray[np.float64]


@_pictured
class Curve(NamedTuple):
    """The result of `NTuple.train`: the games that it played to their ends, in order.

    Attributes:
        moves: The moves that the call had trained on when each ended.
        scores: Their scores.
    """

    moves: NDArray[np.int64]
    scores: NDArray[np.int64]


class PuyoResult(tuple[Any, ...]):
    """A result whose cells cannot be read without knowing how many colours the game has.

    A named tuple has no room for that, so each of these takes its fields from a second class.
    """

    _colours = 5
    """Set only if the game has more. Pickles and copies keep it, as they do any attribute."""

    @property
    def garbage(self: Any) -> PerBoard:
        """The garbage that each chain sends (int64)."""
        return garbage_for(self.score)

    def _replace(self, /, *args: Any, **changes: Any) -> Any:
        """Make a result of the same game, with new values for some fields."""
        changed = super()._replace(*args, **changes)  # type: ignore[misc]
        vars(changed).update(vars(self))
        return changed

    __replace__ = _replace


class _Chain(NamedTuple):
    field: NDArray[np.uint8]
    chains: PerBoard
    score: PerBoard


@_pictured
class Chain(PuyoResult, _Chain):
    """The result of `puyo.resolve`.

    Attributes:
        field: The fields once the chain has ended.
        chains: The number of links (int64).
        score: The sum of the links' scores (int64).
    """


class _Placed(NamedTuple):
    field: NDArray[np.uint8]
    chains: PerBoard
    score: PerBoard
    legal: PerBoard
    mask: NDArray[np.bool_]


@_pictured
class Placed(PuyoResult, _Placed):
    """The result of `puyo.place`.

    Attributes:
        field: The fields after the placement and its chain.
        chains: The number of links (int64).
        score: The sum of the links' scores (int64).
        legal: Whether the pair could get there (bool). If not, the field is as it was given.
        mask: Which placements are legal on `field`. None is, once the game is lost.
    """


class _Placements(NamedTuple):
    field: NDArray[np.uint8]
    chains: NDArray[np.int64]
    score: NDArray[np.int64]
    legal: NDArray[np.bool_]


@_pictured
class Placements(PuyoResult, _Placements):
    """The result of `puyo.afterstates`, with an axis of placements after the batch axes.

    Attributes:
        field: The field after each placement and its chain.
        chains: The number of links.
        score: The sum of the links' scores.
        legal: Whether the pair can get there.
    """
