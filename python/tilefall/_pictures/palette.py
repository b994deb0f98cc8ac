"""Colours. A picture brings its own dark card, so it reads the same on a light or a dark page."""

from colorsys import hls_to_rgb

Colour = tuple[int, int, int]


def _colours(codes: str) -> list[Colour]:
    return [(red, green, blue) for red, green, blue in map(bytes.fromhex, codes.split())]


CARD = (34, 39, 54)
EDGE = (59, 67, 88)
WELL = (22, 26, 37)
EMPTY = (45, 52, 71)
WHITE = (255, 255, 255)
MUTED = (169, 178, 199)
GARBAGE = (154, 163, 181)
DANGER = (194, 65, 75)

# Puyo's red, green, blue, yellow and purple come first.
_COLOURS = _colours("f2555f 3fcf86 4a9df8 fbcf45 b47cf7 ff9548 45d9e0 fb9ac9 c3e35b")

# From 2 to 131072: sand to red, gold at 128 to 512, then green at 2048 and on through the blues.
_POWERS = _colours(
    "f1ebdf f0dcb0 f9b872 fb955a f4624a e84068 fbe27a f9cf4a f0b429"
    " a9db5c 3fcf86 2cc5c0 4aaef8 6f8cfa a283f7 d478ee f96fb6"
)


def colour(number: int) -> Colour:
    """Colour a falling tile. Past the chosen few, hues step by the golden angle."""
    if number <= len(_COLOURS):
        return _COLOURS[number - 1]
    red, green, blue = hls_to_rgb(number * 0.382 % 1, 0.62 + number % 3 * 0.07, 0.7)
    return round(255 * red), round(255 * green), round(255 * blue)


def power(exponent: int) -> Colour:
    """Colour a 2048 tile. Past 131072, the cool colours repeat."""
    return _POWERS[exponent - 1 if exponent <= 10 else 10 + (exponent - 11) % 7]


def mix(base: Colour, other: Colour, share: float) -> Colour:
    red, green, blue = (round(a + (b - a) * share) for a, b in zip(base, other, strict=True))
    return red, green, blue


def ink(fill: Colour) -> Colour:
    """Darken a tile's colour enough to write on it."""
    return mix(fill, (10, 10, 20), 0.84)
