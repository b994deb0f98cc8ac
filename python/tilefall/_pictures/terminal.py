"""Pictures as aligned text, plain or in the 256 colours that every terminal has."""

import re
from functools import lru_cache
from itertools import product, zip_longest
from textwrap import wrap

import numpy as np

from . import palette
from .panel import Panel
from .shapes import Colour
from .tiles import Tile, tiles

_WIDTH, _CAPTION, _GAP = 100, 21, "    "
_ESCAPE = re.compile(r"\x1b\[[0-9;]*m")
# A terminal's colours from number 16 up: a cube, then a ramp of greys.
_CUBE = product((0, 95, 135, 175, 215, 255), repeat=3)
_COLOURS = np.array([*_CUBE, *((grey,) * 3 for grey in range(8, 248, 10))])
_GREY = (48, 48, 48)


def picture(panels: tuple[Panel, ...], title: str, colour: bool) -> str:
    """Write boards side by side, each above its caption, all under a title."""
    blocks = [_boards(panel, colour) for panel in panels]
    for block, panel in zip(blocks, panels, strict=True):
        block += wrap(
            panel.caption, max(_width(block[bool(panel.rival)]), _CAPTION if panels[1:] else 1000)
        )
    width = max((_width(line) for block in blocks for line in block), default=0)
    across = next((count for count in (4, 2) if count * (width + len(_GAP)) <= _WIDTH), 1)
    bands = [title] if title else []
    for start in range(0, len(blocks), across):
        rows = zip_longest(*blocks[start : start + across], fillvalue="")
        lines = (_GAP.join(part + " " * (width - _width(part)) for part in row) for row in rows)
        bands.append("\n".join(line.rstrip() for line in lines))
    return ("\n\n" if len(panels) > 1 else "\n").join(bands)


def _boards(panel: Panel, colour: bool) -> list[str]:
    """Write a board, with any rival beside it and the garbage that waits for each."""
    if panel.rival is None:
        return _board(panel, colour)
    blocks = [_board(side, colour) for side in (panel, panel.rival)]
    for block, side in zip(blocks, (panel, panel.rival), strict=True):
        block.insert(0, f"{side.waiting:,} garbage waiting" if side.waiting else "")
    width = max(_CAPTION, *map(_width, blocks[0]))
    return [
        own + " " * (width - _width(own)) + _GAP + other for own, other in zip(*blocks, strict=True)
    ]


def _board(panel: Panel, colour: bool) -> list[str]:
    rows, columns = panel.cells.shape
    # Plain text of a picture holds only the board, so that it reads back.
    marked = colour or panel.shadow is not None
    cells = [tile._replace(deadly=tile.deadly and marked) for tile in tiles(panel)]
    width = max(len(_label(tile)) for tile in cells)
    roomy = colour and panel.style.has_large_tiles and max(rows, columns) <= 4
    if colour:
        width = max(width + 2, 8 if roomy else 6 if panel.style.has_large_tiles else 0)

    def write(row: list[Tile], labelled: bool = True) -> str:
        if not colour:
            return " ".join(_label(tile).rjust(width) for tile in row)
        gap = "  " if roomy else ""
        return gap.join(_paint(tile, _label(tile) if labelled else "", width) for tile in row)

    lines = []
    for start in range(0, len(cells), columns):
        row = cells[start : start + columns]
        if roomy and start:
            lines.append("")
        lines += [write(row, False), write(row), write(row, False)] if roomy else [write(row)]

    if len(panel.pairs):
        # Each pair stands as it enters the field, with the child above the axis.
        lines += [" " * _width(lines[0])] * (3 - len(lines))
        lines[0] += "   Next" * (panel.shadow is not None)
        for line, half in ((1, 1), (2, 0)):
            coming = [write([Tile(panel.style, cell)]) for cell in panel.pairs[:, half].tolist()]
            lines[line] += "   " + " ".join(coming)
    return lines


def _label(tile: Tile) -> str:
    if not tile.cell:
        return "+" if tile.shadow else "x" if tile.deadly else "_" if tile.hidden else "."
    if tile.vanishing:
        return "*"
    return tile.label().lower() if tile.hidden else tile.label()


def _paint(tile: Tile, label: str, width: int) -> str:
    ink, fill = palette.MUTED, _GREY
    if tile.cell:
        ink, fill = (0, 0, 0), palette.WHITE if tile.vanishing else tile.fill
    elif tile.shadow or tile.deadly:
        ink = palette.colour(tile.shadow) if tile.shadow else palette.DANGER
    return f"\x1b[38;5;{_nearest(ink)};48;5;{_nearest(fill)}m{label:^{width}}\x1b[0m"


@lru_cache(maxsize=512)
def _nearest(colour: Colour) -> int:
    return 16 + int(((_COLOURS - colour) ** 2).sum(axis=1).argmin())


def _width(line: str) -> int:
    return len(_ESCAPE.sub("", line))
