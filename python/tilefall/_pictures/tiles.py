"""What a single cell looks like."""

from typing import NamedTuple

import numpy as np

from tilefall import _core
from tilefall._text import COLOURS

from . import palette
from .palette import Colour
from .panel import Panel, Style
from .shapes import Box, Path, Shape, Stroke, Text, arc, place

# A puyo's symbol tells it apart without its colour.
_SYMBOLS: list[tuple[Path, ...]] = [
    (arc(0, 0, 0.95, 0.95),),
    (((0, -1.05), (1.05, 0.75), (-1.05, 0.75), (0, -1.05)),),
    (((-0.8, -0.8), (0.8, -0.8), (0.8, 0.8), (-0.8, 0.8), (-0.8, -0.8)),),
    (((-1, 0), (1, 0)), ((0, -1), (0, 1))),
    (((0, -1.1), (1.1, 0), (0, 1.1), (-1.1, 0), (0, -1.1)),),
    (((-0.9, -0.5), (0.9, -0.5)), ((-0.9, 0.5), (0.9, 0.5))),
    (((-1, -0.5), (0, 0.7), (1, -0.5)),),
    (((0, -1), (0, 1)),),
    (arc(0, 0.5, 1, 1.1, 180, 360),),
]
_CROSS: tuple[Path, ...] = (((-0.7, -0.7), (0.7, 0.7)), ((-0.7, 0.7), (0.7, -0.7)))
_LETTERS = (".", *COLOURS)
_SIDES = ((0, -1), (1, 0), (0, 1), (-1, 0))


class Tile(NamedTuple):
    """Everything that decides how a cell is drawn."""

    style: Style
    cell: int
    vanishing: bool = False
    hidden: bool = False
    joins: int = 0
    """A bit for each side, clockwise from the top, on which a puyo touches its own colour."""
    deadly: bool = False
    """Whether a puyo that stays here ends the game."""
    shadow: int = 0
    """The colour of the puyo that would land here."""
    waiting: int = 0
    """The number of garbage puyos that it stands for."""

    @property
    def fill(self) -> Colour:
        if self.cell == self.style.garbage:
            return palette.GARBAGE
        if self.style.kind == "numbers":
            return palette.power(max(1, self.cell.bit_length() - 1))
        return palette.power(self.cell) if self.style.has_large_tiles else palette.colour(self.cell)

    def label(self, room: int = 7) -> str:
        """Name the tile. A value with more digits than there is room for becomes a power."""
        if self.style.kind == "numbers":
            return str(self.cell)
        if self.style.has_large_tiles:
            value = str(2**self.cell)
            return value if len(value) <= room else f"2^{self.cell}"
        if self.cell == self.style.garbage:
            return "#"
        lettered = self.style.is_puyo and self.style.garbage == COLOURS["#"]
        return _LETTERS[self.cell] if lettered else str(self.cell)


def tiles(panel: Panel) -> list[Tile]:
    """List the tiles of a board in reading order."""
    style, cells = panel.style, panel.cells
    hidden = np.zeros(cells.shape, bool)
    hidden[: style.hidden_rows] = True
    joins = np.zeros(cells.shape, int)
    if style.is_puyo:
        live = np.where(hidden | (cells == style.garbage), 0, cells)
        above = (live[1:] == live[:-1]) & (live[1:] > 0)
        beside = (live[:, 1:] == live[:, :-1]) & (live[:, 1:] > 0)
        joins[1:] |= above
        joins[:, :-1] |= beside << 1
        joins[:-1] |= above << 2
        joins[:, 1:] |= beside << 3
    deadly = np.zeros(cells.shape, bool)
    if style.is_puyo and 0 < style.hidden_rows < len(cells):
        deadly[style.hidden_rows, _core.puyo_entry_column(cells.shape[1])] = True
    shadow = np.zeros_like(cells) if panel.shadow is None else panel.shadow
    traits = cells, panel.vanishing, hidden, joins, deadly, shadow
    listed = (trait.ravel().tolist() for trait in traits)
    return [Tile(style, *each) for each in zip(*listed, strict=True)]


