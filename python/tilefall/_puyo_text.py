"""The path under which early pickles of `parse_moves` hold their class."""

from tilefall.puyo._text import Game

__all__ = ["Game"]
