"""Where things go: the tiles of a board, and the boards and text of a picture.

SVG, pixels and replays all share this geometry.
"""

from collections.abc import Collection, Sequence
from functools import lru_cache
from textwrap import wrap
from typing import NamedTuple

from . import palette
from .palette import Colour
from .panel import PREVIEWS, Panel, Style, one_line
from .shapes import Box, Shape, Text
from .tiles import Tile, tiles

MARGIN = 10
"""The space around and between boards."""
CHART_WIDTH = 360
"""The room in a picture that has no boards."""
_RIM = 4
_LINE_HEIGHT = 18
_LETTER_WIDTH = 7
# The smallest legible distance between tiles, then the largest in a batch and for a lone board.
_PITCHES = {"colours": (20, 22, 40), "puyo": (20, 22, 32), "values": (40, 60, 72)}


class Layout(NamedTuple):
    """The size of a board's drawing, its backdrop, and the top left corner of every tile."""

    width: int
    height: int
    pitch: int
    wells: tuple[Box, ...]
    slots: tuple[tuple[int, int], ...]


class Card(NamedTuple):
    """The background of a whole picture, and what is on it."""

    width: int
    height: int
    lines: Sequence[Text]
    boards: Sequence[tuple[int, int, Panel, Layout]] = ()
    shapes: Sequence[Shape] = ()


def layout(panels: Collection[Panel], *, batch: bool = False, all_previews: bool = False) -> Layout:
    """Lay out boards of one shape. Puyo gets a box for each pair, or for the most there can be."""
    first = next(iter(panels))
    previews = max(len(panel.pairs) for panel in panels)
    if all_previews and first.style.is_puyo:
        previews = PREVIEWS
    plan = _layout(first.style, first.cells.shape, batch, previews)
    return plan if first.rival is None else _doubled(plan)


@lru_cache(maxsize=32)
def _layout(style: Style, shape: tuple[int, ...], batch: bool, previews: int) -> Layout:
    """Every size comes out even, which video encoders need."""
    rows, columns = shape
    least, in_batch, alone = _PITCHES["values" if style.has_large_tiles else style.kind]
    pitch = max(least, min(in_batch if batch else alone, 280 // max(shape) * 2))
    width, height = columns * pitch + 2 * _RIM, rows * pitch + 2 * _RIM
    top = min(style.hidden_rows, rows) * pitch + _RIM if style.hidden_rows else 0
    wells = [Box(0, top, width, height - top, 8, palette.WELL)]
    slots = [(_RIM + x * pitch, _RIM + y * pitch) for y in range(rows) for x in range(columns)]

    left = width + 6
    box_width, box_height = pitch + 2 * _RIM, 2 * pitch + 2 * _RIM
    for preview in range(previews):
        y = top + preview * (box_height + 6)
        wells.append(Box(left, y, box_width, box_height, 8, palette.WELL))
        slots += [(left + _RIM, y + _RIM + pitch), (left + _RIM, y + _RIM)]
        width, height = left + box_width, max(height, y + box_height)
    return Layout(width, height, pitch, tuple(wells), tuple(slots))


def _doubled(plan: Layout) -> Layout:
    """Set two fields side by side, each with a slot above its pairs for the garbage that waits."""
    waiting_slot = plan.slots[-1][0], 0
    lefts = MARGIN, plan.width + 2 * MARGIN
    wells = tuple(well._replace(x=well.x + left) for left in lefts for well in plan.wells)
    slots = tuple((x + left, y) for left in lefts for x, y in (*plan.slots, waiting_slot))
    return Layout(2 * plan.width + 3 * MARGIN, plan.height + _LINE_HEIGHT, plan.pitch, wells, slots)


def names(panel: Panel, plan: Layout) -> list[Text]:
    """Name the players of a game for two, each under their field."""
    if panel.rival is None:
        return []
    lines = []
    for name, well in zip(
        panel.names, (plan.wells[0], plan.wells[len(plan.wells) // 2]), strict=True
    ):
        short = one_line(name, int(well.width + 2 * MARGIN) // _LETTER_WIDTH)
        lines.append(
            _line(short, well.x + well.width / 2, plan.height - _LINE_HEIGHT, palette.MUTED)
        )
    return lines


def contents(panel: Panel, plan: Layout) -> list[Tile]:
    """List the tile for each slot: the board's, each pair's axis and child, and then a rival's."""
    if panel.rival is None:
        return _side(panel, len(plan.slots))
    listed = []
    for side in panel, panel.rival:
        listed += _side(side, len(plan.slots) // 2 - 1)
        listed.append(Tile(side.style, 0, hidden=True, waiting=side.waiting))
    return listed


def _side(panel: Panel, slots: int) -> list[Tile]:
    listed = tiles(panel) + [Tile(panel.style, cell) for cell in panel.pairs.ravel().tolist()]
    return listed + [Tile(panel.style, 0, hidden=True)] * (slots - len(listed))


def arrange(
    panels: Sequence[Panel], title: str = "", *, batch: bool, all_previews: bool = False
) -> Card:
    """Put boards in a grid, each above its caption, all under a title. A batch has small tiles.

    With `all_previews`, the size does not depend on how many Puyo pairs there are.
    """
    rooms = [layout([panel], batch=batch, all_previews=all_previews) for panel in panels]
    board_height = max((room.height for room in rooms), default=0)
    column_width = max((room.width for room in rooms), default=CHART_WIDTH)
    across = next((count for count in (4, 2) if count * column_width <= 1120), 1)
    across = min(across, len(panels)) or 1
    if any(panel.caption for panel in panels):
        column_width = max(column_width, 150)
    width = MARGIN + across * (column_width + MARGIN)
    if title and width < 240:
        width = 240
        column_width = (width - MARGIN) // across - MARGIN
    lines, top = paragraph(title, width / 2, MARGIN, width - 2 * MARGIN, palette.MUTED)

    boards = []
    for start in range(0, len(panels), across):
        floor = top + board_height
        for column, panel in enumerate(panels[start : start + across]):
            plan = layout([panel], batch=batch)
            middle = MARGIN + column * (column_width + MARGIN) + column_width // 2
            boards.append((middle - plan.width // 2, floor - plan.height, panel, plan))
            caption, bottom = paragraph(panel.caption, middle, floor + 6, column_width)
            lines += caption
            top = max(top, bottom - 6 + MARGIN)
    return Card(width, top, lines, boards)


def paragraph(
    text: str, middle: float, top: int, width: int, colour: Colour = palette.WHITE
) -> tuple[list[Text], int]:
    """Wrap and centre text, and say where the next thing can start."""
    if not text.strip():
        return [], top
    rows = wrap(text, width // _LETTER_WIDTH)
    lines = [_line(row, middle, top + _LINE_HEIGHT * n, colour) for n, row in enumerate(rows)]
    return lines, top + _LINE_HEIGHT * len(rows) + 6


def _line(text: str, middle: float, top: int, colour: Colour) -> Text:
    return Text(middle, top + _LINE_HEIGHT / 2, 13, text, colour, bold=False)
