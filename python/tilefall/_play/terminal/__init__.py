"""A game in a terminal: the `loop` passes `keys` to a session, and its scenes to the `screen`."""

from tilefall._games.session import Session


def run(session: Session, auto: bool) -> None:
    """Let the user play, or the built-in player, and leave the last position in the scrollback."""
    from . import loop  # Its terminal library is slow to import, and only a game needs it.

    loop.run(session, auto)
