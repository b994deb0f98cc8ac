"""A program on a real pseudo-terminal, as a person at its keyboard would see it."""

import os
import re
import select
import subprocess
import sys
import time

import pytest

termios = pytest.importorskip("termios")

PATIENCE = 60
ENTER = "\x1b[?1049h"
LEAVE = "\x1b[?7h\x1b[?12l\x1b[?25h\x1b[?1049l"
HOME = "\x1b[0;0H"


def plain(text):
    return re.sub(r"\x1b\[[0-9;?]*[A-Za-z]|\r", "", text)


class Terminal:
    """Runs Python with the given arguments."""

    def __init__(self, *arguments, size=(80, 24), **variables):
        self._master, self._slave = os.openpty()
        self._settings = termios.tcgetattr(self._slave)
        self._received = b""
        variables = {"NO_COLOR": "", "COLUMNS": str(size[0]), "LINES": str(size[1])} | variables
        self.process = subprocess.Popen(
            [sys.executable, *arguments],
            stdin=self._slave,
            stdout=self._slave,
            stderr=self._slave,
            env=os.environ | variables,
            start_new_session=True,
        )

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.kill()
        self.process.wait()
        os.close(self._master)
        os.close(self._slave)

    @property
    def output(self):
        return self._received.decode()

    @property
    def frames(self):
        """Everything drawn on the alternate screen, without its escape codes."""
        return [plain(frame) for frame in self.output.split(LEAVE)[0].split(HOME)[1:]]

    @property
    def scrollback(self):
        """What is left to read once the program has ended."""
        return plain(self.output.split(LEAVE)[-1])

    @property
    def restored(self):
        left = self.output.count(ENTER) == self.output.count(LEAVE) == 1
        return left and termios.tcgetattr(self._slave) == self._settings

    def type(self, keys):
        """Wait for the first frame, and press the keys as fast as they will go."""
        self.wait_for("Score")
        os.write(self._master, keys.encode())

    def wait_for(self, text):
        self._read_until(lambda: text.encode() in self._received)

    def finish(self):
        """Wait for the program to end, and return its exit status."""
        self._read_until(lambda: self.process.poll() is not None)
        while self._read():
            pass
        return self.process.returncode

    def _read_until(self, done):
        deadline = time.monotonic() + PATIENCE
        while not done():
            assert time.monotonic() < deadline, plain(self.output)[-2000:]
            self._read()

    def _read(self):
        if ready := select.select([self._master], [], [], 0.02)[0]:
            self._received += os.read(self._master, 65536)
        return ready
