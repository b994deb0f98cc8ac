"""The three shapes that every picture is made of. Lengths are in pixels, and y points down."""

from math import cos, radians, sin
from typing import NamedTuple

from .palette import Colour

Path = tuple[tuple[float, float], ...]


class Box(NamedTuple):
    """A filled rectangle with round corners."""

    x: float
    y: float
    width: float
    height: float
    radius: float
    colour: Colour


class Stroke(NamedTuple):
    """A line through points, drawn with a round pen."""

    path: Path
    width: float
    colour: Colour


class Text(NamedTuple):
    """One line of text, centred on a point."""

    x: float
    y: float
    size: float
    text: str
    colour: Colour
    bold: bool = True

    @property
    def baseline(self) -> float:
        return self.y + self.size * 0.34


Shape = Box | Stroke | Text


def arc(x: float, y: float, wide: float, high: float, start: int = 0, end: int = 360) -> Path:
    """Follow an ellipse with the given centre and radii, in degrees clockwise from the right."""
    angles = (radians(start + (end - start) * step / 20) for step in range(21))
    return tuple((x + wide * cos(angle), y + high * sin(angle)) for angle in angles)


def place(path: Path, x: float, y: float, scale: float) -> Path:
    """Scale a path, and move its origin to a point."""
    return tuple((x + scale * across, y + scale * down) for across, down in path)
