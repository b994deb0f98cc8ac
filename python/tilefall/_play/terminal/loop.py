"""A game from its first frame to its last."""

from collections.abc import Mapping
from contextlib import suppress

import click

from tilefall._games.session import Scene, Session
from tilefall._pictures import Picture

from .screen import Screen

_FRAME_SECONDS = 0.35


def run(session: Session, auto: bool) -> None:
    screen = Screen()
    if not auto and not screen.interactive:
        raise ValueError("playing needs a terminal for input and output, or a notebook")
    try:
        with screen.taken_over():
            _play(session, screen, auto)
    finally:
        with suppress(OSError):  # Whatever ended the game matters more.
            screen.print(_frame(session, session.scene(), screen.colour))


def _play(session: Session, screen: Screen, auto: bool) -> None:
    leave = {"q": "quit"}
    footer = _legend([leave] if auto else [session.controls, {**session.commands, **leave}])
    speed = 1 if screen.live else 0
    while not (auto and session.now.over):
        screen.show(_frame(session, session.scene(), screen.colour), footer)
        key = screen.keyboard.take(speed * session.auto_seconds if auto else None)
        if key == "q":
            return
        with screen.keyboard.interruptible():
            if auto:
                session.play(session.best_action())
            elif key:
                session.press(key)
        for scene in session.animation():
            screen.show(_frame(session, scene, screen.colour), footer)
            screen.keyboard.wait(speed * _FRAME_SECONDS)


def _frame(session: Session, scene: Scene, colour: bool) -> str:
    title = click.style(session.game.name.title(), bold=True)
    points = click.style(f"{scene.score:,}", bold=True)
    board = Picture((scene.board,), "").text(colour)
    if scene.hand is not None:
        # Two fields begin with a line of their own, for the players' names.
        gap = "\n" if scene.board.rival else "\n\n"
        board = Picture((scene.hand,), "").text(colour) + gap + board
    status = click.style(scene.status, bold=True) if session.now.over else scene.status
    return f"{title}   Score {points}   Moves {scene.moves:,}\n\n{board}\n\n{status}"


def _legend(rows: list[Mapping[str, str]]) -> str:
    return "\n".join(
        "   ".join(f"{click.style(keys, bold=True)} {effect}" for keys, effect in row.items())
        for row in rows
    )
