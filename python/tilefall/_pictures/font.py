"""Digits as pen strokes, so that NumPy alone can write them smoothly at any size."""

from .shapes import Number, Path, Stroke, arc, place

_SIX = (arc(3, 6.9, 3, 3.1), ((0, 6.9), *arc(4.2, 6, 4.2, 6, 180, 280)))

# Each glyph fills a box 6 wide and 10 high.
_GLYPHS: dict[str, tuple[Path, ...]] = {
    "0": ((*arc(3, 3.4, 3, 3.4, 180, 360), *arc(3, 6.6, 3, 3.4, 0, 180), (0, 3.4)),),
    "1": (((1, 2), (3.8, 0), (3.8, 10)),),
    "2": ((*arc(3, 2.8, 2.8, 2.8, 195, 395), (0.2, 10), (6, 10)),),
    "3": ((*arc(2.9, 2.4, 2.7, 2.4, 205, 450), *arc(2.9, 7.4, 3, 2.6, 270, 515)),),
    "4": (((4.7, 10), (4.7, 0), (-0.2, 7.2), (6.3, 7.2)),),
    "5": (((5.4, 0), (1.1, 0), *arc(2.8, 6.8, 3.1, 3.2, 228, 508)),),
    "6": _SIX,
    "7": (((0, 0), (6, 0), (2, 10)),),
    "8": (arc(3, 2.3, 2.6, 2.3), arc(3, 7.3, 3, 2.7)),
    "9": tuple(place(path, 6, 10, -1) for path in _SIX),
    "^": (((0.8, 4), (3, 0), (5.2, 4)),),
}
_ADVANCE = 9.6


def strokes(number: Number) -> list[Stroke]:
    unit = number.size / 15
    left = number.x - unit * (_ADVANCE * (len(number.digits) - 1) + 6) / 2
    top = number.y - 5 * unit
    return [
        Stroke(place(path, left + unit * _ADVANCE * column, top, unit), 2 * unit, number.colour)
        for column, digit in enumerate(number.digits)
        for path in _GLYPHS[digit]
    ]
