"""HTML: a page of its own, and a player that needs no network and no kernel."""

import json
from importlib.resources import files
from string import Template

from . import palette, svg
from .layout import Layout, arrange, layout
from .panel import Panel

_PLAYER_FORMAT = 3
"""A script starts only the replays of its own format, so two releases can share a page."""


def page(body: str) -> str:
    """Put a fragment of HTML in a page of its own."""
    return (
        '<!doctype html>\n<html lang="en">\n<meta charset="utf-8">\n'
        '<meta name="viewport" content="width=device-width, initial-scale=1">\n'
        '<meta name="color-scheme" content="light dark">\n'
        '<link rel="icon" href="data:,">\n<title>tilefall</title>\n'
        '<body style="display:grid;grid-template-columns:minmax(0,auto);justify-content:center;'
        'font-family:system-ui">\n'
        f"{body}</body>\n</html>\n"
    )


def asset(name: str) -> str:
    return files("tilefall._pictures").joinpath(name).read_text("utf-8")


def look(plan: Layout) -> str:
    """Set the variables that `card.css` uses."""
    colours = f"--card:rgb{palette.CARD};--edge:rgb{palette.EDGE};--muted:rgb{palette.MUTED}"
    return f"--width:{plan.width}px;--height:{plan.height}px;{colours}"


def player(frames: dict[int, Panel], fps: float) -> str:
    """Write numbered frames as an element to put in a page.

    It holds each kind of tile once, as SVG, and a frame is the number of the tile in each slot.
    Until its script runs, it is an image of the first frame, which an untrusted notebook keeps.
    """
    plan = layout(frames.values())
    codes: dict[str, int] = {}
    coded_frames = []
    for number, frame in frames.items():
        coded = [codes.setdefault(group, len(codes)) for group in svg.groups(frame, plan)]
        coded_frames.append((number, frame.caption, coded))
    controls = Template(asset("player.html")).substitute(
        look=look(plan),
        style=asset("card.css") + asset("player.css"),
        stage=svg.document(plan.width, plan.height, svg.board(plan, [""] * len(coded))),
        last=len(frames) - 1,
    )
    parts = {"player": controls, "fps": fps, "tiles": list(codes), "frames": coded_frames}
    # With no "<" in the data, no caption can end its element.
    data = json.dumps(parts, separators=(",", ":")).replace("<", r"\u003c")
    still = arrange([frames[1]], f"frame 1 of {max(frames):,}", batch=False)
    return (
        '<div class="tilefall-replay tex2jax_ignore mathjax_ignore" '
        f'data-format="{_PLAYER_FORMAT}">{svg.image(still, frames[1].caption)}\n'
        f'<script type="application/json">{data}</script>\n'
        f"<script>({asset('player.js')})({_PLAYER_FORMAT})</script></div>\n"
    )
