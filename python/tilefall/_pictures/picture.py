"""A picture of a board, or of the first few boards of a batch."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from html import escape
from math import prod
from os import PathLike
from pathlib import Path
from typing import Any, get_args

import numpy as np
from numpy.typing import ArrayLike, NDArray

from tilefall._files import write_whole
from tilefall._text import COLOURS

from . import page, palette, pillow, raster, svg, terminal
from .panel import PREVIEWS, Kind, Panel, Style, checked, corner, one_line
from .sheet import Sheet, arrange

MAX_BOARDS, _MAX_CELLS = 8, 2000


@dataclass(frozen=True, eq=False, repr=False)
class Picture:
    """Boards to look at: images in a notebook, and aligned text elsewhere."""

    _panels: tuple[Panel, ...]
    _note: str
    """What the picture leaves out."""
    _caption: str = ""

    def text(self, colour: bool = False) -> str:
        """Write the picture as aligned text, with ANSI colours on request."""
        return terminal.picture(self._panels, self._title, colour)

    def svg(self) -> str:
        """Write the picture as a self-contained SVG document."""
        return svg.card(self._sheet())

    def rgb(self) -> NDArray[np.uint8]:
        """Paint the boards, without captions, in a (height, width, 3) array.

        Its size depends only on the kind and shape of the boards, so it suits video.
        """
        if self._panels:
            return raster.picture(self._panels)
        sheet = self._sheet()
        return raster.paint(sheet.shapes, sheet.width, sheet.height, palette.CARD)

    def save(self, path: str | PathLike[str]) -> None:
        """Write `.svg`, `.html` or `.txt`, or with the `gif` extra `.png` or `.gif`."""
        write_whole(path, self._encoded(path))

    def _encoded(self, path: str | PathLike[str]) -> bytes:
        match suffix := Path(path).suffix.lower():
            case ".png" | ".gif":
                return pillow.still(self._sheet(), suffix)
            case ".svg":
                return self.svg().encode()
            case ".html" | ".htm":
                return page.page(self._repr_html_()).encode()
            case ".txt":
                return f"{self.text()}\n".encode()
        raise ValueError(f"path is {str(path)!r}, but must end in .svg, .png, .gif, .html or .txt")

    def __repr__(self) -> str:
        return self.text()

    def _repr_svg_(self) -> str:
        return self.svg()

    def _repr_html_(self) -> str:
        """An image for each board, so that a row of them wraps to the width of the page."""
        if len(self._panels) < 2:
            return svg.image(self._sheet(), self._title or "".join(self._captions))
        sheets = (arrange([panel], "", batch=True) for panel in self._panels)
        images = "".join(map(svg.image, sheets, self._captions))
        return svg.block(f"<p>{escape(self._title)}</p>" * bool(self._title) + images)

    def _sheet(self) -> Sheet:
        return arrange(self._panels, self._title, batch=len(self._panels) > 1)

    def _picture(self) -> "Picture":
        return self

    def _captioned(self, caption: str) -> "Picture":
        if len(self._panels) == 1:
            return replace(self, _panels=(self._panels[0]._replace(caption=one_line(caption)),))
        return replace(self, _caption=one_line(caption))

    def _frame(self) -> Panel:
        """Give the one board, for a replay, with the title moved into its caption."""
        if len(self._panels) != 1:
            raise ValueError(f"a frame is one board, not a batch ({self._note})")
        caption = ", ".join(filter(None, (self._panels[0].caption, self._title)))
        return self._panels[0]._replace(caption=caption)

    @property
    def _captions(self) -> list[str]:
        return [panel.caption for panel in self._panels]

    @property
    def _title(self) -> str:
        return ", ".join(filter(None, (self._caption, self._note)))


def draw(
    board: ArrayLike,
    kind: Kind,
    *,
    caption: str | Sequence[str] | Callable[[int], str] = "",
    pairs: ArrayLike | None = None,
    garbage: int | None = None,
    hidden_rows: int | None = None,
    vanishing: ArrayLike | None = None,
    only: NDArray[np.intp] | None = None,
    noun: str = "board",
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
        noun: What to call them in the count.

    >>> draw([[0, 1], [11, 3]], "exponents", caption="score 20")
       .    2
    2048    8
    score 20
    """
    if kind not in get_args(Kind):
        raise ValueError(f"kind is {kind!r}, but must be one of {', '.join(get_args(Kind))}")
    boards = as_boards(board)
    batch, shape = boards.shape[:-2], boards.shape[-2:]
    numbers = range(prod(batch)) if only is None else only
    window = corner(np.broadcast_to(0, shape))

    puyo = Style(kind).blobs
    if puyo and garbage is None:
        garbage = COLOURS["#"]
    hidden = int(puyo if hidden_rows is None else hidden_rows)
    hidden = max(0, hidden - (shape[0] - len(window)))
    style = Style(kind, None if garbage is None else int(garbage), hidden)
    lit = np.broadcast_to(False if vanishing is None else vanishing, boards.shape)
    coming = np.zeros((*batch, 0, 2)) if pairs is None or not puyo else np.asarray(pairs)

    def panel(number: int) -> Panel:
        index = batch_index(boards, number)
        own = ""
        if not isinstance(caption, str):
            own = caption(number) if callable(caption) else caption[number]
        return Panel(
            style,
            checked("board", boards[index], style, index),
            corner(lit[index]).astype(bool),
            checked("pairs", coming[index][:PREVIEWS], style, index),
            one_line(own),
        )

    room = max(1, min(MAX_BOARDS, _MAX_CELLS // window.size))
    panels = tuple(map(panel, numbers[:room]))

    notes = []
    if batch:
        some = f"{len(panels)} of " if len(panels) < len(numbers) else ""
        notes.append(some + counted(len(numbers), noun))
    if window.shape != shape:
        notes.append("bottom left {} x {} of {} x {}".format(*window.shape, *shape))
    picture = Picture(panels, ", ".join(notes))
    return picture._captioned(caption) if isinstance(caption, str) else picture


def draw_rivals(fields: Any, pairs: Any, waiting: Any, **options: Any) -> Picture:
    """Take a picture of games of Puyo for two. Each array has an axis of sides after the batch."""
    own, other = (
        draw(fields[..., side, :, :], "puyo", pairs=pairs[..., side, :, :], noun="game", **options)
        for side in (0, 1)
    )
    counts = waiting.reshape(-1, 2)[:MAX_BOARDS].tolist()
    panels = (
        panel._replace(waiting=mine, rival=rival._replace(waiting=theirs, caption=""))
        for panel, rival, (mine, theirs) in zip(own._panels, other._panels, counts, strict=False)
    )
    return replace(own, _panels=tuple(panels))


def as_boards(board: ArrayLike) -> NDArray[Any]:
    """View anything as an array of numbers with rows and columns."""
    if any(map(np.ma.is_masked, board if isinstance(board, list | tuple) else [board])):
        raise ValueError("board has masked cells, but must hold numbers; try board.filled(0)")
    try:
        boards = np.asarray(board)
        # NumPy 1.23 only warns about ragged rows, and takes them for objects.
        ragged = boards.dtype == object and any(isinstance(row, list) for row in boards.flat)
    except (ValueError, Warning):
        ragged = True
    if ragged:
        raise ValueError("board is ragged, but its rows must have one length")
    if boards.dtype.kind not in "iuf":
        found = boards.dtype if boards.ndim else type(board).__name__
        raise TypeError(f"board must be an array of integers, not {found}")
    if boards.ndim < 2 or 0 in boards.shape[-2:]:
        raise ValueError(f"board has shape {boards.shape}, but needs rows and columns")
    return boards


def batch_index(boards: NDArray[Any], number: int) -> tuple[int, ...]:
    """Find a board by its number in the flattened batch."""
    return tuple(map(int, np.unravel_index(number, boards.shape[:-2]))) if boards.ndim > 2 else ()


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def side_by_side(pictures: Sequence[Picture], count: int, noun: str) -> Picture:
    """Join the pictures of the first few of `count` things, as far as there is room."""
    if not all(each._panels for each in pictures):
        raise ValueError("a list to show must hold boards; show a chart by itself")
    if any(len(each._panels) > 1 for each in pictures):
        panels = [panel for each in pictures for panel in each._panels][:MAX_BOARDS]
        return Picture(tuple(panels), f"the first {len(panels)} boards of {count:,} pictures")
    some = f"{len(pictures)} of " if len(pictures) < count else ""
    return Picture(tuple(each._frame() for each in pictures), some + counted(count, noun))
