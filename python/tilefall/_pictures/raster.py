"""Pictures as pixels. This is the one module that uses Pillow, and it is imported when needed."""

from collections.abc import Sequence
from functools import lru_cache
from io import BytesIO

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageDraw, ImageFont

from . import palette
from .layout import MARGIN, Card, Layout, contents, layout, names, paragraph
from .palette import Colour
from .panel import Panel
from .shapes import Box, Shape, Stroke, Text
from .tiles import Tile, shapes

# The size of a GIF's parts, in pixels.
_MIN_WIDTH = 240
_BAR_HEIGHT = 3
_LAST_FRAME_MILLISECONDS = 1500

_font = lru_cache(maxsize=64)(ImageFont.load_default)


def pixels(card: Card) -> NDArray[np.uint8]:
    """Paint all of a card but its text."""
    canvas = _paint(card.shapes, card.width, card.height)
    for left, top, panel, plan in card.boards:
        board = canvas[top : top + plan.height, left : left + plan.width]
        board[:] = _backdrop(plan)
        pitch = plan.pitch
        for (x, y), tile in zip(plan.slots, contents(panel, plan), strict=True):
            behind = tuple(board[y + pitch // 2, x + pitch // 2].tolist())
            board[y : y + pitch, x : x + pitch] = _sprite(tile, pitch, behind)
    return canvas


def still(card: Card, file_format: str) -> bytes:
    """Write a picture as a PNG or a GIF."""
    file = BytesIO()
    _image(card).save(file, file_format)
    return file.getvalue()


def _image(card: Card) -> Image.Image:
    image = Image.fromarray(pixels(card))
    pen = ImageDraw.Draw(image)
    for line in card.lines:
        _paint_shape(pen, line, 1)
    for left, top, panel, plan in card.boards:
        for name in names(panel, plan):
            _paint_shape(pen, name._replace(x=left + name.x, y=top + name.y), 1)
    return image


def animation(frames: dict[int, Panel], fps: float) -> bytes:
    """Write numbered frames as a GIF, each above its caption and a progress bar."""
    last = max(frames)
    plan = layout(frames.values())
    width = max(plan.width + 2 * MARGIN, _MIN_WIDTH)

    def card(number: int, frame: Panel) -> Card:
        place = f"frame {number:,} of {last:,}" if len(frames) < last else ""
        text = ", ".join(filter(None, (frame.caption, place)))
        lines, bottom = paragraph(text, width / 2, plan.height + 2 * MARGIN, width - 2 * MARGIN)
        return Card(width, bottom, lines, [((width - plan.width) // 2, MARGIN, frame, plan)])

    cards = {number: card(number, frame) for number, frame in frames.items()}
    bar_top = max(each.height for each in cards.values())

    def frame_image(number: int) -> Image.Image:
        image = _image(cards[number]._replace(height=bar_top + _BAR_HEIGHT))
        image.paste(palette.MUTED, (0, bar_top, width * number // last, image.height))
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


@lru_cache(maxsize=4)
def _backdrop(plan: Layout) -> NDArray[np.uint8]:
    return _paint(plan.wells, plan.width, plan.height)


@lru_cache(maxsize=1024)
def _sprite(tile: Tile, pitch: int, behind: Colour) -> NDArray[np.uint8]:
    return _paint(shapes(tile, pitch), pitch, pitch, behind)


def _paint(
    drawn: Sequence[Shape], width: int, height: int, behind: Colour = palette.CARD
) -> NDArray[np.uint8]:
    """Paint shapes. Pillow does not smooth edges, so all but a huge backdrop is supersampled."""
    if not drawn:
        return np.tile(np.full((width, 3), behind, np.uint8), (height, 1, 1))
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
        case Text(x, _, size, text, colour, bold):
            place = x * scale, shape.baseline * scale
            font = _font(round(size * scale))
            boldness = int(size * scale / 36) if bold else 0
            pen.text(place, text, colour, font, anchor="ms", stroke_width=boldness)
