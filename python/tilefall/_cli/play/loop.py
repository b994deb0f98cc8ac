"""A game from its first frame to its last."""

from collections.abc import Mapping
from contextlib import suppress

import click

from .screen import Screen
from .session import Session

_FRAME_SECONDS = 0.35


def run(session: Session, auto: bool) -> None:
    """Let the user play, or the built-in player, and leave the last position in the scrollback."""
    screen = Screen()
    if not auto and not screen.interactive:
        raise click.UsageError("playing needs a terminal for input and output; --auto does not")
    try:
        with screen.taken_over():
            _play(session, screen, auto)
    finally:
        with suppress(OSError):  # Whatever ended the game matters more.
            screen.print(session.frame(screen.colour))


def _play(session: Session, screen: Screen, auto: bool) -> None:
    footer = _legend([{"q": "quit"}] if auto else [session.controls, session.commands])
    speed = 1 if screen.live else 0
    while not (auto and session.over):
        screen.show(session.frame(screen.colour), footer)
        key = screen.keyboard.take(speed * session.auto_seconds if auto else None)
        if key == "q":
            return
        if auto:
            session.play(session.best_action())
        elif key:
            session.press(key)
        for frame in session.animation(screen.colour):
            screen.show(frame, footer)
            screen.keyboard.wait(speed * _FRAME_SECONDS)


def _legend(rows: list[Mapping[str, str]]) -> str:
    return "\n".join(
        "   ".join(f"{click.style(keys, bold=True)} {effect}" for keys, effect in row.items())
        for row in rows
    )
