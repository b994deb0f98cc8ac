"""Running someone's program on one case, whatever the program does."""

import os
import shutil
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from ..stops import stops_noted
from .cases import Case

INPUT, OUTPUT = "mooyomooyo.in", "mooyomooyo.out"
MAX_BYTES = 16 * 2**20
POLL_SECONDS = 0.01


class Failure(NamedTuple):
    cause: str
    answer: list[str]
    stderr: list[str]


class Solution:
    """A command that reads standard input or `INPUT`, and writes standard output or `OUTPUT`."""

    def __init__(self, command: Sequence[str], seconds: float) -> None:
        program = shutil.which(command[0])
        if program is None:
            raise ValueError(f"cannot run {command[0]!r}: {_obstacle(command[0])}")
        # Not resolved: a virtual environment's Python is a link that must keep its name.
        self.command = [str(Path(program).absolute()), *map(_anchored, command[1:])]
        self.seconds = seconds

    def judge(self, case: Case) -> Failure | None:
        """Run the program in a new folder, and tell what it did wrong, if anything."""
        # Raised within `subprocess`, Ctrl-C could lose the process, or leave its lock held.
        with stops_noted() as stops:
            failure = self._judge(case, stops)
        if stops:
            raise KeyboardInterrupt
        return failure

    def _judge(self, case: Case, stops: list[int]) -> Failure | None:
        with tempfile.TemporaryDirectory(prefix="tilefall-", ignore_cleanup_errors=True) as name:
            folder = Path(name)
            (folder / INPUT).write_bytes(case.question().encode())
            cause = self._run(folder, stops)
            answer = _lines(folder / OUTPUT) or _lines(folder / ".stdout")
            if cause is None and answer != case.answer():
                cause = "wrong answer" if answer else f"no answer on standard output or in {OUTPUT}"
            return Failure(cause, answer, _lines(folder / ".stderr")) if cause else None

    def _run(self, folder: Path, stops: list[int]) -> str | None:
        # Files, unlike pipes, never block the program, nor us when its children keep them open.
        outputs = [folder / ".stdout", folder / ".stderr", folder / OUTPUT]
        with (
            (folder / INPUT).open("rb") as stdin,
            outputs[0].open("wb") as stdout,
            outputs[1].open("wb") as stderr,
        ):
            process = subprocess.Popen(
                self.command,
                stdin=stdin,
                stdout=stdout,
                stderr=stderr,
                cwd=folder,
                start_new_session=True,
            )
        try:
            deadline = time.monotonic() + self.seconds
            while not stops and time.monotonic() < deadline:
                with suppress(subprocess.TimeoutExpired):
                    process.wait(POLL_SECONDS)
                if any(_size(path) > MAX_BYTES for path in outputs):
                    return f"more than {MAX_BYTES >> 20} MiB of output"
                if process.returncode is not None:
                    return _crash(process.returncode)
            return f"still running after {self.seconds:g} s"
        finally:
            _kill(process)


def _obstacle(name: str) -> str:
    """Tell why a name is no program."""
    if not _exists(name):
        return "there is no such program"
    if shutil.which(Path(name).absolute().as_posix()):
        return f"write ./{name} for a program in this folder"
    return "it is not executable; compile it, or name its interpreter first"


def _anchored(argument: str) -> str:
    """Make `PATH` or `--option=PATH` absolute if it exists, so that it works from any folder."""
    option, equals, path = ("", "", argument) if _exists(argument) else argument.partition("=")
    if _exists(path) and Path(path) not in (Path(INPUT), Path(OUTPUT)):
        return f"{option}{equals}{Path(path).absolute()}"
    return argument


def _exists(argument: str) -> bool:
    # Path.exists would take "" for ".", and raise on a script too long to be a name.
    return os.access(argument, os.F_OK)


def _crash(status: int) -> str | None:
    if status < 0:
        return f"killed by signal {-status} ({signal.strsignal(-status)})"
    return f"exit status {status}" if status else None


def _kill(process: "subprocess.Popen[bytes]") -> None:
    """End the program and, except on Windows, all that it started."""
    if sys.platform != "win32":
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(process.pid, signal.SIGKILL)
    process.kill()
    process.wait()


def _size(path: Path) -> int:
    try:
        return path.stat().st_size
    except FileNotFoundError:
        return 0


def _lines(path: Path) -> list[str]:
    if not path.is_file():
        return []
    with path.open(encoding="utf-8-sig", errors="replace") as file:
        return [line.rstrip() for line in file.read(MAX_BYTES).strip().splitlines()]
