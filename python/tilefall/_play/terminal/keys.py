"""Key presses, by name."""

import math
import os
import re
import sys
import time
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from prompt_toolkit.input import Input
from prompt_toolkit.keys import Keys

_POLL_SECONDS = 0.01
_NAMES: dict[str, str] = {Keys.Enter: "\n", Keys.ControlJ: "\n", Keys.ControlD: "q"}
_ARROW = re.compile("(?:[sc]-)?(up|right|down|left)")
"""What prompt_toolkit calls an arrow key, by itself or with Shift or Control."""


class Keyboard:
    """The keys that have been pressed and not yet taken. It reads only when it is called."""

    def __init__(self, source: Input | None) -> None:
        self._source = source
        self._keys: deque[str] = deque()

    def wait(self, seconds: float | None) -> bool:
        """Pause until there is a key to take, but no longer than this. Tell if there is one."""
        deadline = time.monotonic() + (math.inf if seconds is None else seconds)
        self._read()
        while not self._keys and (left := deadline - time.monotonic()) > 0:
            time.sleep(min(left, _POLL_SECONDS))  # Windows cannot `select` on a console.
            self._read()
        return bool(self._keys)

    def take(self, seconds: float | None) -> str | None:
        """Return the next key, or None if none comes in time."""
        return self._keys.popleft() if self.wait(seconds) else None

    @contextmanager
    def interruptible(self) -> Iterator[None]:
        """Have a raw terminal send Ctrl-C as a signal, for work that reads no keys.

        Its other signals stay off, since they would leave the screen taken over.
        """
        if sys.platform == "win32" or self._source is None:
            yield
            return
        import termios
        import tty

        descriptor = self._source.fileno()
        raw = termios.tcgetattr(descriptor)
        signalling = termios.tcgetattr(descriptor)
        signalling[tty.LFLAG] |= termios.ISIG
        for key in (termios.VSUSP, termios.VQUIT):
            signalling[tty.CC][key] = os.fpathconf(descriptor, "PC_VDISABLE")
        try:
            termios.tcsetattr(descriptor, termios.TCSANOW, signalling)
            self._read()  # Ctrl-C may have come as a key just before.
            yield
        finally:
            with suppress(termios.error):  # The terminal may have hung up.
                termios.tcsetattr(descriptor, termios.TCSANOW, raw)

    def _read(self) -> None:
        if self._source is None:
            return
        for press in self._source.read_keys():
            if press.key == Keys.ControlC:
                raise KeyboardInterrupt
            if not isinstance(press.key, Keys):
                self._keys.append(press.key.lower())
            elif arrow := _ARROW.fullmatch(press.key):
                self._keys.append(arrow[1])
            elif press.key in _NAMES:
                self._keys.append(_NAMES[press.key])
        if self._source.closed:
            self._keys.append("q")
