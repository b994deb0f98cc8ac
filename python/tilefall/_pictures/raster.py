"""Pictures as pixels, with NumPy alone.

A shape covers a pixel by how far the pixel's centre is inside it, which smooths the edges. Each
kind of tile is painted once and then copied.
"""

from collections.abc import Iterable
from functools import lru_cache
from math import ceil
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import font, palette
from .layout import MARGIN, Layout, contents, grid, layout
from .panel import Panel
from .shapes import Box, Colour, Number, Shape, Stroke
from .tiles import Tile, shapes


def picture(panels: tuple[Panel, ...]) -> NDArray[np.uint8]:
    """Paint boards in a grid, at a size that does not depend on whether there are pairs."""
    width, height, across = grid(panels, roomy=True)
    wide, high = width + MARGIN, height + MARGIN
    line = np.full((MARGIN + across * wide, 3), palette.CARD, np.uint8)
    image = np.tile(line, (MARGIN + ceil(len(panels) / across) * high, 1, 1))
    for number, panel in enumerate(panels):
        plan = layout([panel], batch=len(panels) > 1)
        top = MARGIN + number // across * high
        left = MARGIN + number % across * wide + (width - plan.width) // 2
        image[top : top + plan.height, left : left + plan.width] = board(panel, plan)
    return image


def board(panel: Panel, plan: Layout) -> NDArray[np.uint8]:
    image, pitch = _backdrop(plan).copy(), plan.pitch
    for (x, y), tile in zip(plan.slots, contents(panel, plan), strict=True):
        behind = tuple(image[y + pitch // 2, x + pitch // 2].tolist())
        image[y : y + pitch, x : x + pitch] = _sprite(tile, pitch, behind)
    return image


@lru_cache(maxsize=4)
def _backdrop(plan: Layout) -> NDArray[np.uint8]:
    return paint(plan.wells, plan.width, plan.height, palette.CARD)


@lru_cache(maxsize=1024)
def _sprite(tile: Tile, pitch: int, behind: Colour) -> NDArray[np.uint8]:
    return paint(shapes(tile, pitch), pitch, pitch, behind)


def paint(drawn: Iterable[Shape], width: int, height: int, behind: Colour) -> NDArray[np.uint8]:
    image = np.full((height, width, 3), behind, np.float32)
    # Points are complex numbers, x + iy, so that `abs` is a distance.
    pixels = np.arange(0.5, width) + 1j * np.arange(0.5, height)[:, None]
    for shape in drawn:
        for part in font.strokes(shape) if isinstance(shape, Number) else [shape]:
            cover = np.clip(0.5 - _outside(part, pixels), 0, 1)[..., None]
            image += cover * (np.array(part.colour, np.float32) - image)
    return image.round().astype(np.uint8)


def _outside(shape: Box | Stroke, pixels: NDArray[Any]) -> Any:
    """Measure how far each pixel is outside a shape: negative inside it."""
    if isinstance(shape, Box):
        x = abs(pixels.real - shape.x - shape.width / 2) - shape.width / 2 + shape.radius
        y = abs(pixels.imag - shape.y - shape.height / 2) - shape.height / 2 + shape.radius
        return np.hypot(x.clip(0), y.clip(0)) + np.maximum(x, y).clip(max=0) - shape.radius
    points = np.array([complex(*point) for point in shape.path])
    steps, offsets = np.diff(points), pixels[..., None] - points[:-1]
    along = (offsets * steps.conj()).real / (abs(steps) ** 2 + 1e-9)
    return abs(offsets - along.clip(0, 1) * steps).min(axis=-1) - shape.width / 2
