"""Boards to look at: as text, as SVG, as pixels and as replays.

`draw` cuts boards into panels. `layout` places a panel's tiles and `tiles` gives each its shapes,
which `svg` and `raster` render. A `sheet` sets panels or `charts` on a card, with their words.
A trace or a replay is a list of panels, for `player` and `pillow`. Nothing here calls the engine.
"""

from .cascade import Trace
from .display import show
from .picture import Picture, draw
from .replay import Replay

__all__ = ["Picture", "Replay", "Trace", "draw", "show"]
