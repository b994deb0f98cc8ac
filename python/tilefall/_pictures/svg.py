"""Pictures as SVG, with no ids, styles or links for another picture on the page to clash with."""

from collections.abc import Iterable
from functools import lru_cache
from html import escape
from urllib.parse import quote

from . import palette
from .layout import Card, Layout, contents, names
from .panel import Panel
from .shapes import Box, Shape, Stroke
from .tiles import Tile, shapes

_FONT = "system-ui,Helvetica,Arial,sans-serif"


def picture(card: Card) -> str:
    """Draw a whole picture."""
    edge = Box(0, 0, card.width, card.height, 14, palette.EDGE)
    inside = Box(1, 1, card.width - 2, card.height - 2, 13, palette.CARD)
    parts = [(line.y, _element(line)) for line in card.lines]
    parts += [(y, at(x, y, board(plan, groups(panel, plan)))) for x, y, panel, plan in card.boards]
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


def groups(panel: Panel, plan: Layout) -> list[str]:
    """Draw all that may change from frame to frame: the tile in each slot, and then any names."""
    drawn = [tile(each, plan.pitch) for each in contents(panel, plan)]
    return drawn if panel.rival is None else [*drawn, markup(names(panel, plan))]


def board(plan: Layout, drawn: Iterable[str]) -> str:
    """Draw the wells, and put each of `groups` in its place."""
    placed = zip([*plan.slots, (0, 0)], drawn, strict=False)
    return markup(plan.wells) + "".join(at(x, y, group) for (x, y), group in placed)


@lru_cache(maxsize=2048)
def tile(tile: Tile, pitch: int) -> str:
    return markup(shapes(tile, pitch))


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
    colour = f"#{bytes(shape.colour).hex()}"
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
    weight = "" if shape.bold else ' font-weight="400"'
    return (
        f'<text x="{shape.x:g}" y="{shape.baseline:.1f}" font-size="{shape.size:.1f}"{weight} '
        f'fill="{colour}">{escape(shape.text)}</text>'
    )


def at(x: int, y: int, body: str) -> str:
    return f'<g transform="translate({x} {y})">{body}</g>'
