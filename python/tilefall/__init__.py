"""A fast, exact engine for falling-tile and sliding-tile puzzles.

>>> import tilefall
>>> tilefall.settle([[1, 2], [1, 1]], k=3).board.tolist()
[[0, 0], [0, 2]]
>>> tilefall.move([[2, 2, 4, 0]], tilefall.LEFT).board.tolist()
[[4, 4, 0, 0]]
"""

import importlib
from typing import TYPE_CHECKING

from tilefall import _core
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
from tilefall._results import Groups, Moved, Outcomes, Playouts, Settled, Stepped, Symmetries
from tilefall._support.formats import publish
from tilefall._support.imports import import_after
from tilefall._text import Puzzle, load, parse, read_puzzle

if TYPE_CHECKING:
    from tilefall import envs, players, puyo
    from tilefall._evaluation import Evaluation, Match, evaluate
    from tilefall._games.record import Record
    from tilefall._games.twenty48.endgames import Endgames
    from tilefall._games.twenty48.review import Review, review
    from tilefall._games.twenty48.solution import Solution, solve
    from tilefall._pictures import Replay, Trace, show, trace
    from tilefall._play import Play, play

__version__ = _core.VERSION

__all__ = [
    "DOWN",
    "LEFT",
    "RIGHT",
    "UP",
    "Endgames",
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

# These load on first use. A command that needs only a kernel then starts in half the time.
_SUBMODULES = ["envs", "pettingzoo", "players", "puyo"]
_HOMES = {
    "_evaluation": ["Evaluation", "Match", "evaluate"],
    "_games.record": ["Record"],
    "_games.twenty48.endgames": ["Endgames"],
    "_games.twenty48.review": ["Review", "review"],
    "_games.twenty48.solution": ["Solution", "solve"],
    "_pictures": ["Replay", "Trace", "show", "trace"],
    "_play": ["Play", "play"],
}


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})


if not TYPE_CHECKING:  # Or else a type checker would accept any name.

    def __getattr__(name: str) -> object:
        if name in _SUBMODULES:
            return importlib.import_module(f"{__name__}.{name}")
        for home, names in _HOMES.items():
            if name in names:
                globals()[name] = getattr(importlib.import_module(f"{__name__}.{home}"), name)
                return globals()[name]
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


publish(__name__)
import_after("gymnasium", "tilefall.envs")  # Which registers the environments.
