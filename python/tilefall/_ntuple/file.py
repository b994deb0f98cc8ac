"""A network as the bytes of a NumPy `.npz` file, which holds only plain arrays."""

import io
import zipfile
import zlib
from typing import IO, Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from tilefall._formats import Format

_FORMAT = Format("network")
_WEIGHT = np.dtype([("place", "<u4"), ("value", "<f4"), ("errors", "<f4"), ("sizes", "<f4")])
_DAMAGE = zipfile.BadZipFile, zlib.error, EOFError, KeyError, RuntimeError, TypeError, ValueError


class Contents(NamedTuple):
    tuples: list[list[int]]
    rows: int
    columns: int
    words: NDArray[np.uint32]
    """Four for each weight that has learned anything."""


def encode(contents: Contents) -> bytes:
    tuples, rows, columns, words = contents
    longest, file = max(map(len, tuples)), io.BytesIO()
    padded = [each + [-1] * (longest - len(each)) for each in tuples]
    weights = words.astype("<u4", copy=False).view(_WEIGHT)
    np.savez(file, format=_FORMAT.version, shape=[rows, columns], tuples=padded, weights=weights)
    return file.getvalue()


def decode(file: IO[bytes]) -> Contents:
    """Read what `encode` wrote. The archive's checksums reveal damage."""
    try:
        with np.lib.npyio.NpzFile(file, allow_pickle=False) as archive:
            # NumPy stops where an array's header says, which may be short of the checksum.
            if damaged := archive.zip and archive.zip.testzip():
                raise ValueError(f"wrong checksum in {damaged}")
            arrays: Any = dict(archive)
        version = arrays["format"].item()
    except (*_DAMAGE, OSError) as error:
        raise ValueError(f"this is no network, or a damaged one ({error})") from None
    arrays = _FORMAT.current(version, arrays)
    try:
        (rows, columns), weights = arrays["shape"].tolist(), arrays["weights"]
        tuples = [[cell for cell in each if cell != -1] for each in arrays["tuples"].tolist()]
        words = weights.astype(_WEIGHT, casting="equiv", copy=False).ravel().view("<u4")
    except _DAMAGE as error:
        raise ValueError(f"the network is damaged ({error})") from None
    return Contents(tuples, rows, columns, words.astype(np.uint32, copy=False))
