"""The games by name."""

from .game import Game
from .puyo.game import Puyo
from .twenty48.game import Twenty48
from .versus.game import Versus

DEFAULT = Twenty48()
GAMES: dict[str, Game] = {game.name: game for game in (DEFAULT, Puyo(), Versus())}


def find(name: str) -> Game:
    if name not in GAMES:
        raise ValueError(f"game is {name!r}, but must be one of {list(GAMES)}")
    return GAMES[name]
