"""The terminal: taken over for a game, and always handed back."""

import os
import shutil
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import TextIO

import click
from prompt_toolkit.input import create_input
from prompt_toolkit.output import DummyOutput, create_output

from .keys import Keyboard


class Screen:
    """Where frames go: over one another on a terminal, and else one after another."""

    def __init__(self) -> None:
        self.live = _is_terminal(sys.stdout)
        self.interactive = self.live and _is_terminal(sys.stdin)
        self.colour = self.live and not os.environ.get("NO_COLOR")
        self._input = create_input(sys.stdin) if self.interactive else None
        self._output = create_output(sys.stdout) if self.live else DummyOutput()
        self.keyboard = Keyboard(self._input)

    @contextmanager
    def taken_over(self) -> Iterator[None]:
        """Take over the terminal, if there is one, until the block ends in whatever way."""
        with ExitStack() as stack:
            if self._input:
                stack.enter_context(self._input.raw_mode())
            if self.live:
                stack.callback(self._leave)
                sys.stdout.flush()  # What the program has printed belongs in the scrollback.
                self._output.enter_alternate_screen()
                self._output.hide_cursor()
                self._output.disable_autowrap()
                self._output.flush()
            yield

    def show(self, frame: str, footer: str = "") -> None:
        """Draw a frame. The footer is only for someone who can press keys."""
        if not self.live:
            self.print(f"{frame}\n")
            return
        text = f"{frame}\n\n{footer}" if self.interactive else frame
        if not self.colour:
            text = click.unstyle(text)
        lines = [f"  {line}" for line in ["", *text.split("\n")]]
        width = max(len(click.unstyle(line)) for line in lines)
        height = len(lines)
        columns, rows = shutil.get_terminal_size()
        if width > columns or height > rows:
            lines = [*lines[: rows - 1], f"Enlarge the terminal to {width}x{height}"]
        # Overwriting each line, rather than clearing the screen first, does not flicker.
        self._output.cursor_goto(0, 0)
        for line in lines[:-1]:
            self._output.write_raw(line)
            self._output.erase_end_of_line()
            self._output.write_raw("\r\n")
        self._output.write_raw(lines[-1])
        self._output.erase_down()
        self._output.flush()

    def print(self, text: str) -> None:
        """Write ordinary lines."""
        click.echo(text, color=self.colour)

    def _leave(self) -> None:
        self._output.reset_attributes()
        self._output.enable_autowrap()
        self._output.show_cursor()
        self._output.quit_alternate_screen()
        self._output.flush()


def _is_terminal(stream: TextIO | None) -> bool:
    return stream is not None and stream.isatty()
