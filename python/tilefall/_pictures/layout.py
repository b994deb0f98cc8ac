"""Where the tiles of one board go. SVG, pixels and replays all share this geometry."""

from functools import lru_cache
from typing import NamedTuple

from . import palette
from .panel import Panel, Style
from .shapes import Box
from .tiles import Tile, tiles

MARGIN = 10
"""The space around and between boards."""
_RIM = 4
_PREVIEWS = 3
# The smallest legible distance between tiles, then the largest in a batch and for a lone board.
_PITCHES = {"colours": (20, 22, 40), "puyo": (20, 22, 32), "values": (40, 52, 72)}


class Layout(NamedTuple):
    """The size of a board's drawing, its backdrop, and the top left corner of every tile."""

    width: int
    height: int
    pitch: int
    wells: tuple[Box, ...]
    slots: tuple[tuple[int, int], ...]


@lru_cache(maxsize=32)
def layout(style: Style, shape: tuple[int, int], small: bool = False) -> Layout:
    """Lay out a board. Sizes are even, which video encoders need."""
    rows, columns = shape
    least, in_batch, alone = _PITCHES["values" if style.slides else style.kind]
    pitch = max(least, min(in_batch if small else alone, 280 // max(shape) * 2))
    width, height = columns * pitch + 2 * _RIM, rows * pitch + 2 * _RIM
    top = min(style.hidden_rows, rows) * pitch
    top += _RIM if top else 0
    wells = [Box(0, top, width, height - top, 8, palette.WELL)]
    slots = [(_RIM + x * pitch, _RIM + y * pitch) for y in range(rows) for x in range(columns)]

    if style.kind == "puyo":
        left, tall = width + 6, 2 * pitch + 2 * _RIM
        for y in range(top, top + _PREVIEWS * (tall + 6), tall + 6):
            wells.append(Box(left, y, pitch + 2 * _RIM, tall, 8, palette.WELL))
            slots += [(left + _RIM, y + _RIM + pitch), (left + _RIM, y + _RIM)]
        width, height = left + pitch + 2 * _RIM, max(height, y + tall)
    return Layout(width, height, pitch, tuple(wells), tuple(slots))


def contents(panel: Panel) -> list[Tile]:
    """List the tile for each slot of the layout: the board's, then each pair's axis and child."""
    coming = [Tile(panel.style, cell) for cell in panel.pairs[:_PREVIEWS].ravel().tolist()]
    spare = 2 * _PREVIEWS - len(coming) if panel.style.kind == "puyo" else 0
    return [*tiles(panel), *coming, *[Tile(panel.style, 0, hidden=True)] * spare]


def grid(panels: tuple[Panel, ...]) -> tuple[Layout, int]:
    """Lay out the boards of one picture, and say how many stand side by side."""
    rows, columns = panels[0].cells.shape
    plan = layout(panels[0].style, (rows, columns), len(panels) > 1)
    return plan, min(len(panels), 4 if plan.width <= 280 else 2 if plan.width <= 560 else 1)