def shapes(tile: Tile, pitch: int) -> tuple[Shape, ...]:
    """Draw a tile in the square from the origin to (pitch, pitch)."""
    puyo = tile.style.is_puyo
    if tile.waiting:
        digits = str(tile.waiting)
        size = min(pitch * 0.6, pitch * 1.3 / len(digits))
        count = Text(pitch / 2, pitch / 2, size, digits, palette.WHITE)
        return _square(pitch, 0.02, 0.3, palette.DANGER), count
    if not tile.cell:
        if tile.shadow:
            return _shadow(Tile(tile.style, tile.shadow), pitch)
        if tile.deadly:
            return _marks(_CROSS, pitch, 0.32, palette.DANGER)
        if tile.hidden:
            return ()
        return (_square(pitch, 0.45, 1, palette.EDGE) if puyo else _block(pitch, palette.EMPTY),)

    fill = palette.mix(tile.fill, palette.CARD, 0.35) if tile.hidden else tile.fill
    ink = palette.ink(tile.fill)
    drawn = _puyo(tile.joins, pitch, fill) if puyo else _square_tile(pitch, fill)
    if tile.vanishing:
        drawn.append(_square(pitch, 0.14, 1 if puyo else 0.1, palette.WHITE))

    garbage = tile.cell == tile.style.garbage
    if puyo or garbage:
        drawn += _marks(_CROSS if garbage else _symbol(tile), pitch, 0.16, ink)
    else:
        label = tile.label(room=min(6, pitch // 10))
        size = min(10 + pitch * 0.25, pitch * 0.6, pitch * 1.1 / len(label))
        drawn.append(Text(pitch / 2, pitch / 2, size, label, ink))
    return tuple(drawn)


def _symbol(tile: Tile) -> tuple[Path, ...]:
    return _SYMBOLS[(tile.cell - 1) % len(_SYMBOLS)]


def _marks(paths: tuple[Path, ...], pitch: int, size: float, ink: Colour) -> tuple[Shape, ...]:
    middle = pitch / 2
    pen = pitch * 0.075
    return tuple(Stroke(place(path, middle, middle, pitch * size), pen, ink) for path in paths)


def _shadow(tile: Tile, pitch: int) -> tuple[Shape, ...]:
    faint = _square(pitch, 0.14, 1, palette.mix(palette.WELL, tile.fill, 0.25))
    return faint, *_marks(_symbol(tile), pitch, 0.14, tile.fill)


def _square(pitch: int, margin: float, radius: float, colour: Colour) -> Box:
    side = pitch * (1 - 2 * margin)
    return Box(pitch * margin, pitch * margin, side, side, min(pitch * radius, side / 2), colour)


def _block(pitch: int, colour: Colour) -> Box:
    return _square(pitch, max(1, round(pitch * 0.045)) / pitch, 0.14, colour)


def _square_tile(pitch: int, fill: Colour) -> list[Shape]:
    """A square tile with a darker lip along the bottom."""
    lip = _block(pitch, palette.mix(fill, palette.WELL, 0.3))
    return [lip, lip._replace(height=lip.height - max(1, pitch // 20), colour=fill)]


def _puyo(joins: int, pitch: int, fill: Colour) -> list[Shape]:
    """A ball, with half a neck towards each neighbour that it joins."""
    drawn: list[Shape] = [_square(pitch, 0.05, 1, fill)]
    for side, (across, down) in enumerate(_SIDES):
        if joins >> side & 1:
            x, y = pitch * (1 + across) / 4, pitch * (1 + down) / 4
            drawn.append(Box(x, y, pitch / 2, pitch / 2, 0, fill))
    gloss = place(arc(0, 0, 1, 1, 205, 245), pitch / 2, pitch / 2, pitch * 0.34)
    return [*drawn, Stroke(gloss, pitch * 0.06, palette.mix(fill, palette.WHITE, 0.6))]
