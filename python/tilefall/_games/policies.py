"""The built-in players, in the form of a user's policy."""

import inspect
from typing import Any

import numpy as np

from tilefall._errors import ArgumentError

from .catalogue import DEFAULT, GAMES
from .game import Game, Options, Policy

_RANDOM = "random"
PLAYERS = [*dict.fromkeys(name for game in GAMES.values() for name in game.players), _RANDOM]


def home_game(policy: object) -> Game:
    """Find the game that a policy plays unless told otherwise."""
    homes = (game for game in GAMES.values() if isinstance(policy, str) and policy in game.players)
    return next(homes, DEFAULT)


def default_settings(name: str, game: Game) -> Options:
    """Return each setting of a player, as it is unless given."""
    if name not in game.players:
        return {}
    player = game.players[name]
    parameters = inspect.signature(player.choose).parameters
    return {setting: parameters[setting].default for setting in player.settings}


def built_in(name: str, game: Game, options: Options, seed: int, **settings: Any) -> Policy:
    """Set up a player for a game with these complete options.

    Raises:
        ValueError: There is no such player, or it cannot play this game with these settings.
    """
    if name not in PLAYERS:
        raise ValueError(
            f"policy is {name!r}, but must be a function or one of {PLAYERS}, "
            "or a network's file that exists"
        )
    player = game.players.get(name)
    if player is None and name != _RANDOM:
        homes = " and ".join(repr(home.name) for home in GAMES.values() if name in home.players)
        raise ValueError(f"game is {game.name!r}, but {name} plays only {homes}")
    for setting in settings:
        if player is None or setting not in player.settings:
            raise ArgumentError(setting, f"is no setting of {name}")
    if player is None:
        rng = np.random.default_rng(seed)
        return lambda _, masks: (masks + rng.random(masks.shape)).argmax(axis=1)
    return game.player(name, options, seed, **settings)
