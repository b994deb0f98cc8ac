"""Where the boards, shapes and words of a whole picture go. SVG and PNG share this."""

from collections.abc import Sequence
from textwrap import wrap
from typing import NamedTuple

from . import palette
from .layout import MARGIN, Layout, grid, layout
from .panel import Panel
from .shapes import Colour, Shape

LINE, LETTER = 18, 7
"""The height of a line of words, and a generous width for its average letter."""


class Words(NamedTuple):
    """One line of text, by the middle of its top edge."""

    x: float
    y: float
    text: str
    colour: Colour


class Sheet(NamedTuple):
    """A card and what is on it."""

    width: int
    height: int
    words: Sequence[Words]
    boards: Sequence[tuple[int, int, Panel, Layout]] = ()
    shapes: Sequence[Shape] = ()


def arrange(panels: Sequence[Panel], title: str, *, batch: bool) -> Sheet:
    """Put boards in a grid, each above its caption, all under a title. A batch has small tiles."""
    width, tall, across = 240, 0, 1
    plans = [layout([panel], batch=batch) for panel in panels]
    if panels:
        room, tall = max(plan.width for plan in plans), max(plan.height for plan in plans)
        room = max(room, 150 if any(panel.caption for panel in panels) else 0)
        *_, across = grid(panels)
        width = max(MARGIN + across * (room + MARGIN), width if title else 0)
    room = (width - MARGIN) // across - MARGIN
    words, height = prose(title, width / 2, MARGIN, width - 2 * MARGIN, palette.MUTED)
    boards, top = [], MARGIN + height

    for start in range(0, len(panels), across):
        tallest = 0
        for column, panel in enumerate(panels[start : start + across]):
            middle, plan = MARGIN + column * (room + MARGIN) + room // 2, plans[start + column]
            boards.append((middle - plan.width // 2, top + tall - plan.height, panel, plan))
            caption, height = prose(panel.caption, middle, top + tall + 6, room, palette.WHITE)
            words += caption
            tallest = max(tallest, height)
        top += tall + tallest + MARGIN
    return Sheet(width, top, words, boards)


def prose(text: str, middle: float, top: int, width: int, ink: Colour) -> tuple[list[Words], int]:
    """Wrap and centre text, and give the height that it takes."""
    lines = wrap(text, width // LETTER)
    words = [Words(middle, top + LINE * number, line, ink) for number, line in enumerate(lines)]
    return words, LINE * len(lines) + 6 if lines else 0
