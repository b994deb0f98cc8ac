"""A fast, exact engine for falling-tile and sliding-tile puzzles.

>>> import tilefall
>>> tilefall.settle([[1, 2], [1, 1]], k=3).board.tolist()
[[0, 0], [0, 2]]
>>> tilefall.move([[2, 2, 4, 0]], tilefall.LEFT).board.tolist()
[[4, 4, 0, 0]]
"""

import importlib
from types import ModuleType

from tilefall import _core, envs, players, puyo
from tilefall._evaluation import Evaluation, Match, evaluate
from tilefall._games.record import Record
from tilefall._games.twenty48.review import Review, review
from tilefall._games.twenty48.solution import Solution, solve
from tilefall._kernels import (
    DOWN,
    LEFT,
    RIGHT,
    UP,
    afterstates,
    backend,
    fall,
    groups,
    legal_moves,
    move,
    playouts,
    settle,
    spawn,
    spawn_outcomes,
    step,
    symmetries,
)
from tilefall._pictures import Replay, Trace, show, trace
from tilefall._play import Play, play
from tilefall._results import Groups, Moved, Outcomes, Playouts, Settled, Stepped, Symmetries
from tilefall._support.formats import publish
from tilefall._text import Puzzle, load, parse, read_puzzle

__version__ = _core.VERSION

__all__ = [
    "DOWN",
    "LEFT",
    "RIGHT",
    "UP",
    "Evaluation",
    "Groups",
    "Match",
    "Moved",
    "Outcomes",
    "Play",
    "Playouts",
    "Puzzle",
    "Record",
    "Replay",
    "Review",
    "Settled",
    "Solution",
    "Stepped",
    "Symmetries",
    "Trace",
    "afterstates",
    "backend",
    "envs",
    "evaluate",
    "fall",
    "groups",
    "legal_moves",
    "load",
    "move",
    "parse",
    "play",
    "players",
    "playouts",
    "puyo",
    "read_puzzle",
    "review",
    "settle",
    "show",
    "solve",
    "spawn",
    "spawn_outcomes",
    "step",
    "symmetries",
    "trace",
]

publish(__name__)


def __getattr__(name: str) -> ModuleType:
    """Import an adapter on first use, since it needs an extra."""
    if name == "pettingzoo":
        return importlib.import_module(f"{__name__}.{name}")
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
