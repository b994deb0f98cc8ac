"""Where the tiles of one board go. SVG, pixels and replays all share this geometry."""

from collections.abc import Collection
from functools import lru_cache
from typing import NamedTuple

from . import palette
from .panel import PREVIEWS, Panel, Style
from .shapes import Box
from .tiles import Tile, tiles, waiting

MARGIN = 10
"""The space around and between boards."""
_RIM = 4
# The smallest legible distance between tiles, then the largest in a batch and for a lone board.
_PITCHES = {"colours": (20, 22, 40), "puyo": (20, 22, 32), "values": (40, 60, 72)}


class Layout(NamedTuple):
    """The size of a board's drawing, its backdrop, and the top left corner of every tile."""

    width: int
    height: int
    pitch: int
    wells: tuple[Box, ...]
    slots: tuple[tuple[int, int], ...]


def layout(panels: Collection[Panel], *, batch: bool = False, roomy: bool = False) -> Layout:
    """Lay out boards of one shape. Puyo gets a box for each pair, or if `roomy` for the most."""
    style, cells, *_, rival = next(iter(panels))
    previews = PREVIEWS if roomy else max(len(panel.pairs) for panel in panels)
    plan = _layout(style, cells.shape, batch, previews if style.is_puyo else 0)
    return plan if rival is None else _doubled(plan)


def _doubled(plan: Layout) -> Layout:
    """Set two fields side by side, each with a slot above its pairs for the garbage that waits."""
    width, height, pitch, wells, slots = plan
    slots, lefts = (*slots, (slots[-1][0], 0)), (MARGIN, width + 2 * MARGIN)
    wells = tuple(well._replace(x=well.x + left) for left in lefts for well in wells)
    slots = tuple((x + left, y) for left in lefts for x, y in slots)
    return Layout(2 * width + 3 * MARGIN, height, pitch, wells, slots)


@lru_cache(maxsize=32)
def _layout(style: Style, shape: tuple[int, ...], batch: bool, previews: int) -> Layout:
    """Every size comes out even, which video encoders need."""
    rows, columns = shape
    least, in_batch, alone = _PITCHES["values" if style.has_large_tiles else style.kind]
    pitch = max(least, min(in_batch if batch else alone, 280 // max(shape) * 2))
    width, height = columns * pitch + 2 * _RIM, rows * pitch + 2 * _RIM
    top = min(style.hidden_rows, rows) * pitch
    top += _RIM if top else 0
    wells = [Box(0, top, width, height - top, 8, palette.WELL)]
    slots = [(_RIM + x * pitch, _RIM + y * pitch) for y in range(rows) for x in range(columns)]

    if previews:
        left, tall = width + 6, 2 * pitch + 2 * _RIM
        for y in range(top, top + previews * (tall + 6), tall + 6):
            wells.append(Box(left, y, pitch + 2 * _RIM, tall, 8, palette.WELL))
            slots += [(left + _RIM, y + _RIM + pitch), (left + _RIM, y + _RIM)]
        width, height = left + pitch + 2 * _RIM, max(height, y + tall)
    return Layout(width, height, pitch, tuple(wells), tuple(slots))


def contents(panel: Panel, plan: Layout) -> list[Tile]:
    """List the tile for each slot: the board's, each pair's axis and child, and then a rival's."""
    if panel.rival is None:
        return _side(panel, len(plan.slots))
    return [
        tile
        for side in (panel, panel.rival)
        for tile in [*_side(side, len(plan.slots) // 2 - 1), waiting(side)]
    ]


def _side(panel: Panel, slots: int) -> list[Tile]:
    listed = tiles(panel) + [Tile(panel.style, cell) for cell in panel.pairs.ravel().tolist()]
    return listed + [Tile(panel.style, 0, hidden=True)] * (slots - len(listed))


def grid(panels: Collection[Panel], *, roomy: bool = False) -> tuple[int, int, int]:
    """Give the width and height that suit every board, and how many stand side by side."""
    plans = [layout([panel], batch=len(panels) > 1, roomy=roomy) for panel in panels]
    width, height = max(plan.width for plan in plans), max(plan.height for plan in plans)
    return width, height, min(len(panels), 4 if width <= 280 else 2 if width <= 560 else 1)
