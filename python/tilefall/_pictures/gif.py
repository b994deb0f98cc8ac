"""Frames as an animated GIF. This is the one module that needs Pillow."""

from io import BytesIO
from textwrap import wrap

import numpy as np

from . import palette, raster
from .layout import MARGIN, layout
from .panel import Panel

_MIN_WIDTH, _LINE, _LETTER, _BAR = 240, 20, 8, 3
_LAST_PAUSE = 1500


def encode(frames: dict[int, Panel], fps: float) -> bytes:
    """Write numbered frames, each above its caption and a progress bar."""
    try:
        from PIL import Image, ImageDraw, ImageFont
    except ImportError as error:
        raise ImportError("saving a GIF needs Pillow: pip install 'tilefall[gif]'") from error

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

    def paint(number: int) -> Image.Image:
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


def _varied(frames: dict[int, Panel]) -> list[int]:
    """Pick frames that between them show every colour."""
    first: dict[tuple[int, bool], int] = {}
    for number, frame in frames.items():
        for cell in {*frame.cells.tobytes(), *frame.pairs.tobytes()}:
            first.setdefault((cell, bool(frame.vanishing.any())), number)
    return sorted(set(first.values()))
