"""Boards to look at: as text, as SVG, as pixels and as replays.

| Step | Modules |
|---|---|
| What to draw | `display.show` takes anything, and `results` and `charts` draw results. |
| What is read | `cells` cuts an array to size, and checks it. |
| What is kept | A `picture` holds a `panel` for each board, and a `film` one for each frame. |
| How it looks | `tiles` gives each cell its `shapes` and `palette`, and `layout` places them. |
| The output | `terminal`, `svg`, `page` and `raster`. |

The films are a `cascade` and a `replay`.
"""

from tilefall._support.formats import publish

from .cascade import Trace, trace
from .display import show
from .picture import Picture, draw
from .replay import Replay

__all__ = ["Picture", "Replay", "Trace", "draw", "show", "trace"]


publish("tilefall", Replay, Trace, show, trace)
