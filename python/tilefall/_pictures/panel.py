"""One board as a picture keeps it."""

from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

Kind = Literal["colours", "puyo", "values", "exponents", "numbers"]

NAMES = ("Player", "Opponent")
"""What a picture calls two players whom it does not know."""
PREVIEWS = 3
"""The most Puyo pairs that are shown."""
VALUES = (0, *(2**exponent for exponent in range(1, 63)))
"""The value of each 2048 tile, by its exponent."""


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
    names: tuple[str, str] = NAMES
    """Who plays this field and the rival."""


def one_line(caption: str, most: int = 200) -> str:
    """Shorten a caption, and blank the control characters that a terminal would obey."""
    if not isinstance(caption, str):
        raise TypeError(f"caption must be a string, not {type(caption).__name__}")
    if len(caption) > most:
        caption = caption[: most - 3] + "..."
    return "".join(character if character.isprintable() else " " for character in caption)
