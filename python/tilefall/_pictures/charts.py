"""Pictures of numbers."""

from collections.abc import Sequence
from dataclasses import dataclass
from html import escape
from math import isfinite
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from . import palette, svg
from .layout import MARGIN, Card, Line, paragraph
from .palette import Colour
from .picture import Picture
from .shapes import Box, Shape, Stroke

_WIDTH = 380
_INNER_WIDTH = _WIDTH - 2 * MARGIN
_BLUE = palette.colour(3)


def _label(text: str, top: int, colour: Colour = palette.WHITE) -> tuple[list[Line], int]:
    return paragraph(text, _WIDTH / 2, top, _INNER_WIDTH, colour)


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Histogram(Picture):
    """A title and, except in text, how some scores are spread from the least to the greatest."""

    _scores: NDArray[np.int64]

    def _card(self) -> Card:
        height = 90
        heading, top = _label(self._title, MARGIN)
        floor = top + height
        low, high = int(self._scores.min()), int(self._scores.max())
        counts, _ = np.histogram(self._scores.ravel() - low, 36, (0, max(high - low, 1)))
        pitch = _INNER_WIDTH // len(counts)
        bars = [
            Box(MARGIN + pitch * place, floor - size, pitch - 2, size, 2, _BLUE)
            for place, size in enumerate(np.ceil(height * counts / counts.max()).tolist())
        ]
        axis, bottom = _label(f"scores from {low:,} to {high:,}", floor + 4, palette.MUTED)
        return Card(_WIDTH, bottom + 6, heading + axis, shapes=bars)


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Plot(Picture):
    """A title and, except in text, a line through points, between zero and the greatest of them."""

    _points: NDArray[np.float64]
    _units: tuple[str, str]

    def _card(self) -> Card:
        height = 150
        heading, top = _label(self._title, MARGIN)
        floor = top + height
        most_x, most_y = self._points.max(axis=0).clip(1)
        scale = [(_INNER_WIDTH - 2 * MARGIN) / most_x, -(height - 2 * MARGIN) / most_y]
        origin = [2 * MARGIN, floor - MARGIN]
        path = [(x, y) for x, y in (self._points * scale + origin).tolist()]
        line = Stroke((path[0], *path), 2.5, _BLUE)  # A lone point shows only if it is doubled.
        ranges = f"0 to {most_x:,.0f} {self._units[0]}, 0 to {most_y:,.0f} {self._units[1]}"
        axes, bottom = _label(ranges, floor + 4, palette.MUTED)
        well = Box(MARGIN, top, _INNER_WIDTH, height, 8, palette.WELL)
        return Card(_WIDTH, bottom + 6, heading + axes, shapes=[well, line])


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
        name_width, *widths = (max(map(len, column)) for column in zip(*self._table, strict=True))
        lines = [self._caption] if self._caption else []
        for name, *cells in self._table:
            lines.append("  ".join([name.ljust(name_width), *map(str.rjust, cells, widths)]))
        return "\n".join(lines)

    def _repr_html_(self) -> str:
        def row(tag: str, cells: Sequence[str]) -> str:
            return f"<tr>{''.join(f'<{tag}>{escape(cell)}</{tag}>' for cell in cells)}</tr>"

        heading, *rows = self._table
        body = "".join(row("td", cells) for cells in rows)
        table = f"<table><thead>{row('th', heading)}</thead><tbody>{body}</tbody></table>"
        return svg.block(table + svg.image(self._card(), self._title))

    def _card(self) -> Card:
        lines, top = _label(self._title, MARGIN, palette.MUTED)
        ends = [end for bar in self._bars for end in (bar.mean, bar.high) if isfinite(end)]
        scale = _INNER_WIDTH / max([1, *ends])
        drawn: list[Shape] = []
        for number, (name, mean, low, high) in enumerate(self._bars):
            label, bottom = _label(f"{name}: {mean:,.0f}", top)
            lines += label
            top = bottom - 4
            drawn.append(Box(MARGIN, top, _INNER_WIDTH, 16, 3, palette.WELL))
            drawn.append(Box(MARGIN, top, mean * scale, 16, 3, palette.colour(2 + number % 8)))
            if isfinite(high):
                left, right = (MARGIN + max(0, end) * scale for end in (low, high))
                whisker = [(x, top + y) for x in (left, right) for y in (8, 3, 13, 8)]
                drawn.append(Stroke(tuple(whisker), 1.5, palette.WHITE))
            top += 16 + MARGIN
        return Card(_WIDTH, top, lines, shapes=drawn)
