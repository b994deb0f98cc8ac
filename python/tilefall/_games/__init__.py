"""All that Python knows of each game, a file for each. No other code compares a game's name."""

from .catalogue import GAMES, find
from .game import Game, Options, Policy
from .policies import PLAYERS, built_in, home_game

__all__ = ["GAMES", "PLAYERS", "Game", "Options", "Policy", "built_in", "find", "home_game"]
