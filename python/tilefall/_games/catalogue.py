"""The games and the built-in players, by name."""

from .game import Game, Player
from .puyo.game import Puyo
from .puyo.session import PuyoSession
from .session import Session
from .twenty48.game import Twenty48
from .twenty48.session import Twenty48Session
from .versus.game import Versus
from .versus.session import VersusSession

_SESSIONS: list[type[Session]] = [Twenty48Session, PuyoSession, VersusSession]

SESSIONS = {session.game_type.name: session for session in _SESSIONS}
GAMES = {name: session.game_type for name, session in SESSIONS.items()}
EPISODES = {name: session.episode_type for name, session in SESSIONS.items()}

DEFAULT_GAME = Twenty48

PLAYERS: dict[str, type[Game]] = {
    "expectimax": Twenty48,
    "beam": Puyo,
    "greedy": Versus,
    "random": DEFAULT_GAME,
}
"""Each built-in player, and the game that it plays unless told otherwise."""


def find(name: str) -> type[Game]:
    if name not in GAMES:
        raise ValueError(f"game is {name!r}, but must be one of {list(GAMES)}")
    return GAMES[name]


def built_in(name: str, game: Game, seed: int, **settings: object) -> Player:
    """Set up the player that a user has named.

    Raises:
        ValueError: There is no such player, or it cannot play this game with these settings.
    """
    if name not in PLAYERS:
        raise ValueError(
            f"policy is {name!r}, but must be a function or one of {list(PLAYERS)}, "
            "or a network's file that exists, or that of a solution or of endgame tables"
        )
    if name not in game.players:
        games = " and ".join(repr(each.name) for each in GAMES.values() if name in each.players)
        raise ValueError(f"game is {game.name!r}, but {name} plays only {games}")
    return game.player(name, seed, **settings)
