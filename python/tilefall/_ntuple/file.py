"""A network as the bytes of a NumPy `.npz` file, which holds only plain arrays.

A small archive can unpack to any size. So an array is read only once its header has been checked,
and the weights a chunk at a time.
"""

import io
import math
import tokenize
import zipfile
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import IO, Any, NamedTuple

import numpy as np
from numpy.typing import DTypeLike, NDArray

from tilefall._formats import Format

_FORMAT = Format("network", (lambda implied: implied | {"initial": 0.0},))
"""Its upgrades give the values of the arrays that an earlier file lacks."""
_WEIGHT = np.dtype([("place", "<u4"), ("value", "<f4"), ("errors", "<f4"), ("sizes", "<f4")])
_ARRAYS = ["format", "initial", "shape", "tuples", "weights"]
_MAX_TUPLES = 1024
_MAX_CELLS = 128
_CHUNK = 1 << 16
"""The weights that are read at a time."""
_ZIP_ERRORS = zipfile.BadZipFile, zlib.error, EOFError, KeyError, OSError, RuntimeError
_NUMPY_ERRORS = tokenize.TokenError, SyntaxError, TypeError, ValueError


class Layout(NamedTuple):
    tuples: list[list[int]]
    rows: int
    columns: int
    initial: float


def encode(layout: Layout, words: NDArray[np.uint32]) -> bytes:
    """Pack a network, given four words for each weight that has learned anything."""
    tuples, rows, columns, initial = layout
    longest = max(map(len, tuples))
    padded = [each + [-1] * (longest - len(each)) for each in tuples]
    weights = words.astype("<u4", copy=False).view(_WEIGHT)
    file = io.BytesIO()
    np.savez(
        file,
        format=_FORMAT.version,
        shape=[rows, columns],
        tuples=padded,
        initial=initial,
        weights=weights,
    )
    return file.getvalue()


def decode(file: IO[bytes]) -> tuple[Layout, Iterable[NDArray[np.uint32]]]:
    """Read what `encode` wrote. The words come in chunks, any of which may reveal damage."""
    with _damage_refused():
        if file.read(2) != b"PK":
            raise ValueError("it is not an .npz file")
        archive = zipfile.ZipFile(file)
        version = _small_array(archive, "format", np.int64, ())
    implied = _FORMAT.current(version, {})
    with _damage_refused():
        members = [f"{name}.npy" for name in _ARRAYS if name not in implied]
        if sorted(archive.namelist()) != members:
            raise ValueError(f"it must hold just {', '.join(members)}")
        rows, columns = _small_array(archive, "shape", np.int64, (2,))
        padded = _small_array(archive, "tuples", np.int64, (_MAX_TUPLES, _MAX_CELLS))
        initial = implied.get("initial")
        if initial is None:
            initial = _small_array(archive, "initial", np.float64, ())
    tuples = [[cell for cell in each if cell != -1] for each in padded]
    places = sum(16 ** len(each) for each in tuples)
    return Layout(tuples, rows, columns, initial), _weights(archive, places)


def _small_array(
    archive: zipfile.ZipFile, name: str, widest: DTypeLike, largest: tuple[int, ...]
) -> Any:
    """Read an array as a number or nested lists."""
    with _checked_array(archive, name, widest, largest) as (stream, _):
        stream.seek(0)
        return np.lib.format.read_array(stream, allow_pickle=False).tolist()


def _weights(archive: zipfile.ZipFile, places: int) -> Iterator[NDArray[np.uint32]]:
    with (
        _damage_refused(),
        _checked_array(archive, "weights", _WEIGHT, (places,)) as (stream, dtype),
    ):
        while chunk := stream.read(_CHUNK * _WEIGHT.itemsize):
            weights = np.frombuffer(chunk, dtype).astype(_WEIGHT, casting="equiv", copy=False)
            if not np.diff(np.sort(weights["place"])).all():
                raise ValueError("two weights have one place")
            yield weights.view("<u4").astype(np.uint32)


@contextmanager
def _checked_array(
    archive: zipfile.ZipFile, name: str, widest: DTypeLike, largest: tuple[int, ...]
) -> Iterator[tuple[IO[bytes], np.dtype[Any]]]:
    """Open an array at its first element, if its dtype and its shape are within these."""
    member = archive.getinfo(f"{name}.npy")
    # Of any other method, `zipfile` unpacks a whole block however little is asked for.
    if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise ValueError(f"{name} is not packed as NumPy packs arrays")
    with archive.open(member) as stream:
        if np.lib.format.read_magic(stream) != (1, 0):
            raise ValueError(f"{name} has an unknown header")
        shape, _, dtype = np.lib.format.read_array_header_1_0(stream)
        if not np.can_cast(dtype, widest):
            raise ValueError(f"{name} has dtype {dtype}")
        within = all(0 <= length <= limit for length, limit in zip(shape, largest, strict=False))
        if len(shape) != len(largest) or not within:
            raise ValueError(f"{name} has shape {shape}")
        # The checksum is compared only when a member is read to its very end.
        if stream.tell() + math.prod(shape) * dtype.itemsize != member.file_size:
            raise ValueError(f"{name} is not as long as its header says")
        yield stream, dtype


@contextmanager
def _damage_refused() -> Iterator[None]:
    try:
        yield
    except (*_ZIP_ERRORS, *_NUMPY_ERRORS) as error:
        raise ValueError(f"this is no network, or a damaged one ({error})") from None
