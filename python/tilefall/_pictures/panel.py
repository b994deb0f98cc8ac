"""One board as it is shown: checked, copied and cut to a bounded size."""

from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

Kind = Literal["colours", "puyo", "values", "exponents", "numbers"]

MAX_ROWS, MAX_COLUMNS = 100, 64
CORNER = 24
"""A side that is past its limit is cut to this many cells."""

PREVIEWS = 3
"""The most Puyo pairs that are shown."""
VALUES = (0, *(2**exponent for exponent in range(1, 63)))
"""The value of each 2048 tile, by its exponent."""

_MAX_CAPTION = 200


class Style(NamedTuple):
    """What the cells of a board mean."""

    kind: Kind
    garbage: int | None = None
    hidden_rows: int = 0

    @property
    def slides(self) -> bool:
        """Whether tiles are large, and coloured by how large their number is."""
        return self.kind in ("values", "exponents", "numbers")

    @property
    def dtype(self) -> type[np.integer[Any]]:
        return np.int64 if self.kind == "numbers" else np.uint8

    @property
    def blobs(self) -> bool:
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


def corner(board: NDArray[Any]) -> NDArray[Any]:
    """Keep a whole board, or the bottom left of a huge one, which is where tiles end up."""
    rows, columns = board.shape
    return board[-CORNER if rows > MAX_ROWS else 0 :, : CORNER if columns > MAX_COLUMNS else None]


def checked(name: str, board: NDArray[Any], style: Style, index: tuple[int, ...]) -> NDArray[Any]:
    """Copy the corner of a board as a panel holds it. `index` is its place in a batch."""
    cells = corner(board)
    if style.kind == "values":
        codes = np.searchsorted(VALUES, cells).clip(max=len(VALUES) - 1)
        right = np.take(VALUES, codes) == cells
        rule = "0 or a power of two from 2 up; for exponents, pass kind='exponents'"
    else:
        tops = {"numbers": VALUES[-1], "exponents": len(VALUES) - 1, "colours": 255}
        codes, top = cells, tops.get(style.kind, style.garbage or 0)
        right = (cells >= 0) & (cells.astype(float) <= top) & (np.floor(cells) == cells)
        rule = f"a whole number from 0 to {top} for kind={style.kind!r}"
    for row, column in np.argwhere(~right):
        where = ", ".join(map(str, [*index, row + len(board) - len(cells), column]))
        raise ValueError(f"{name}[{where}] is {cells[row, column]}, but must be {rule}")
    return codes.astype(style.dtype)


def one_line(caption: str) -> str:
    """Shorten a caption, and blank the control characters that a terminal would obey."""
    if not isinstance(caption, str):
        raise TypeError(f"caption must be a string, not {type(caption).__name__}")
    if len(caption) > _MAX_CAPTION:
        caption = caption[: _MAX_CAPTION - 3] + "..."
    return "".join(character if character.isprintable() else " " for character in caption)
