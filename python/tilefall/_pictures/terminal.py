"""Pictures as aligned text, plain or in the 256 colours that every terminal has."""

import re
from functools import lru_cache
from itertools import product, zip_longest
from textwrap import wrap

import numpy as np

from . import palette
from .palette import Colour
from .panel import Panel
from .tiles import Tile, tiles

_SCREEN_WIDTH = 100
_CAPTION_WIDTH = 21
_GAP = "    "
_ESCAPE = re.compile(r"\x1b\[[0-9;]*m")
# A terminal's colours from number 16 up: a cube, then a ramp of greys.
_CUBE = product((0, 95, 135, 175, 215, 255), repeat=3)
_COLOURS = np.array([*_CUBE, *((grey,) * 3 for grey in range(8, 248, 10))])
_GREY = (48, 48, 48)


def picture(panels: tuple[Panel, ...], title: str, colour: bool) -> str:
    """Write boards side by side, each above its caption, all under a title."""
    blocks = []
    for panel in panels:
        block = _boards(panel, colour)
        board_width = _width(block[0] if panel.rival is None else block[1])
        caption_width = max(board_width, _CAPTION_WIDTH) if len(panels) > 1 else 1000
        blocks.append(block + wrap(panel.caption, caption_width))
    width = max((_width(line) for block in blocks for line in block), default=0)
    across = next((count for count in (4, 2) if count * (width + len(_GAP)) <= _SCREEN_WIDTH), 1)
    bands = [title] if title else []
    for start in range(0, len(blocks), across):
        lines = _side_by_side(blocks[start : start + across], width)
        bands.append("\n".join(line.rstrip() for line in lines))
    return ("\n\n" if len(panels) > 1 else "\n").join(bands)


def _side_by_side(blocks: list[list[str]], width: int) -> list[str]:
    """Join blocks of lines, with all but the last padded to one width."""
    return [
        "".join(part + " " * (width - _width(part)) + _GAP for part in parts) + last
        for *parts, last in zip_longest(*blocks, fillvalue="")
    ]


def _boards(panel: Panel, colour: bool) -> list[str]:
    """Write a board, with any rival beside it and the garbage that waits for each."""
    if panel.rival is None:
        return _board(panel, colour)
    blocks = []
    for name, side in zip(panel.names, (panel, panel.rival), strict=True):
        heading = f"{side.waiting:,} garbage waiting" if side.waiting else ""
        if panel.shadow is not None:  # In play.
            heading = f"{name}: {heading}" if heading else name
        blocks.append([heading, *_board(side, colour)])
    return _side_by_side(blocks, max(_CAPTION_WIDTH, *map(_width, blocks[0])))


def _board(panel: Panel, colour: bool) -> list[str]:
    rows, columns = panel.cells.shape
    in_play = panel.shadow is not None
    cells = tiles(panel)
    if not colour and not in_play:
        # Plain text of a picture holds only the board, so that it reads back.
        cells = [tile._replace(deadly=False) for tile in cells]
    width = max(len(_label(tile)) for tile in cells)
    tall_tiles = colour and panel.style.has_large_tiles and max(rows, columns) <= 4
    if colour:
        width += 2
        if panel.style.has_large_tiles:
            width = max(width, 8 if tall_tiles else 6)

    def write(row: list[Tile], labelled: bool = True) -> str:
        if not colour:
            return " ".join(_label(tile).rjust(width) for tile in row)
        gap = "  " if tall_tiles else ""
        return gap.join(_paint(tile, _label(tile) if labelled else "", width) for tile in row)

    lines = []
    for start in range(0, len(cells), columns):
        row = cells[start : start + columns]
        if tall_tiles:
            blank = write(row, labelled=False)
            lines += ["", blank, write(row), blank] if start else [blank, write(row), blank]
        else:
            lines.append(write(row))

    if len(panel.pairs):
        # Each pair stands as it enters the field, with the child above the axis.
        lines += [" " * _width(lines[0])] * (3 - len(lines))
        if in_play:
            lines[0] += "   Next"
        for line, half in ((1, 1), (2, 0)):
            coming = [write([Tile(panel.style, cell)]) for cell in panel.pairs[:, half].tolist()]
            lines[line] += "   " + " ".join(coming)
    return lines


def _label(tile: Tile) -> str:
    if tile.cell:
        if tile.vanishing:
            return "*"
        return tile.label().lower() if tile.hidden else tile.label()
    if tile.shadow:
        return "+"
    if tile.deadly:
        return "x"
    return "_" if tile.hidden else "."


def _paint(tile: Tile, label: str, width: int) -> str:
    ink = palette.MUTED
    fill = _GREY
    if tile.cell:
        ink = (0, 0, 0)
        fill = palette.WHITE if tile.vanishing else tile.fill
    elif tile.shadow or tile.deadly:
        ink = palette.colour(tile.shadow) if tile.shadow else palette.DANGER
    return f"\x1b[38;5;{_nearest(ink)};48;5;{_nearest(fill)}m{label:^{width}}\x1b[0m"


@lru_cache(maxsize=512)
def _nearest(colour: Colour) -> int:
    return 16 + int(((_COLOURS - colour) ** 2).sum(axis=1).argmin())


def _width(line: str) -> int:
    return len(_ESCAPE.sub("", line))
