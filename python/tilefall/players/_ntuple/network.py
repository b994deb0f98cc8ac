"""The network as users hold it."""

from __future__ import annotations

import io
import numbers
import os
import time
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from typing import IO, Any

import numpy as np
from numpy.typing import ArrayLike

from tilefall import _core
from tilefall._results import Curve
from tilefall._support.archive import reading
from tilefall._support.errors import ArgumentError
from tilefall._support.files import writing
from tilefall._support.progress import progress_bar
from tilefall._support.seeds import seed_bits

from . import file
from .tuples import cell_lists

SLICE = 500_000
"""The moves between two reports of progress."""


@dataclass(frozen=True)
class Settings:
    """How training plays and learns. `NTuple.train` explains each."""

    alpha: float | None = None
    lambda_: float = 0.5
    explore: bool | None = None
    start: ArrayLike | None = None
    exponents: bool = False
    four_probability: float = 0.1


DEFAULTS = Settings()


class NTuple:
    """A network that learns what the afterstates of 2048 are worth: the score that is yet to come.

    Each tuple of cells has a table, with a weight for all that those cells can hold. A board's
    value is `initial` plus the weights that it reads, in all its symmetries.

    Args:
        tuples: "5x4", "4x6" or "8x6", or lists of cells, numbered row by row from 0. A tuple of
            n cells takes `12 * 16**n` bytes.
        rows: The height of its boards.
        columns: Their width.
        initial: What every board is worth before any learning. A high value is an optimistic start.

    Raises:
        MemoryError: The network would not fit. Nothing has been allocated.

    >>> net = NTuple([[0, 1], [0, 2]], rows=2, columns=2)
    >>> net.update([[2, 4], [0, 8]], 80)
    >>> net.value([[2, 4], [0, 8]]), net.value([[4, 2], [8, 0]])
    (80.0, 80.0)
    """

    def __init__(
        self,
        tuples: str | Iterable[Iterable[int]] = "4x6",
        *,
        rows: int = 4,
        columns: int = 4,
        initial: float = 0.0,
    ) -> None:
        self._shape = _count("rows", rows), _count("columns", columns)
        self._tuples = cell_lists(tuples, *self._shape)
        self._network = _core.Network(self._tuples, *self._shape, initial, seed_bits(None))
        self._initial = float(initial)

    def train(
        self,
        moves: int,
        *,
        alpha: float | None = DEFAULTS.alpha,
        lambda_: float = DEFAULTS.lambda_,
        explore: bool | None = DEFAULTS.explore,
        start: ArrayLike | None = DEFAULTS.start,
        exponents: bool = DEFAULTS.exponents,
        four_probability: float = DEFAULTS.four_probability,
        seed: int | None = None,
        threads: int | None = None,
        progress: bool = True,
    ) -> Curve:
        """Play 2048 with no search, and learn by TD(λ). Ctrl-C keeps what has been learned.

        Args:
            moves: How many to make.
            alpha: A fixed rate for a whole board, from 0 to 1, which its weights share. By default
                each weight has a rate of its own, by temporal coherence.
            lambda_: From 0, for TD(0), to 1.
            explore: Whether to follow each game with branches, which try a move that it passed
                over. They are not in the curve. By default only if neither `alpha` nor the
                network's `initial` is set.
            start: Boards `(..., rows, columns)`. Each game begins with a move on one, at random.
            exponents: The cells of `start` hold 1, 2, 3 in place of 2, 4, 8.
            four_probability: The chance that a new tile is a 4.
            seed: Starts new games. Without one, those of the last call go on, unless `explore`,
                `start` or `four_probability` has changed. On one thread a seed gives the same
                network every time. On more it may not.
            threads: The most threads to use. By default all cores, if there is enough to do.
            progress: Whether to draw a progress bar, in a notebook or a terminal.
        """
        moves = _count("moves", moves)
        settings = Settings(alpha, lambda_, explore, start, exponents, four_probability)
        games = []
        with progress_bar("Training", moves, shown=progress) as bar:
            for done, ended in self._slices(moves, seed, threads, settings):
                games.append(ended)
                bar.set_postfix_str(recent(games), refresh=False)
                bar.update(done - bar.n)
        return Curve(*np.concatenate(games).T.copy())

    def value(self, boards: ArrayLike, *, exponents: bool = False) -> Any:
        """Give the expected further score of each afterstate: a board before its new tile.

        Args:
            boards: Shape `(..., rows, columns)`. A tile above 32768 counts as one of 32768.
            exponents: Cells hold 1, 2, 3 in place of 2, 4, 8.
        """
        return self._network.value(boards, exponents)

    def update(
        self,
        boards: ArrayLike,
        targets: ArrayLike,
        *,
        alpha: float | None = None,
        exponents: bool = False,
    ) -> None:
        """Take one learning step on each afterstate in turn, as `train` does, towards its target.

        A step goes `alpha` of the way. By default it goes the whole way at first, and less far
        where a weight's errors have cancelled out.
        """
        self._network.update(boards, floats(targets, "targets"), alpha, exponents)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the network, and all that it needs to go on learning, whole or not at all."""
        with writing(path) as stream:
            self._write(stream)

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> NTuple:
        """Read what `save` wrote. No code in the file is run.

        Raises:
            ValueError: The file is damaged, newer, or no network.
        """
        net = cls.__new__(cls)
        with reading(path) as stream:
            net._read(stream)
        return net

    def __repr__(self) -> str:
        rows, columns = self._shape
        initial = f", initial={self._initial}" if self._initial else ""
        return f"NTuple({self._tuples}, rows={rows}, columns={columns}{initial})"

    def __getstate__(self) -> bytes:
        stream = io.BytesIO()
        self._write(stream)
        return stream.getvalue()

    def __setstate__(self, state: bytes) -> None:
        self._read(io.BytesIO(state))

    def _write(self, stream: IO[bytes]) -> None:
        layout = file.Layout(self._tuples, *self._shape, self._initial)
        file.encode(stream, layout, self._network.weights())

    def _read(self, stream: IO[bytes]) -> None:
        layout, chunks = file.decode(stream)
        NTuple.__init__(self, **layout._asdict())
        for words in chunks:
            try:
                self._network.set_weights(words)
            except ValueError:
                raise ValueError("the network is damaged: it has an impossible weight") from None

    def _slices(
        self, moves: int, seed: int | None, threads: int | None, settings: Settings = DEFAULTS
    ) -> Iterator[tuple[int, Any]]:
        """Train, and now and then yield the moves made and a row for each game that has ended."""
        seed = None if seed is None else seed_bits(seed)
        if settings.explore is None:
            settings = replace(settings, explore=settings.alpha is None and self._initial == 0)
        for start in range(0, moves or 1, SLICE):
            count = min(SLICE, moves - start)
            began = time.monotonic()
            ended = self._network.train(count, None if start else seed, threads, settings)
            if start + count < moves and self._network.callers():
                # Other threads get as long as this one had. With one call for each slice, an
                # evaluation would hardly move.
                time.sleep(time.monotonic() - began)
            yield start + count, np.array(ended, np.int64).reshape(-1, 2) + np.array([start, 0])


def recent(games: list[Any]) -> str:
    """Sum up the last few slices."""
    scores = [score for ended in games[-8:] for score in ended[:, 1].tolist()]
    return f"mean score {np.mean(scores):,.0f}" if scores else ""


def floats(given: ArrayLike, name: str) -> Any:
    """Make a plain array of real numbers."""
    array = _core.array_of(given, name)
    if array.dtype.kind not in "biuf":
        raise TypeError(f"{name} has dtype {array.dtype}, but must hold real numbers")
    return np.require(array, np.float64, ["C", "A"])


def _count(name: str, number: Any) -> int:
    """A count may be written as 1e6."""
    if isinstance(number, bool) or not isinstance(number, numbers.Real):
        raise TypeError(f"{name} is {number!r}, but must be an integer")
    if not float(number).is_integer() or number < 0:
        raise ArgumentError(name, f"is {number}, but must be a whole number, and not negative")
    return int(float(number))
