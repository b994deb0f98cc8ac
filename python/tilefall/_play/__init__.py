"""Games for people. A game's session is shown by the `terminal` or a `notebook`."""

from tilefall._support.formats import publish

from .start import Play, play

__all__ = ["Play", "play"]


publish("tilefall", Play, play)
