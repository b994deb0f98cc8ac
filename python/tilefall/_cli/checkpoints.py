"""Keeping a network safe in its file while it trains."""

import os
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import click

from tilefall._support.errors import printable
from tilefall._support.files import check_writable, is_stream, remove_drafts, sidecar
from tilefall.players._ntuple import NTuple

_FIRST_SECONDS = 1.0
"""The work that is too little to be worth a save."""
_LONGEST_GAP_SECONDS = 240.0
"""This leaves one of the five minutes for the save itself."""


@contextmanager
def reserved(output: str) -> Iterator[None]:
    """Make sure that a file can be written, and keep other runs from it.

    The lock is the operating system's, so it ends with the process, however that ends.
    """
    from filelock import FileLock, Timeout

    if is_stream(output):
        yield
        return
    check_writable(output)
    path = sidecar(output, "lock")
    lock = FileLock(path)
    try:
        lock.acquire(timeout=0)
    except Timeout:
        raise click.ClickException(f"another run is already training {output}") from None
    try:
        remove_drafts(output)
        yield
    finally:
        with suppress(OSError):
            path.unlink()
        lock.release()


class Checkpoints:
    """Saves often enough that a kill loses at most half of the work, and never five minutes.

    So the gaps double until they reach a limit, and a long run spends little time saving.
    """

    def __init__(self, net: NTuple, output: str, clock: Callable[[], float]) -> None:
        self._net = net
        self._output = output
        self._clock = clock
        self._wanted = not is_stream(output)  # A pipe must get one network, not a series.
        self._slice_start = clock()
        self._work = 0.0  # Seconds of training, not of saving.
        self._due = _FIRST_SECONDS

    def after_slice(self) -> None:
        """Save now, if the next slice might end after the next save is due."""
        duration = self._clock() - self._slice_start
        self._work += duration
        if self._wanted and self._work + 2 * duration > self._due:
            self._save()
            self._due = self._work + min(self._work, _LONGEST_GAP_SECONDS)
        self._slice_start = self._clock()

    def _save(self) -> None:
        try:
            self._net.save(self._output)
        except (OSError, MemoryError) as error:
            with suppress(OSError):  # The log may be on the same full disk.
                warning = f"{_failure(self._output, error)}; training goes on"
                click.echo(f"tilefall: {printable(warning)}", err=True)


def save_somewhere(net: NTuple, output: str) -> None:
    """Save a network. If that fails, try the current and the temporary folder, and raise."""
    try:
        net.save(output)
    except OSError as error:
        failure = _failure(output, error)
        for folder in (os.curdir, None):
            with suppress(OSError):
                spare = _save_as_new_file(net, folder)
                raise click.ClickException(f"{failure}; the network is in {spare}") from None
        raise click.ClickException(f"{failure}, nor anywhere else") from None


def _save_as_new_file(net: NTuple, folder: str | None) -> str:
    descriptor, name = tempfile.mkstemp(prefix="tilefall-", suffix=".npz", dir=folder)
    os.close(descriptor)
    try:
        net.save(name)
    except BaseException:
        Path(name).unlink()
        raise
    return str(Path(name).absolute())


def _failure(output: str, error: OSError | MemoryError) -> str:
    cause = error.strerror if isinstance(error, OSError) else "out of memory"
    return f"could not save to {output} ({cause})"
