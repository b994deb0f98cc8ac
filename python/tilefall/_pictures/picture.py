"""A picture of a board, or of the first few boards of a batch."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from html import escape
from math import prod
from os import PathLike
from pathlib import Path
from typing import get_args

import numpy as np
from numpy.typing import ArrayLike, NDArray

from tilefall import _core
from tilefall._support.files import write_whole
from tilefall._support.formats import Format, Versioned

from . import page, svg, terminal
from .cells import MAX_BOARDS, as_boards, batch_index, checked, corner
from .layout import Card, arrange
from .panel import PREVIEWS, Kind, Panel, Style, one_line

_MAX_CELLS = 2000

Caption = str | Callable[[int], str]


@dataclass(frozen=True, eq=False, repr=False)
class Picture(Versioned):
    """Boards to look at: images in a notebook, and aligned text elsewhere."""

    _panels: tuple[Panel, ...]
    _note: str
    """What the picture leaves out."""
    _caption: str = ""
    _count: int = 0
    """How many boards the panels were picked from, where that is known."""
    _picked: tuple[int, ...] = ()
    """Which of those boards each panel shows."""

    _format = Format("picture")

    def text(self, colour: bool = False) -> str:
        """Write the picture as aligned text, with ANSI colours on request."""
        return terminal.picture(self._panels, self._title, colour)

    def svg(self) -> str:
        """Write the picture as a self-contained SVG document."""
        return svg.picture(self._card())

    def rgb(self) -> NDArray[np.uint8]:
        """Paint the boards, without captions, in a (height, width, 3) array.

        Its size depends only on the kind and shape of the boards, so it suits video.
        """
        from . import raster

        if not self._panels:  # A chart.
            return raster.pixels(self._card())
        plain = [panel._replace(caption="") for panel in self._panels]
        return raster.pixels(arrange(plain, batch=len(plain) > 1, all_previews=True))

    def save(self, path: str | PathLike[str]) -> None:
        """Write `.svg`, `.png`, `.gif`, `.html` or `.txt`."""
        match suffix := Path(path).suffix.lower():
            case ".png" | ".gif":
                from . import raster

                data = raster.still(self._card(), suffix.removeprefix("."))
            case ".svg":
                data = self.svg().encode()
            case ".html" | ".htm":
                data = page.page(self._repr_html_()).encode()
            case ".txt":
                data = f"{self.text()}\n".encode()
            case _:
                endings = ".svg, .png, .gif, .html or .txt"
                raise ValueError(f"path is {str(path)!r}, but must end in {endings}")
        write_whole(path, data)

    def __repr__(self) -> str:
        return self.text()

    def _repr_svg_(self) -> str:
        return self.svg()

    def _repr_html_(self) -> str:
        """An image for each board, so that a row of them wraps to the width of the page."""
        captions = [panel.caption for panel in self._panels]
        if len(self._panels) < 2:
            return svg.image(self._card(), self._title or "".join(captions))
        cards = (arrange([panel], batch=True) for panel in self._panels)
        images = "".join(map(svg.image, cards, captions))
        heading = f"<p>{escape(self._title)}</p>" if self._title else ""
        return svg.block(heading + images)

    def _card(self) -> Card:
        return arrange(self._panels, self._title, batch=len(self._panels) > 1)

    def _picture(self) -> Picture:
        return self

    def _captioned(self, caption: str) -> Picture:
        if len(self._panels) == 1:
            return replace(self, _panels=(self._panels[0]._replace(caption=one_line(caption)),))
        return replace(self, _caption=one_line(caption))

    def _with_captions(self, captions: Sequence[str]) -> Picture:
        """Caption each board, from a list for all of them or for only those that are shown."""
        count = self._count or len(self._panels)
        if len(captions) not in (count, len(self._panels)):
            raise ValueError(f"caption has length {len(captions)}, but must have {count}")
        if len(captions) == self._count:
            captions = [captions[number] for number in self._picked]
        pairs = zip(self._panels, captions, strict=True)
        return replace(self, _panels=tuple(panel._replace(caption=text) for panel, text in pairs))

    def _frame(self) -> Panel:
        """Give the one board, for a replay, with the title moved into its caption."""
        if len(self._panels) != 1:
            raise ValueError(f"a frame is one board, not a batch ({self._note})")
        caption = ", ".join(filter(None, (self._panels[0].caption, self._title)))
        return self._panels[0]._replace(caption=caption)

    @property
    def _title(self) -> str:
        return ", ".join(filter(None, (self._caption, self._note)))


def draw(
    board: ArrayLike,
    kind: Kind,
    *,
    caption: Caption = "",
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
    shown_rows, shown_columns = corner(boards).shape[-2:]

    puyo = Style(kind).is_puyo
    if puyo and garbage is None:
        garbage = _core.puyo_garbage(5)
    if hidden_rows is None:
        hidden_rows = 1 if puyo else 0
    rows_cut = shape[0] - shown_rows
    hidden_shown = max(0, int(hidden_rows) - rows_cut)
    style = Style(kind, None if garbage is None else int(garbage), hidden_shown)
    lit = np.broadcast_to(False if vanishing is None else vanishing, boards.shape)
    coming = np.asarray(pairs) if puyo and pairs is not None else np.zeros((*batch, 0, 2), np.uint8)

    def panel(number: int) -> Panel:
        index = batch_index(boards, number)
        return Panel(
            style,
            checked("board", boards[index], style, index),
            corner(lit[index]).astype(bool),
            checked("pairs", coming[index][:PREVIEWS], style, index),
            one_line(caption(number)) if callable(caption) else "",
        )

    room = max(1, min(MAX_BOARDS, _MAX_CELLS // (shown_rows * shown_columns)))
    numbers = range(prod(batch)) if only is None else only
    panels = tuple(panel(number) for number in numbers[:room])
    picked = tuple(range(len(panels)))
    if only is not None:
        picked = tuple(int(np.count_nonzero(only < number)) for number in only[:room])

    notes = [some_of(len(panels), len(numbers), noun)] if batch else []
    if (shown_rows, shown_columns) != shape:
        notes.append(f"bottom left {shown_rows} x {shown_columns} of {shape[0]} x {shape[1]}")
    picture = Picture(panels, ", ".join(notes), _count=len(numbers), _picked=picked)
    return picture._captioned(caption) if isinstance(caption, str) else picture


def draw_rivals(
    fields: NDArray[np.integer],
    pairs: NDArray[np.integer],
    waiting: NDArray[np.integer],
    *,
    caption: Caption,
    garbage: int,
) -> Picture:
    """Take a picture of games of Puyo for two. Each array has an axis of sides after the batch."""

    def draw_side(side: int) -> Picture:
        field, coming = fields[..., side, :, :], pairs[..., side, :, :]
        return draw(field, "puyo", caption=caption, pairs=coming, garbage=garbage, noun="game")

    own, other = draw_side(0), draw_side(1)
    panels = []
    for game, panel in enumerate(own._panels):
        mine, theirs = waiting.reshape(-1, 2)[game].tolist()
        rival = other._panels[game]._replace(waiting=theirs, caption="")
        panels.append(panel._replace(waiting=mine, rival=rival))
    return replace(own, _panels=tuple(panels))


def side_by_side(pictures: Sequence[Picture], count: int, noun: str) -> Picture:
    """Join the pictures of the first few of `count` things, as far as there is room."""
    if not all(each._panels for each in pictures):
        raise ValueError("a list to show must hold boards; show a chart by itself")
    if any(len(each._panels) > 1 for each in pictures):
        panels = [panel for each in pictures for panel in each._panels][:MAX_BOARDS]
        return Picture(tuple(panels), f"the first {len(panels)} boards of {count:,} pictures")
    frames = tuple(each._frame() for each in pictures)
    note = some_of(len(frames), count, noun)
    return Picture(frames, note, _count=count, _picked=tuple(range(len(frames))))


def counted(count: int, noun: str) -> str:
    return f"1 {noun}" if count == 1 else f"{count:,} {noun}s"


def some_of(shown: int, count: int, noun: str) -> str:
    """Say how many things there are, and how many of them are shown if that is not all."""
    return f"{shown} of {counted(count, noun)}" if shown < count else counted(count, noun)
