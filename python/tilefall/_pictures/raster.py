"""Pictures as pixels. This is the one module that uses Pillow, and it is imported when needed."""

from collections.abc import Iterable, Sequence
from functools import lru_cache
from io import BytesIO
from math import ceil
from textwrap import wrap

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageDraw, ImageFont

from . import palette
from .layout import MARGIN, Card, Layout, contents, grid, layout
from .palette import Colour
from .panel import Panel
from .shapes import Box, Number, Shape, Stroke
from .tiles import Tile, shapes

# The size of a GIF's parts, in pixels.
_MIN_WIDTH = 240
_LINE_HEIGHT = 20
_LETTER_WIDTH = 8
_BAR_HEIGHT = 3
_LAST_FRAME_MILLISECONDS = 1500

_font = lru_cache(maxsize=64)(ImageFont.load_default)


def boards(panels: Sequence[Panel]) -> NDArray[np.uint8]:
    """Paint boards in a grid, at a size that does not depend on whether there are pairs."""
    width, height, across = grid(panels, all_previews=True)
    down = ceil(len(panels) / across)
    line = np.full((MARGIN + across * (width + MARGIN), 3), palette.CARD, np.uint8)
    pixels = np.tile(line, (MARGIN + down * (height + MARGIN), 1, 1))
    for number, panel in enumerate(panels):
        plan = layout([panel], batch=len(panels) > 1)
        row, column = divmod(number, across)
        top = MARGIN + row * (height + MARGIN)
        left = MARGIN + column * (width + MARGIN) + (width - plan.width) // 2
        pixels[top : top + plan.height, left : left + plan.width] = _board(panel, plan)
    return pixels


def still(card: Card, file_format: str) -> bytes:
    """Write a picture as a PNG or a GIF."""
    image = Image.fromarray(paint(card.shapes, card.width, card.height))
    for x, y, panel, plan in card.boards:
        image.paste(Image.fromarray(_board(panel, plan)), (x, y))
    pen = ImageDraw.Draw(image)
    for middle, top, text, colour in card.lines:
        pen.text((middle, top), text, colour, _font(13), anchor="ma")
    file = BytesIO()
    image.save(file, file_format)
    return file.getvalue()


def animation(frames: dict[int, Panel], fps: float) -> bytes:
    """Write numbered frames as a GIF, each above its caption and a progress bar."""
    last = max(frames)
    plan = layout(frames.values())
    width = max(plan.width + 2 * MARGIN, _MIN_WIDTH)
    captions = {}
    for number, frame in frames.items():
        captions[number] = wrap(frame.caption, (width - 2 * MARGIN) // _LETTER_WIDTH)
        if len(frames) < last:
            captions[number].append(f"frame {number:,} of {last:,}")
    lines = max(map(len, captions.values()))
    caption_top = plan.height + 2 * MARGIN
    bar_top = caption_top + lines * _LINE_HEIGHT + MARGIN if lines else caption_top

    def frame_image(number: int) -> Image.Image:
        image = Image.new("RGB", (width, bar_top + _BAR_HEIGHT), palette.CARD)
        board = Image.fromarray(_board(frames[number], plan))
        image.paste(board, ((width - plan.width) // 2, MARGIN))
        pen = ImageDraw.Draw(image)
        for row, line in enumerate(captions[number]):
            top = caption_top + row * _LINE_HEIGHT
            pen.text((width // 2, top), line, palette.WHITE, _font(14), anchor="ma")
        pen.rectangle((0, bar_top, width * number // last, image.height), palette.MUTED)
        return image

    # One palette for all frames stops flicker, and lets each frame store only what changed.
    sample = np.concatenate([np.asarray(frame_image(n))[::2] for n in _varied(frames, plan)])
    shared = Image.fromarray(sample).quantize(255, Image.Quantize.MAXCOVERAGE)
    images = (frame_image(n).quantize(palette=shared, dither=Image.Dither.NONE) for n in frames)
    durations = [1000 / fps] * len(frames)
    durations[-1] = max(durations[-1], _LAST_FRAME_MILLISECONDS)
    file = BytesIO()
    next(images).save(file, "GIF", save_all=True, append_images=images, duration=durations, loop=0)
    return file.getvalue()


def _varied(frames: dict[int, Panel], plan: Layout) -> list[int]:
    """Pick frames that between them show every colour."""
    first_with: dict[Tile, int] = {}
    for number, frame in frames.items():
        for tile in set(contents(frame, plan)):
            first_with.setdefault(tile._replace(joins=0, waiting=min(tile.waiting, 1)), number)
    return sorted(set(first_with.values()))


def _board(panel: Panel, plan: Layout) -> NDArray[np.uint8]:
    """Copy tiles onto the backdrop. Each kind of tile is painted only once."""
    pixels = _backdrop(plan).copy()
    pitch = plan.pitch
    for (x, y), tile in zip(plan.slots, contents(panel, plan), strict=True):
        behind = tuple(pixels[y + pitch // 2, x + pitch // 2].tolist())
        pixels[y : y + pitch, x : x + pitch] = _sprite(tile, pitch, behind)
    return pixels


@lru_cache(maxsize=4)
def _backdrop(plan: Layout) -> NDArray[np.uint8]:
    return paint(plan.wells, plan.width, plan.height)


@lru_cache(maxsize=1024)
def _sprite(tile: Tile, pitch: int, behind: Colour) -> NDArray[np.uint8]:
    return paint(shapes(tile, pitch), pitch, pitch, behind)


def paint(
    drawn: Iterable[Shape], width: int, height: int, behind: Colour = palette.CARD
) -> NDArray[np.uint8]:
    """Paint shapes. Pillow does not smooth edges, so all but a huge backdrop is supersampled."""
    scale = 4 if width * height < 500_000 else 1
    image = Image.new("RGB", (width * scale, height * scale), behind)
    pen = ImageDraw.Draw(image)
    for shape in drawn:
        _paint_shape(pen, shape, scale)
    return np.array(image.reduce(scale))


def _paint_shape(pen: ImageDraw.ImageDraw, shape: Shape, scale: int) -> None:
    match shape:
        case Box(x, y, width, height, radius, colour):
            # Pillow's rectangles include their last row and column.
            left, top = round(x * scale), round(y * scale)
            right, bottom = round((x + width) * scale) - 1, round((y + height) * scale) - 1
            if left <= right and top <= bottom:
                pen.rounded_rectangle((left, top, right, bottom), round(radius * scale), colour)
        case Stroke(path, width, colour):
            points = [(x * scale, y * scale) for x, y in path]
            pen.line(points, colour, round(width * scale))
            reach = (width * scale - 1) / 2
            for x, y in points:
                pen.ellipse((x - reach, y - reach, x + reach, y + reach), colour)
        case Number(x, _, size, digits, colour):
            place = x * scale, shape.baseline * scale
            font = _font(round(size * scale))
            boldness = int(size * scale / 36)
            pen.text(place, digits, colour, font, anchor="ms", stroke_width=boldness)
