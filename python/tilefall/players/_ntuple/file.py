"""A network as a NumPy `.npz` file."""

from collections.abc import Iterable, Iterator
from typing import IO, NamedTuple

import numpy as np
from numpy.typing import NDArray

from tilefall._support.archive import Archive
from tilefall._support.formats import Format

_FORMAT = Format("network", (lambda implied: implied | {"initial": 0.0},))
"""Its upgrades give the values of the arrays that an earlier file lacks."""
_WEIGHT = np.dtype([("place", "<u4"), ("value", "<f4"), ("errors", "<f4"), ("sizes", "<f4")])
_ARRAYS = ["format", "initial", "shape", "tuples", "weights"]
_MAX_TUPLES = 1024
_MAX_CELLS = 128
_CHUNK = 1 << 16
"""The weights that are read at a time."""


class Layout(NamedTuple):
    tuples: list[list[int]]
    rows: int
    columns: int
    initial: float


def encode(file: IO[bytes], layout: Layout, words: NDArray[np.uint32]) -> None:
    """Write a network, given four words for each weight that has learned anything."""
    tuples, rows, columns, initial = layout
    longest = max(map(len, tuples))
    padded = [each + [-1] * (longest - len(each)) for each in tuples]
    weights = words.astype("<u4", copy=False).view(_WEIGHT)
    np.savez(
        file,
        format=_FORMAT.version,
        shape=[rows, columns],
        tuples=padded,
        initial=initial,
        weights=weights,
    )


def decode(file: IO[bytes]) -> tuple[Layout, Iterable[NDArray[np.uint32]]]:
    """Read what `encode` wrote. The words come in chunks, any of which may reveal damage."""
    archive = Archive(file, _FORMAT)
    implied = _FORMAT.current(archive.version, {})
    archive.expect([name for name in _ARRAYS if name not in implied])
    rows, columns = archive.board_shape()
    padded = archive.read("tuples", np.int64, _MAX_TUPLES, _MAX_CELLS).tolist()
    initial = implied.get("initial")
    if initial is None:
        initial = archive.read("initial", np.float64).item()
    tuples = [[cell for cell in each if cell != -1] for each in padded]
    places = sum(16 ** len(each) for each in tuples)
    return Layout(tuples, rows, columns, initial), _weights(archive, places)


def _weights(archive: Archive, places: int) -> Iterator[NDArray[np.uint32]]:
    with archive.opened("weights", _WEIGHT, places) as (stream, dtype):
        while chunk := stream.read(_CHUNK * _WEIGHT.itemsize):
            weights = np.frombuffer(chunk, dtype).astype(_WEIGHT, casting="equiv", copy=False)
            if not np.diff(np.sort(weights["place"])).all():
                raise ValueError("two weights have one place")
            yield weights.view("<u4").astype(np.uint32)
