"""A picture of a board, or of the first few boards of a batch."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from itertools import islice
from math import prod
from typing import Any, get_args

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import raster, svg, terminal
from .panel import Kind, Panel, Style, checked, corner, one_line

_MAX_BOARDS, _MAX_CELLS = 8, 2000


@dataclass(frozen=True, eq=False, repr=False)
class Picture:
    """Boards to look at: SVG in a notebook, and aligned text elsewhere."""

    _panels: tuple[Panel, ...]
    _title: str

    def text(self, colour: bool = False) -> str:
        """Write the picture as aligned text, with ANSI colours on request."""
        return terminal.picture(self._panels, self._title, colour)

    def svg(self) -> str:
        """Write the picture as a self-contained SVG document."""
        return svg.picture(self._panels, self._title)

    def rgb(self) -> NDArray[np.uint8]:
        """Paint the boards, without captions, in a (height, width, 3) array.

        Its size depends only on the kind and shape of the boards, so it suits video.
        """
        return raster.picture(self._panels)

    def __repr__(self) -> str:
        return self.text()

    def _repr_svg_(self) -> str:
        return self.svg()


def draw(
    board: ArrayLike,
    kind: Kind,
    *,
    caption: str | Sequence[str] | Callable[[int], str] = "",
    pairs: ArrayLike | None = None,
    garbage: int | None = None,
    hidden_rows: int | None = None,
    vanishing: ArrayLike | None = None,
    only: Iterable[int] | None = None,
) -> Picture:
    """Take a picture of a board or a batch. It copies what it shows, and reads nothing else.

    Args:
        board: Shape `(..., rows, columns)`.
        kind: What the cells hold.
        caption: One for the picture, or one for each board by its number in the flattened batch.
        pairs: Shape `(..., n, 2)`: the Puyo pairs to come, axis colour first.
        garbage: The garbage colour. For Puyo, 6 by default.
        hidden_rows: How many top rows are out of play. For Puyo, 1 by default.
        vanishing: A mask of the board's shape, for cells to light up.
        only: The numbers of the boards worth showing, if not all are.

    >>> draw([[0, 1], [11, 3]], "exponents", caption="score 20")
       .    2
    2048    8
    score 20
    """
    if kind not in get_args(Kind):
        raise ValueError(f"kind is {kind!r}, but must be one of {', '.join(get_args(Kind))}")
    boards = as_boards(board)
    batch, shape = boards.shape[:-2], boards.shape[-2:]
    count, window = prod(batch), corner(np.broadcast_to(0, shape))

    puyo = kind == "puyo"
    hidden = int(puyo) if hidden_rows is None else hidden_rows
    hidden = max(0, hidden - (shape[0] - len(window)))
    style = Style(kind, 6 if puyo and garbage is None else garbage, hidden)
    lit = np.broadcast_to(False if vanishing is None else vanishing, boards.shape)
    coming = np.zeros((*batch, 0, 2)) if pairs is None or not puyo else np.asarray(pairs)

    def panel(number: int) -> Panel:
        index = tuple(map(int, np.unravel_index(number, batch))) if batch else ()
        if isinstance(caption, str):
            own = "" if batch else caption
        else:
            own = caption(number) if callable(caption) else caption[number]
        return Panel(
            style,
            checked(boards[index], style, index),
            corner(lit[index]).astype(bool),
            coming[index].astype(np.uint8),
            one_line(own),
        )

    room = max(1, min(_MAX_BOARDS, _MAX_CELLS // window.size))
    panels = tuple(map(panel, islice(range(count) if only is None else only, room)))

    notes = [caption] if batch and caption and isinstance(caption, str) else []
    if batch:
        some = f"{len(panels)} of " if len(panels) < count else ""
        notes.append(some + counted(count, "board"))
    if window.shape != shape:
        notes.append("bottom left {} x {} of {} x {}".format(*window.shape, *shape))
    return Picture(panels, one_line(", ".join(notes)))


def as_boards(board: ArrayLike) -> NDArray[Any]:
    """View anything as an array of numbers with rows and columns."""
    boards = np.asarray(board)
    if boards.dtype.kind not in "iuf":
        found = boards.dtype if boards.ndim else type(board).__name__
        raise TypeError(f"board must be an array of integers, not {found}")
    if boards.ndim < 2 or 0 in boards.shape[-2:]:
        raise ValueError(f"board has shape {boards.shape}, but needs rows and columns")
    return boards


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
