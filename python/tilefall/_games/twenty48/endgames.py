"""Endgame tables: the strongest play of classic 2048 on 4x4."""

from __future__ import annotations

import os
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

from tilefall import _core
from tilefall._support.archive import Archive, reading
from tilefall._support.files import writing
from tilefall._support.formats import Format, Versioned, publish
from tilefall._support.progress import progress_bar
from tilefall.players import Choice

_STAGES = range(5)
_PARTS = {"keys": np.uint64, "values": np.float32, "starts": np.uint64}
_ARRAYS = {f"{part}_{stage}": dtype for stage in _STAGES for part, dtype in _PARTS.items()}
_MAX_AFTERSTATES = 2100 * _core.ENDGAMES_MAX_WIDTH
"""The longest stage has no more."""


@dataclass(frozen=True, eq=False, repr=False)
class Endgames(Versioned):
    """What the likeliest positions of each stage of a game are worth. `build` makes them."""

    _format = Format("set of endgame tables")

    rows: ClassVar = 4
    columns: ClassVar = 4
    four_probability: ClassVar = 0.1

    _arrays: tuple[NDArray[Any], ...]
    """In the order of `_ARRAYS`."""

    @classmethod
    def build(
        cls, width: int = _core.ENDGAMES_WIDTH, *, threads: int | None = None, progress: bool = True
    ) -> Endgames:
        """Make the tables, which by default takes minutes and gigabytes. Ctrl-C stops it.

        Args:
            width: How many positions to keep for each sum of tiles. Memory and the size of the
                file grow in proportion.
            threads: The most threads to use. The tables never depend on it.
            progress: Whether to draw a progress bar, in a notebook or a terminal.

        Raises:
            MemoryError: They would not fit in the memory that is free.
        """
        with progress_bar("Building", 100, shown=progress) as bar:
            built = _core.build_endgames(width, threads, lambda done: bar.update(done - bar.n))
        return cls(tuple(array for table in built for array in table))

    def choose(
        self,
        boards: ArrayLike,
        *,
        depth: int = _core.ENDGAMES_DEPTH,
        exponents: bool = False,
        threads: int | None = None,
    ) -> Choice:
        """Find the best move on each 4x4 board. Where no table has it, search `depth` moves ahead.

        A move's value is roughly its chance to finish the board's stage, as a share of the chance
        of the best board with the same sum of tiles. Until a board has a 1024, no search is deeper
        than 3.
        """
        tables = _by_stage(self._arrays)
        return Choice(*_core.endgames_choose(tables, boards, depth, exponents, threads))

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the tables, whole or not at all."""
        arrays: dict[str, Any] = dict(zip(_ARRAYS, self._arrays, strict=True))
        with writing(path) as file:
            np.savez(file, format=self._format.version, **arrays)

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> Endgames:
        """Read what `save` wrote. No code in the file is run.

        Raises:
            ValueError: The file is damaged, newer, or holds something else.
        """
        with reading(path) as file:
            archive = Archive(file, cls._format)
            archive.expect(["format", *_ARRAYS])
            arrays = [archive.read(*array, _MAX_AFTERSTATES) for array in _ARRAYS.items()]
            with archive.damage_refused():
                for keys, values, starts in _by_stage(arrays):
                    _check_table(keys, values, starts)
        return cls(tuple(arrays))

    def __repr__(self) -> str:
        positions = sum(map(len, self._arrays[:: len(_PARTS)]))
        return f"Endgame tables of {positions:,} positions"


def _by_stage(arrays: Sequence[NDArray[Any]]) -> list[tuple[NDArray[Any], ...]]:
    return [tuple(arrays[len(_PARTS) * stage :][: len(_PARTS)]) for stage in _STAGES]


def _check_table(keys: NDArray[Any], values: NDArray[Any], starts: NDArray[Any]) -> None:
    if not len(keys) == len(values) == starts.max():
        raise ValueError("its arrays differ in length")
    if not 0 <= values.min() <= values.max() <= 1:
        raise ValueError("a value is not from 0 to 1")


publish("tilefall", Endgames)
