"""Pictures as SVG, with no ids, styles or links for another picture on the page to clash with."""

from collections.abc import Iterable
from html import escape
from urllib.parse import quote

from . import palette
from .layout import Card, Layout, Line, contents
from .palette import Colour
from .panel import Panel
from .shapes import Box, Shape, Stroke
from .tiles import shapes

_FONT = "system-ui,Helvetica,Arial,sans-serif"


def picture(card: Card) -> str:
    """Draw a whole picture."""
    edge = Box(0, 0, card.width, card.height, 14, palette.EDGE)
    inside = Box(1, 1, card.width - 2, card.height - 2, 13, palette.CARD)
    parts = [(line.y, _text(line)) for line in card.lines]
    parts += [(y, at(x, y, board(panel, plan))) for x, y, panel, plan in card.boards]
    body = "".join(part for _, part in sorted(parts, key=lambda part: part[0]))  # in reading order
    return document(card.width, card.height, markup([edge, inside, *card.shapes]) + body)


def image(card: Card, description: str) -> str:
    """Draw a picture as an HTML image, which even an untrusted notebook shows, and scales."""
    source = quote(picture(card).replace('"', "'"), safe=" ',:=")
    return (
        f'<img src="data:image/svg+xml,{source}" alt="{escape(description)}" '
        'style="display:inline-block;max-width:100%;margin:0 6px 6px 0;vertical-align:top">'
    )


def block(html: str) -> str:
    """Keep a notebook from taking dollar signs in a user's words for mathematics."""
    return f'<div class="tex2jax_ignore mathjax_ignore">{html}</div>'


def board(panel: Panel, plan: Layout) -> str:
    """Draw the wells, then one group for each slot."""
    drawn = (markup(shapes(tile, plan.pitch)) for tile in contents(panel, plan))
    slots = (at(x, y, tile) for (x, y), tile in zip(plan.slots, drawn, strict=True))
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
        f'<text x="{shape.x:g}" y="{shape.baseline:.1f}" '
        f'font-size="{shape.size:.1f}" fill="{colour}">{shape.digits}</text>'
    )


def _text(line: Line) -> str:
    return (
        f'<text x="{line.x:g}" y="{line.y + 13:g}" font-size="13" font-weight="400" '
        f'fill="{_hex(line.colour)}">{escape(line.text)}</text>'
    )


def at(x: int, y: int, body: str) -> str:
    return f'<g transform="translate({x} {y})">{body}</g>'


def _hex(colour: Colour) -> str:
    return f"#{bytes(colour).hex()}"
