"""The games in a terminal: `loop` passes `keys` to a `game`, and its frames to the `screen`."""

from .loop import run
from .puyo import Puyo
from .twenty48 import Twenty48

__all__ = ["Puyo", "Twenty48", "run"]
