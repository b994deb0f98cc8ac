"""Frames as HTML that plays with no network and no kernel.

The page holds each kind of tile once, as SVG, and a frame is the number of the tile in each slot.
Until its script runs, a replay is an image of the first frame, which an untrusted notebook keeps.
"""

import json
from string import Template

from . import svg
from .layout import contents, layout
from .page import COLOURS, asset
from .panel import Panel
from .sheet import arrange
from .tiles import Tile, shapes

FORMAT = 2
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
    slots = "".join(svg.at(x, y, "") for x, y in plan.slots)
    stage = svg.document(plan.width, plan.height, svg.markup(plan.wells) + slots)
    player = Template(asset("player.html")).substitute(
        look=f"--width:{plan.width}px;{COLOURS}",
        style=asset("card.css") + asset("player.css"),
        stage=stage,
        last=len(frames) - 1,
    )
    parts = {"player": player, "fps": fps, "tiles": drawn, "frames": coded}
    # With no "<" in the data, no caption can end its element.
    data = json.dumps(parts, separators=(",", ":")).replace("<", r"\u003c")
    note = f"frame 1 of {max(frames):,}"
    return (
        f'<div class="tilefall-replay tex2jax_ignore mathjax_ignore" data-format="{FORMAT}">'
        f"{svg.image(arrange([first], note, batch=False), first.caption)}\n"
        f'<script type="application/json">{data}</script>\n'
        f"<script>({asset('player.js')})({FORMAT})</script></div>\n"
    )
