"""A game in a terminal: the `loop` passes `keys` to a session, and its scenes to the `screen`."""

from .loop import run

__all__ = ["run"]
