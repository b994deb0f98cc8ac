"""Key presses, by name."""

import math
import os
import signal
import threading
import time
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager

import click
from click.termui import raw_terminal

_CTRL_C = "\x03"
_POLL_SECONDS = 0.01
# An arrow comes as an escape sequence, or on Windows as a prefix and a letter.
_NAMES = {
    key: name
    for name, keys in {
        "up": ("w", "k", "\x1bA", "\xe0H", "\x00H"),
        "right": ("d", "l", "\x1bC", "\xe0M", "\x00M"),
        "down": ("s", "j", "\x1bB", "\xe0P", "\x00P"),
        "left": ("a", "h", "\x1bD", "\xe0K", "\x00K"),
        "q": ("\x04",),
    }.items()
    for key in keys
}


class Keyboard:
    """The keys that have been pressed and not yet taken."""

    def __init__(self) -> None:
        # Polled, since Ctrl-C can break a `Queue`'s lock, and a `SimpleQueue` can lose a timeout.
        self._keys: deque[str] = deque()

    def wait(self, seconds: float | None) -> bool:
        """Pause until there is a key to take, but no longer than this. Tell if there is one."""
        deadline = time.monotonic() + (math.inf if seconds is None else seconds)
        while not self._keys:
            if (left := deadline - time.monotonic()) <= 0:
                return False
            time.sleep(min(left, _POLL_SECONDS))
        if self._keys[0] == _CTRL_C:
            raise KeyboardInterrupt
        return True

    def take(self, seconds: float | None) -> str | None:
        """Return the next key, or None if none comes in time."""
        return self._keys.popleft() if self.wait(seconds) else None

    @contextmanager
    def listening(self) -> Iterator[None]:
        """Collect keys from the terminal, even during an animation or a search.

        The terminal stays raw throughout. Between calls to `click.getchar` it would echo what is
        typed, and then discard it.
        """
        with raw_terminal() as descriptor:
            threading.Thread(target=self._listen, args=[descriptor], daemon=True).start()
            yield

    def _listen(self, descriptor: int) -> None:
        try:
            for key in named(_characters(descriptor)):
                if key == _CTRL_C:
                    raise KeyboardInterrupt
                self._keys.append(key)
        except KeyboardInterrupt:
            signal.raise_signal(signal.SIGINT)  # Stops a search, which takes no keys.
            self._keys.append(_CTRL_C)
        except (EOFError, OSError):
            self._keys.append("q")


def named(characters: Iterator[str]) -> Iterator[str]:
    r"""Name each direction, however it is typed, and put other keys in lower case.

    >>> list(named(iter("\x1b[Aa\x1bOB\x1b[1;5CU\x1bq")))
    ['up', 'left', 'down', 'right', 'u', 'q']
    """
    for key in characters:
        while key == "\x1b":  # Escape by itself means nothing.
            key = next(characters, "")
            if key in ("[", "O"):
                key = "\x1b" + next((last for last in characters if last >= "@"), "~")
        yield _NAMES.get(key) or _NAMES.get(key.lower(), key.lower())


def _characters(descriptor: int) -> Iterator[str]:
    while descriptor < 0:  # A Windows console has no descriptor, and needs no raw mode.
        yield click.getchar()
    while byte := os.read(descriptor, 1):
        yield byte.decode("latin-1")
    raise EOFError
