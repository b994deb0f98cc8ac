"""Pictures of numbers."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from html import escape
from math import isfinite
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from . import palette, svg
from .layout import CHART_WIDTH, MARGIN, Card, arrange, paragraph
from .picture import Picture
from .shapes import Box, Shape, Stroke

_HEIGHT = 110
_BLUE = palette.colour(3)


class Chart(Picture, ABC):
    """A title, any boards and, except in text, a graph with a line under it about its axes."""

    @abstractmethod
    def _graph(self, area: Box) -> tuple[list[Shape], str]:
        """Draw the graph within an area, and describe its axes."""

    def _repr_html_(self) -> str:
        return svg.image(self._card(), self._title)

    def _card(self) -> Card:
        card = arrange(self._panels, self._title, batch=True)
        width = card.width - 2 * MARGIN
        well = Box(MARGIN, card.height, width, _HEIGHT + 2 * MARGIN, 8, palette.WELL)
        area = Box(2 * MARGIN, card.height + MARGIN, width - 2 * MARGIN, _HEIGHT, 0, palette.WELL)
        shapes, axes = self._graph(area)
        top = card.height + _HEIGHT + 2 * MARGIN + 4
        lines, bottom = paragraph(axes, card.width / 2, top, width, palette.MUTED)
        return Card(card.width, bottom + 6, [*card.lines, *lines], card.boards, [well, *shapes])


def _bars(amounts: Sequence[float], area: Box, colour: palette.Colour) -> list[Shape]:
    """Fill an area with bars. Zero is a faint dash."""
    pitch = area.width / len(amounts)
    scale = area.height / (max(amounts) or 1)
    bars: list[Shape] = []
    for place, amount in enumerate(amounts):
        size = max(1, round(amount * scale))
        fill = colour if amount else palette.EDGE
        bars.append(
            Box(area.x + pitch * place, area.y + area.height - size, pitch - 1, size, 0, fill)
        )
    return bars


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Histogram(Chart):
    """How some scores are spread from the least to the greatest."""

    _scores: NDArray[np.int64]

    def _graph(self, area: Box) -> tuple[list[Shape], str]:
        low, high = int(self._scores.min()), int(self._scores.max())
        counts, _ = np.histogram(self._scores.ravel() - low, 36, (0, max(high - low, 1)))
        return _bars(counts.tolist(), area, _BLUE), f"scores from {low:,} to {high:,}"


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Losses(Chart):
    """A bar for each move of a review. Moves that are too close together share one."""

    _losses: NDArray[np.float64]
    _axis: str

    def _graph(self, area: Box) -> tuple[list[Shape], str]:
        count = np.clip(len(self._losses), 1, int(area.width) // 3)
        worst = [stretch.max(initial=0) for stretch in np.array_split(self._losses, count)]
        return _bars(worst, area, palette.colour(1)), self._axis


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Plot(Chart):
    """A line through points, between zero and the greatest of them."""

    _points: NDArray[np.float64]
    _units: tuple[str, str]

    def _graph(self, area: Box) -> tuple[list[Shape], str]:
        most_x, most_y = self._points.max(axis=0).clip(1)
        scale = [area.width / most_x, -area.height / most_y]
        path = [(x, y) for x, y in (self._points * scale + [area.x, area.y + area.height]).tolist()]
        line = Stroke((path[0], *path), 2.5, _BLUE)  # A lone point shows only if it is doubled.
        return [line], f"0 to {most_x:,.0f} {self._units[0]}, 0 to {most_y:,.0f} {self._units[1]}"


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
        width, top, title, *_ = arrange((), self._title, batch=False)
        lines = list(title)
        ends = [end for bar in self._bars for end in (bar.mean, bar.high) if isfinite(end)]
        scale = CHART_WIDTH / max([1, *ends])
        drawn: list[Shape] = []
        for number, (name, mean, low, high) in enumerate(self._bars):
            label, bottom = paragraph(f"{name}: {mean:,.0f}", width / 2, top, CHART_WIDTH)
            lines += label
            top = bottom - 4
            drawn.append(Box(MARGIN, top, CHART_WIDTH, 16, 3, palette.WELL))
            drawn.append(Box(MARGIN, top, mean * scale, 16, 3, palette.colour(2 + number % 8)))
            if isfinite(high):
                left, right = (MARGIN + max(0, end) * scale for end in (low, high))
                whisker = [(x, top + y) for x in (left, right) for y in (8, 3, 13, 8)]
                drawn.append(Stroke(tuple(whisker), 1.5, palette.WHITE))
            top += 16 + MARGIN
        return Card(width, top, lines, shapes=drawn)
