"""Frames as HTML that plays with no network and no kernel.

The page holds each kind of tile once, as SVG, and a frame is the number of the tile in each slot.
The first frame is also there in full, for viewers that run no scripts.
"""

import json
from html import escape
from importlib.resources import files
from string import Template

from . import palette, svg
from .layout import contents, layout
from .panel import Panel
from .tiles import Tile, shapes

FORMAT = 1
"""A script starts only the replays of its own format, so two releases can share a page."""


def fragment(frames: dict[int, Panel], fps: float) -> str:
    """Write numbered frames as an element to put in a page."""
    first, plan = frames[1], layout(frames.values())
    codes: dict[Tile, int] = {}
    coded = [
        (number, frame.caption, [codes.setdefault(t, len(codes)) for t in contents(frame, plan)])
        for number, frame in frames.items()
    ]
    drawn = [svg.markup(shapes(tile, plan.pitch)) for tile in codes]
    data = json.dumps({"fps": fps, "tiles": drawn, "frames": coded}, separators=(",", ":"))
    colours = {"card": palette.CARD, "edge": palette.EDGE, "muted": palette.MUTED}
    return Template(_asset("player.html")).substitute(
        format=FORMAT,
        width=plan.width,
        colours=";".join(f"--{name}:rgb{colour}" for name, colour in colours.items()),
        style=_asset("player.css"),
        board=svg.document(plan.width, plan.height, svg.board(first, plan)),
        caption=escape(first.caption),
        last=len(frames) - 1,
        # With no "<" in the data, no caption can end its element.
        data=data.replace("<", r"\u003c"),
        script=_asset("player.js"),
    )


def page(body: str) -> str:
    """Put a fragment in a page of its own."""
    return (
        '<!doctype html>\n<html lang="en">\n<meta charset="utf-8">\n'
        '<meta name="viewport" content="width=device-width, initial-scale=1">\n'
        '<meta name="color-scheme" content="light dark">\n'
        '<link rel="icon" href="data:,">\n<title>tilefall replay</title>\n'
        f'<body style="display:flex;justify-content:center">\n{body}</body>\n</html>\n'
    )


def _asset(name: str) -> str:
    return files("tilefall._pictures").joinpath(name).read_text("utf-8")
