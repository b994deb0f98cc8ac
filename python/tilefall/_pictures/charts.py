"""Pictures of numbers."""

from collections.abc import Sequence
from dataclasses import dataclass
from html import escape
from itertools import zip_longest
from math import isfinite
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from . import palette, svg
from .layout import MARGIN
from .picture import Picture
from .shapes import Box, Shape, Stroke
from .sheet import Sheet, prose

_WIDTH = 380
_ROOM = _WIDTH - 2 * MARGIN


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Histogram(Picture):
    """A title and, except in text, how some scores are spread from the least to the greatest."""

    _scores: NDArray[np.int64]

    def _sheet(self) -> Sheet:
        tall, bars = 90, 36
        heading, height = prose(self._title, _WIDTH / 2, MARGIN, _ROOM, palette.WHITE)
        floor, pitch = MARGIN + height + tall, _ROOM // bars
        low, high = int(self._scores.min()), int(self._scores.max())
        counts, _ = np.histogram(self._scores.ravel() - low, bars, (0, max(high - low, 1)))
        drawn = [
            Box(MARGIN + pitch * place, floor - size, pitch - 2, size, 2, palette.colour(3))
            for place, size in enumerate(np.ceil(tall * counts / counts.max()).tolist())
        ]
        span = f"scores from {low:,} to {high:,}"
        scale, height = prose(span, _WIDTH / 2, floor + 4, _ROOM, palette.MUTED)
        return Sheet(_WIDTH, floor + height + MARGIN, heading + scale, shapes=drawn)


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Plot(Picture):
    """A title and, except in text, a line through points, between zero and the greatest of them."""

    _points: NDArray[np.float64]
    _units: tuple[str, str]

    def _sheet(self) -> Sheet:
        tall, (wide, high) = 150, self._points.max(axis=0).clip(1)
        words, height = prose(self._title, _WIDTH / 2, MARGIN, _ROOM, palette.WHITE)
        floor = MARGIN + height + tall
        scale = [(_ROOM - 2 * MARGIN) / wide, -(tall - 2 * MARGIN) / high]
        path = [*map(tuple, (self._points * scale + [2 * MARGIN, floor - MARGIN]).tolist())]
        line = Stroke((path[0], *path), 2.5, palette.colour(3))
        span = f"0 to {wide:,.0f} {self._units[0]}, 0 to {high:,.0f} {self._units[1]}"
        axes, height = prose(span, _WIDTH / 2, floor + 4, _ROOM, palette.MUTED)
        well = Box(MARGIN, floor - tall, _ROOM, tall, 8, palette.WELL)
        return Sheet(_WIDTH, floor + height + MARGIN, words + axes, shapes=[well, line])


class Bar(NamedTuple):
    """A mean, and the interval round it."""

    name: str
    mean: float
    low: float
    high: float


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Comparison(Picture):
    """A table whose first row is its heading and, except in text, a chart of bars."""

    _table: Sequence[Sequence[str]]
    _bars: Sequence[Bar]

    def text(self, colour: bool = False) -> str:
        first, *widths = (max(map(len, column)) for column in zip_longest(*self._table))
        lines = (
            "  ".join([name.ljust(first), *map(str.rjust, cells, widths)])
            for name, *cells in self._table
        )
        return "\n".join(filter(None, [self._caption, *lines]))

    def _repr_html_(self) -> str:
        def row(tag: str, cells: Sequence[str]) -> str:
            return f"<tr>{''.join(f'<{tag}>{escape(cell)}</{tag}>' for cell in cells)}</tr>"

        heading, *rows = self._table
        body = "".join(row("td", cells) for cells in rows)
        table = f"<table><thead>{row('th', heading)}</thead><tbody>{body}</tbody></table>"
        return svg.block(table + svg.image(self._sheet(), self._title))

    def _sheet(self) -> Sheet:
        words, height = prose(self._title, _WIDTH / 2, MARGIN, _ROOM, palette.MUTED)
        ends: Any = [end for bar in self._bars for end in (bar.mean, bar.high) if isfinite(end)]
        top, scale = MARGIN + height, _ROOM / max(*ends, 1)
        drawn: list[Shape] = []
        for number, (name, mean, low, high) in enumerate(self._bars):
            label, height = prose(f"{name}: {mean:,.0f}", _WIDTH / 2, top, _ROOM, palette.WHITE)
            words, top = words + label, top + height - 4
            drawn.append(Box(MARGIN, top, _ROOM, 16, 3, palette.WELL))
            drawn.append(Box(MARGIN, top, mean * scale, 16, 3, palette.colour(2 + number % 8)))
            if isfinite(high):
                left, right = (MARGIN + max(0, end) * scale for end in (low, high))
                whisker = [(x, top + y) for x in (left, right) for y in (8, 3, 13, 8)]
                drawn.append(Stroke(tuple(whisker), 1.5, palette.WHITE))
            top += 16 + MARGIN
        return Sheet(_WIDTH, top, words, shapes=drawn)
