"""One board as it is shown: checked, copied and cut to a bounded size."""

from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from tilefall import _core

Kind = Literal["colours", "puyo", "values", "exponents", "numbers"]

MAX_ROWS = 100
MAX_COLUMNS = 64
CORNER = 24
"""A side that is past its limit is cut to this many cells."""

PREVIEWS = 3
"""The most Puyo pairs that are shown."""
VALUES = (0, *(2**exponent for exponent in range(1, 63)))
"""The value of each 2048 tile, by its exponent."""

_LARGEST = {"numbers": VALUES[-1], "exponents": len(VALUES) - 1, "colours": 255}
_MAX_CAPTION = 200


class Style(NamedTuple):
    """What the cells of a board mean."""

    kind: Kind
    garbage: int | None = None
    hidden_rows: int = 0

    @property
    def has_large_tiles(self) -> bool:
        """Whether tiles are large, and coloured by how large their number is."""
        return self.kind in ("values", "exponents", "numbers")

    @property
    def dtype(self) -> type[np.int64 | np.uint8]:
        return np.int64 if self.kind == "numbers" else np.uint8

    @property
    def is_puyo(self) -> bool:
        """Whether tiles are round, join their neighbours and come in pairs."""
        return self.kind == "puyo"


class Panel(NamedTuple):
    """The part of a board that is drawn, and what goes with it."""

    style: Style
    cells: NDArray[Any]
    """Colours, exponents or numbers."""
    vanishing: NDArray[np.bool_]
    pairs: NDArray[np.uint8]
    caption: str
    shadow: NDArray[np.uint8] | None = None
    """In play, the colours of the puyos that would land in each cell."""
    waiting: int = 0
    """The garbage that is on its way to this field."""
    rival: "Panel | None" = None
    """In a game for two, the other field. Its own caption is not shown."""


def puyo_garbage(colours: int = 5) -> int:
    """Give the number that stands for garbage in a game of so many colours."""
    return max(colours, 5) + 1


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
    if rows > MAX_ROWS:
        boards = boards[..., -CORNER:, :]
    if columns > MAX_COLUMNS:
        boards = boards[..., :CORNER]
    return boards


def whole_numbers(cells: NDArray[Any]) -> NDArray[np.int64]:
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
    numbers = whole_numbers(cells)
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


def one_line(caption: str) -> str:
    """Shorten a caption, and blank the control characters that a terminal would obey."""
    if not isinstance(caption, str):
        raise TypeError(f"caption must be a string, not {type(caption).__name__}")
    if len(caption) > _MAX_CAPTION:
        caption = caption[: _MAX_CAPTION - 3] + "..."
    return "".join(character if character.isprintable() else " " for character in caption)
