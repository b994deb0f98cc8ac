"""Episodes, recorded a frame at a time."""

from __future__ import annotations

import json
import operator
import zlib
from collections.abc import Iterable
from numbers import Real
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from tilefall import _core
from tilefall._support.formats import Format

from .cascade import Trace
from .cells import as_boards, checked, first_cells, likely_kind
from .display import own_picture
from .film import Film
from .layout import layout
from .panel import NAMES, VALUES, Kind, Panel, Style, one_line
from .picture import Picture, draw

_FORMAT = Format("replay", (list, list))
"""Each format only adds to the end of a frame: 2 the garbage and a rival, and 3 the names."""
_COLOURS = Style("colours")
_VALUES = Style("values")
_NUMBERS = Style("numbers")


class Replay(Film):
    """Frames that a notebook plays with a scrubber, and that save as HTML or GIF.

    Args:
        frames: The first frames: anything that `add` takes.
        kind: What bare arrays hold, as for `show`. By default they are colours until
            the frames so far look like 2048 values, or a number is too large for a colour.
        captions: One for each of `frames`.
        fps: Frames a second, from 0.1 to 50.

    >>> replay = Replay([[[2, 2]]], "values", captions=["start"])
    >>> replay.add([[4, 0]], "left")
    >>> len(replay), replay[-1].text()
    (2, '4 .\\nleft')
    """

    def __init__(
        self,
        frames: Iterable[Any] = (),
        kind: Kind | None = None,
        *,
        captions: Iterable[str] | None = None,
        fps: float = 5,
    ) -> None:
        if isinstance(frames, Trace):
            frames = [frames]  # Its items are only the rounds.
        elif isinstance(frames, memoryview) or not np.iterable(frames):
            frames = _core.array_of(frames, "frames")
        things = [_snapshot(thing) for thing in frames]
        texts = [None] * len(things) if captions is None else list(captions)
        if isinstance(captions, str) or len(texts) != len(things):
            raise ValueError(f"captions must be a list with one for each of {len(things)} frames")
        if not isinstance(fps, Real) or not 0.1 <= float(fps) <= 50:
            raise ValueError(f"fps is {fps!r}, but must be a number from 0.1 to 50")

        likely = likely_kind(thing for thing in things if isinstance(thing, np.ndarray))
        self._kind: Kind | None = likely if kind is None and likely != "colours" else kind
        self._fps = float(fps)
        self._panels: list[Panel] = []
        for thing, text in zip(things, texts, strict=True):
            self.add(thing, text)

    def add(self, thing: Any, caption: str | None = None) -> None:
        """Append a snapshot of a board, result or environment, or every frame of a trace or replay.

        `caption` takes the place of the thing's own.
        """
        if isinstance(thing, Film):
            new = thing._frames()
            if caption is not None:
                new = [frame._replace(caption=one_line(caption)) for frame in new]
        else:
            picture = own_picture(thing) or draw(thing, self._bare_kind(thing))
            new = [(picture if caption is None else picture._captioned(caption))._frame()]

        if self._panels and new:
            earlier = self._in_style(new[0].style)
            _check_fit(new[0], earlier[0])
            self._panels = earlier
        self._panels += new

    def _in_style(self, style: Style) -> list[Panel]:
        """Give the frames so far, redrawn if this style shows that they are no colours."""
        guessed = self._kind is None and self._panels[0].style == _COLOURS
        if guessed and (style == _NUMBERS or (style == _VALUES and self._may_be_values())):
            return [
                panel._replace(style=style, cells=checked("frame", panel.cells, style, ()))
                for panel in self._panels
            ]
        return self._panels

    def _may_be_values(self) -> bool:
        """Tell whether the frames so far were taken for colours only for want of a large tile."""
        return all(p.style == _COLOURS and np.isin(p.cells, VALUES).all() for p in self._panels)

    def _bare_kind(self, board: ArrayLike) -> Kind:
        if self._kind is not None:
            return self._kind
        cells = first_cells(as_boards(board))
        if self._panels and self._panels[0].style in (_VALUES, _NUMBERS):
            return "values" if np.isin(cells, VALUES).all() else "numbers"
        likely = likely_kind([board])
        if likely == "values" and not self._may_be_values():
            return "numbers" if cells.max() > 255 else "colours"
        return likely

    def __len__(self) -> int:
        return len(self._panels)

    def __getitem__(self, index: int) -> Picture:
        return Picture((self._panels[operator.index(index)],), "")

    def _frames(self) -> list[Panel]:
        return self._panels

    def __getstate__(self) -> tuple[int, bytes]:
        """A format version, then JSON under zlib, whose checksum reveals damage."""
        frames = list(map(_stored, self._panels))
        return _FORMAT.version, zlib.compress(json.dumps([self._kind, self._fps, frames]).encode())

    def __setstate__(self, state: tuple[int, bytes]) -> None:
        if not isinstance(state, tuple) or not state:
            raise ValueError("the pickled replay is damaged: it has no format")
        version, *contents = state
        contents = _FORMAT.current(version, contents)
        try:
            self._kind, self._fps, frames = json.loads(zlib.decompress(*contents))
            self._panels = [_restore(*frame) for frame in frames]
        except (TypeError, ValueError, IndexError, zlib.error) as error:
            raise ValueError(f"the pickled replay is damaged: {error}") from None


def _snapshot(thing: Any) -> Film | Picture | NDArray[Any]:
    """Hold a thing as it is now, because a generator may go on to change it."""
    if isinstance(thing, Film):
        return thing
    return own_picture(thing) or as_boards(thing).copy()


def _stored(panel: Panel) -> list[object]:
    """Write a frame for JSON, as the arguments of `_restore`."""
    cells, pairs = panel.cells.tolist(), panel.pairs.tolist()
    lit = np.flatnonzero(panel.vanishing).tolist()
    rival = None if panel.rival is None else _stored(panel.rival)
    return [panel.style, cells, lit, pairs, panel.caption, panel.waiting, rival, panel.names]


def _restore(
    style: tuple[Kind, int | None, int],
    cells: list[list[int]],
    lit: list[int],
    pairs: list[list[int]],
    caption: str,
    waiting: int = 0,
    rival: list[Any] | None = None,
    names: tuple[str, str] = NAMES,
) -> Panel:
    board = np.array(cells, Style(*style).dtype)
    vanishing = np.zeros(board.shape, bool)
    vanishing.flat[lit] = True
    coming = np.array(pairs, np.uint8).reshape(-1, 2)
    other = None if rival is None else _restore(*rival)
    left, right = names
    return Panel(
        Style(*style), board, vanishing, coming, caption, None, int(waiting), other, (left, right)
    )


def _check_fit(frame: Panel, first: Panel) -> None:
    if layout([frame], all_previews=True) != layout([first], all_previews=True):
        raise ValueError(f"the frame is {_describe(frame)}, but must be {_describe(first)}")


def _describe(frame: Panel) -> str:
    rows, columns = frame.cells.shape
    hidden = f" with {frame.style.hidden_rows} hidden" if frame.style.hidden_rows else ""
    rival = " for two" if frame.rival else ""
    return f"{rows} x {columns} {frame.style.kind}{hidden}{rival}"
