"""`tilefall play`: the `loop` passes `keys` to a `session`, and its frames to the `screen`."""

from .command import play

__all__ = ["play"]
