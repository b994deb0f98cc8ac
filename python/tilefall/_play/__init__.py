"""Games for people. A `session` answers keys with scenes, for the `terminal` or a `notebook`."""

from .start import SESSIONS, Play, play

__all__ = ["SESSIONS", "Play", "play"]
