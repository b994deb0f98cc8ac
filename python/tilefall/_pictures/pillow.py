"""Pictures and frames as image files. This is the one module that needs Pillow."""

from io import BytesIO
from textwrap import wrap
from typing import Any

import numpy as np

from . import palette, raster
from .layout import MARGIN, contents, layout
from .panel import Panel
from .sheet import Sheet
from .tiles import Tile

_MIN_WIDTH, _LINE, _LETTER, _BAR = 240, 20, 8, 3
_LAST_PAUSE = 1500


def still(sheet: Sheet, suffix: str) -> bytes:
    """Write a picture as a `.png` or a `.gif`."""
    pil, file = _pillow(), BytesIO()
    image = pil.Image.fromarray(raster.paint(sheet.shapes, sheet.width, sheet.height, palette.CARD))
    for x, y, panel, plan in sheet.boards:
        image.paste(pil.Image.fromarray(raster.board(panel, plan)), (x, y))
    pen, font = pil.ImageDraw.Draw(image), pil.ImageFont.load_default(13)
    for middle, top, text, ink in sheet.words:
        pen.text((middle, top), text, ink, font, anchor="ma")
    image.save(file, suffix.removeprefix("."))
    return file.getvalue()


def film(frames: dict[int, Panel], fps: float) -> bytes:
    """Write numbered frames as a GIF, each above its caption and a progress bar."""
    pil = _pillow()
    Image, ImageDraw, ImageFont = pil.Image, pil.ImageDraw, pil.ImageFont
    last, font = max(frames), ImageFont.load_default(14)
    plan = layout(frames.values())
    width, high = max(plan.width + 2 * MARGIN, _MIN_WIDTH), plan.height + 2 * MARGIN
    captions = {
        number: wrap(frame.caption, (width - 2 * MARGIN) // _LETTER)
        + [f"frame {number:,} of {last:,}"] * (len(frames) < last)
        for number, frame in frames.items()
    }
    lines = max(map(len, captions.values()))
    height = high + (lines * _LINE + MARGIN if lines else 0) + _BAR

    def paint(number: int) -> Any:
        image = Image.new("RGB", (width, height), palette.CARD)
        board = Image.fromarray(raster.board(frames[number], plan))
        image.paste(board, ((width - plan.width) // 2, MARGIN))
        pen = ImageDraw.Draw(image)
        for row, line in enumerate(captions[number]):
            left = (width - pen.textlength(line, font)) // 2
            pen.text((left, high + row * _LINE), line, palette.WHITE, font)
        pen.rectangle((0, height - _BAR, width * number // last, height), palette.MUTED)
        return image

    # One palette for all frames stops flicker, and lets each frame store only what changed.
    sample = np.concatenate([np.asarray(paint(number))[::2] for number in _varied(frames)])
    shared = Image.fromarray(sample).quantize(255, Image.Quantize.MAXCOVERAGE)
    images = (paint(number).quantize(palette=shared, dither=Image.Dither.NONE) for number in frames)
    durations = [1000 / fps] * (len(frames) - 1) + [max(1000 / fps, _LAST_PAUSE)]
    file = BytesIO()
    next(images).save(file, "GIF", save_all=True, append_images=images, duration=durations, loop=0)
    return file.getvalue()


def _pillow() -> Any:
    try:
        import PIL.Image
        import PIL.ImageDraw
        import PIL.ImageFont
    except ImportError as error:
        raise ImportError("a GIF or PNG needs Pillow: pip install 'tilefall[gif]'") from error
    return PIL


def _varied(frames: dict[int, Panel]) -> list[int]:
    """Pick frames that between them show every colour."""
    plan = layout(frames.values())
    first_with: dict[Tile, int] = {}
    for number, frame in frames.items():
        for tile in set(contents(frame, plan)):
            first_with.setdefault(tile._replace(joins=0, waiting=min(tile.waiting, 1)), number)
    return sorted(set(first_with.values()))
