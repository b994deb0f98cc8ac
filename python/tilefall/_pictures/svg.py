"""Pictures as SVG, with no ids, styles or links for another picture on the page to clash with."""

from collections.abc import Iterable
from html import escape
from textwrap import wrap
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import palette
from .layout import MARGIN, Layout, contents, grid
from .panel import Panel
from .shapes import Box, Colour, Shape, Stroke
from .tiles import shapes

_FONT = "system-ui,Helvetica,Arial,sans-serif"
_LINE, _LETTER = 18, 7
"""The height of a caption's line, and a generous width for its average letter."""


def picture(panels: tuple[Panel, ...], title: str) -> str:
    """Draw boards in a grid on one card, each above its caption, all under a title."""
    width, top, body = 240, MARGIN, ""
    if panels:
        plan, across = grid(panels)
        room = max(plan.width, 150 if any(panel.caption for panel in panels) else 0)
        width = max(MARGIN + across * (room + MARGIN), width if title else 0)
        room = (width - MARGIN) // across - MARGIN
    heading, height = _prose(title, width / 2, top, width - 2 * MARGIN, palette.MUTED)
    top += height

    for start in range(0, len(panels), across) if panels else ():
        tallest = 0
        for column, panel in enumerate(panels[start : start + across]):
            middle, bottom = MARGIN + column * (room + MARGIN) + room // 2, top + plan.height
            caption, height = _prose(panel.caption, middle, bottom + 6, room, palette.WHITE)
            body += _at(middle - plan.width // 2, top, board(panel, plan)) + caption
            tallest = max(tallest, height)
        top += plan.height + tallest + MARGIN

    return _card(width, top, heading + body)


def histogram(numbers: NDArray[Any], title: str) -> str:
    """Draw how some numbers are spread, from the least to the greatest, under a title."""
    width, tall, bars = 380, 90, 36
    heading, height = _prose(title, width / 2, MARGIN, width - 2 * MARGIN, palette.WHITE)
    floor, pitch = MARGIN + height + tall, (width - 2 * MARGIN) // bars
    low, high = int(numbers.min()), int(numbers.max())
    counts, _ = np.histogram(numbers.ravel() - low, bars, (0, max(high - low, 1)))
    drawn = [
        Box(MARGIN + pitch * place, floor - size, pitch - 2, size, 2, palette.colour(3))
        for place, size in enumerate(np.ceil(tall * counts / counts.max()).tolist())
    ]
    scale, height = _prose(
        f"scores from {low:,} to {high:,}", width / 2, floor + 4, width, palette.MUTED
    )
    return _card(width, floor + height + MARGIN, heading + markup(drawn) + scale)


def _card(width: int, height: int, body: str) -> str:
    edge = Box(0, 0, width, height, 14, palette.EDGE)
    inside = Box(1, 1, width - 2, height - 2, 13, palette.CARD)
    return document(width, height, markup([edge, inside]) + body)


def board(panel: Panel, plan: Layout) -> str:
    """Draw the wells, then one group for each slot."""
    drawn = (markup(shapes(tile, plan.pitch)) for tile in contents(panel, plan))
    slots = (_at(x, y, tile) for (x, y), tile in zip(plan.slots, drawn, strict=True))
    return markup(plan.wells) + "".join(slots)


def document(width: int, height: int, body: str) -> str:
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" '
        f'viewBox="0 0 {width} {height}" style="max-width:100%;height:auto" '
        f'font-family="{_FONT}" font-weight="700" text-anchor="middle" '
        f'stroke-linecap="round" stroke-linejoin="round">{body}</svg>'
    )


def markup(drawn: Iterable[Shape]) -> str:
    return "".join(map(_element, drawn))


def _element(shape: Shape) -> str:
    colour = _hex(shape.colour)
    if isinstance(shape, Box):
        return (
            f'<rect x="{shape.x:g}" y="{shape.y:g}" width="{shape.width:g}" '
            f'height="{shape.height:g}" rx="{shape.radius:g}" fill="{colour}"/>'
        )
    if isinstance(shape, Stroke):
        points = " ".join(f"{x:.1f},{y:.1f}" for x, y in shape.path)
        return (
            f'<polyline points="{points}" fill="none" stroke="{colour}" '
            f'stroke-width="{shape.width:g}"/>'
        )
    return (
        f'<text x="{shape.x:g}" y="{shape.y + shape.size * 0.34:.1f}" '
        f'font-size="{shape.size:.1f}" fill="{colour}">{shape.digits}</text>'
    )


def _prose(text: str, middle: float, top: int, width: int, colour: Colour) -> tuple[str, int]:
    """Wrap and centre text, and give the height that it takes."""
    lines = wrap(text, width // _LETTER)
    elements = (
        f'<text x="{middle:g}" y="{top + _LINE * number + 13}" font-size="13" font-weight="400" '
        f'fill="{_hex(colour)}">{escape(line)}</text>'
        for number, line in enumerate(lines)
    )
    return "".join(elements), _LINE * len(lines) + 6 if lines else 0


def _at(x: int, y: int, body: str) -> str:
    return f'<g transform="translate({x} {y})">{body}</g>'


def _hex(colour: Colour) -> str:
    return f"#{bytes(colour).hex()}"
