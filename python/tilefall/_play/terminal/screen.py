"""The terminal: taken over for a game, and always handed back."""

import os
import shutil
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import TextIO

import click

from .keys import Keyboard

# The alternate screen, with no cursor and no line wrapping; and back.
_ENTER, _LEAVE = "\x1b[?1049h\x1b[?25l\x1b[?7l", "\x1b[0m\x1b[?7h\x1b[?25h\x1b[?1049l"
_HOME, _CLEAR_LINE, _CLEAR_BELOW = "\x1b[H", "\x1b[K", "\x1b[J"


class Screen:
    """Where frames go: over one another on a terminal, and else one after another."""

    def __init__(self) -> None:
        self.live = _is_terminal(sys.stdout)
        self.interactive = self.live and _is_terminal(sys.stdin)
        self.colour = self.live and not os.environ.get("NO_COLOR")
        self.keyboard = Keyboard()

    @contextmanager
    def taken_over(self) -> Iterator[None]:
        """Take over the terminal, if there is one, until the block ends in whatever way."""
        with ExitStack() as stack:
            if self.interactive:
                stack.enter_context(self.keyboard.listening())
            if self.live:
                _allow_escapes()
                stack.callback(click.echo, _LEAVE, nl=False)
                click.echo(_ENTER, nl=False)
            yield

    def show(self, frame: str, footer: str = "") -> None:
        """Draw a frame. The footer is only for someone who can press keys."""
        if not self.live:
            self.print(f"{frame}\n")
            return
        text = f"{frame}\n\n{footer}" if self.interactive else frame
        lines = [f"  {line}" for line in ["", *self._styled(text).split("\n")]]
        width, height = max(len(click.unstyle(line)) for line in lines), len(lines)
        columns, rows = shutil.get_terminal_size()
        if width > columns or height > rows:
            lines = [*lines[: rows - 1], f"Enlarge the terminal to {width}x{height}"]
        # Overwriting each line, rather than clearing the screen first, does not flicker.
        click.echo(_HOME + f"{_CLEAR_LINE}\r\n".join(lines) + _CLEAR_BELOW, nl=False)

    def print(self, text: str) -> None:
        """Write ordinary lines."""
        click.echo(self._styled(text))

    def _styled(self, text: str) -> str:
        return text if self.colour else click.unstyle(text)


def _allow_escapes() -> None:
    """A Windows console prints escape sequences as they are, until it is told otherwise."""
    if sys.platform == "win32":
        from colorama import just_fix_windows_console

        just_fix_windows_console()


def _is_terminal(stream: TextIO | None) -> bool:
    return stream is not None and stream.isatty()
