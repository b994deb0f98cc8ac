"""The cells that a picture shows: read from a user's array, cut to a bounded size and checked."""

from collections.abc import Iterable
from math import prod
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from tilefall import _core

from .panel import VALUES, Kind, Style, one_line

MAX_BOARDS = 8
_MAX_ROWS = 100
_MAX_COLUMNS = 64
_CORNER = 24
"""A side that is past its limit is cut to this many cells."""
_LARGEST = {"numbers": VALUES[-1], "exponents": len(VALUES) - 1, "colours": 255}


def as_boards(board: ArrayLike) -> NDArray[Any]:
    """Read a board or a batch as the kernels do. Its cells are checked once they are drawn."""
    boards = _core.array_of(board, "board")
    if boards.ndim == 0:
        raise TypeError(f"board must be an array of integers, not {type(board).__name__}")
    if boards.dtype.kind not in "biufO":
        raise TypeError(f"board must be an array of integers, not {boards.dtype}")
    if boards.ndim == 1 or 0 in boards.shape[-2:]:
        raise ValueError(f"board has shape {boards.shape}, but needs rows and columns")
    return boards


def corner(boards: NDArray[Any]) -> NDArray[Any]:
    """Keep whole boards, or the bottom left of huge ones, which is where tiles end up."""
    rows, columns = boards.shape[-2:]
    if rows > _MAX_ROWS:
        boards = boards[..., -_CORNER:, :]
    if columns > _MAX_COLUMNS:
        boards = boards[..., :_CORNER]
    return boards


def _whole_numbers(cells: NDArray[Any]) -> NDArray[np.int64]:
    """Copy a few cells as integers. One that is no whole number becomes negative."""
    if cells.dtype.kind in "biu":
        return cells.astype(np.int64)
    return np.array([_whole_number(cell) for cell in cells.flat], np.int64).reshape(cells.shape)


def _whole_number(cell: Any) -> int:
    try:
        number = int(cell)
    except (TypeError, ValueError, OverflowError, np.ma.MaskError):
        return -1
    return number if number == cell and 0 <= number <= VALUES[-1] else -1


def checked(name: str, board: NDArray[Any], style: Style, index: tuple[int, ...]) -> NDArray[Any]:
    """Copy the corner of a board as a panel holds it. `index` is its place in a batch."""
    cells = corner(board)
    numbers = _whole_numbers(cells)
    if style.kind == "values":
        codes = np.searchsorted(VALUES, numbers).clip(max=len(VALUES) - 1)
        wrong = np.take(VALUES, codes) != numbers
        rule = "0 or a power of two from 2 up; for exponents, pass kind='exponents'"
    else:
        codes = numbers
        largest = _LARGEST.get(style.kind, style.garbage or 0)
        wrong = (numbers < 0) | (numbers > largest)
        rule = f"a whole number from 0 to {largest} for kind={style.kind!r}"
    if wrong.any():
        row, column = np.argwhere(wrong)[0]
        rows_cut = len(board) - len(cells)
        where = ", ".join(map(str, [*index, rows_cut + row, column]))
        shown = one_line(str(cells[row, column]))
        raise ValueError(f"{name}[{where}] is {shown}, but must be {rule}")
    return codes.astype(style.dtype)


def likely_kind(arrays: Iterable[ArrayLike]) -> Kind:
    """Choose among the kinds that label a cell with its own number, so that none misleads."""
    numbers = {cell for array in arrays for cell in first_cells(as_boards(array)).ravel().tolist()}
    largest = max(numbers, default=0)
    if largest >= 8 and numbers.issubset(VALUES):
        return "values"
    return "numbers" if largest > 255 else "colours"


def first_cells(boards: NDArray[Any]) -> NDArray[np.int64]:
    """Read as much of a batch as a picture has room for. What is no whole number is negative."""
    numbers = range(min(MAX_BOARDS, prod(boards.shape[:-2])))
    corners = [_whole_numbers(corner(boards[batch_index(boards, number)])) for number in numbers]
    return np.array(corners, np.int64)


def batch_index(boards: NDArray[Any], number: int) -> tuple[int, ...]:
    """Find a board by its number in the flattened batch."""
    return tuple(map(int, np.unravel_index(number, boards.shape[:-2]))) if boards.ndim > 2 else ()
