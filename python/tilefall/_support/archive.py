"""Networks, solutions and records as NumPy `.npz` files, which hold only plain arrays.

A small archive can unpack to any size. So an array is read only once its header has been checked.
"""

import math
import os
import tokenize
import zipfile
import zlib
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path
from typing import IO, Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from tilefall._support.errors import printable
from tilefall._support.formats import Format

_ZIP_ERRORS = zipfile.BadZipFile, zlib.error, EOFError, KeyError, OSError, RuntimeError
_NUMPY_ERRORS = tokenize.TokenError, SyntaxError, TypeError, ValueError


class Archive:
    """An `.npz` file of a known format, open for reading."""

    def __init__(self, file: IO[bytes], kind: Format) -> None:
        self._kind = kind
        with self.damage_refused():
            if file.read(2) != b"PK":
                raise ValueError("it is not an .npz file")
            self._zip = zipfile.ZipFile(file)
        self.version = self.read("format", np.int64).item()
        kind.check(self.version)

    def expect(self, names: Sequence[str]) -> None:
        """Refuse an archive that has other arrays than these."""
        if sorted(self._zip.namelist()) != sorted(f"{name}.npy" for name in names):
            with self.damage_refused():
                raise ValueError(f"it must hold just {', '.join(names)}")

    def board_shape(self) -> tuple[int, int]:
        """Read the rows and the columns, from the array `shape`."""
        shape = self.read("shape", np.int64, 2)
        with self.damage_refused():
            rows, columns = shape.tolist()
        return rows, columns

    def read(self, name: str, widest: DTypeLike, *largest: int) -> NDArray[Any]:
        """Read an array, if its dtype and its shape are within these."""
        with self.opened(name, widest, *largest) as (stream, _):
            stream.seek(0)
            return np.lib.format.read_array(stream, allow_pickle=False).astype(widest, copy=False)

    @contextmanager
    def opened(
        self, name: str, widest: DTypeLike, *largest: int
    ) -> Iterator[tuple[IO[bytes], np.dtype[Any]]]:
        """Open an array at its first element, if its dtype and its shape are within these."""
        with self.damage_refused():
            member = self._zip.getinfo(f"{name}.npy")
            # Of any other method, `zipfile` unpacks a whole block however little is asked for.
            if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
                raise ValueError(f"{name} is not packed as NumPy packs arrays")
            with self._zip.open(member) as stream:
                if np.lib.format.read_magic(stream) != (1, 0):
                    raise ValueError(f"{name} has an unknown header")
                shape, _, dtype = np.lib.format.read_array_header_1_0(stream)
                if not np.can_cast(dtype, widest):
                    raise ValueError(f"{name} has dtype {dtype}")
                limits = zip(shape, largest, strict=False)
                if len(shape) != len(largest) or not all(0 <= n <= most for n, most in limits):
                    raise ValueError(f"{name} has shape {shape}")
                # The checksum is compared only when a member is read to its very end.
                if stream.tell() + math.prod(shape) * dtype.itemsize != member.file_size:
                    raise ValueError(f"{name} is not as long as its header says")
                yield stream, dtype

    def damage_refused(self) -> AbstractContextManager[None]:
        """Turn whatever goes wrong in reading into one `ValueError`."""
        return _damage_refused(self._kind.name)


@contextmanager
def reading(path: str | os.PathLike[str]) -> Iterator[IO[bytes]]:
    """Open a file, and put its name in front of any complaint about its contents."""
    with Path(path).open("rb") as file:
        try:
            yield file
        except (TypeError, ValueError) as error:
            raise ValueError(f"{printable(os.fspath(path))}: {error}") from None


def array_names(path: str | os.PathLike[str], expected: str) -> list[str]:
    """List the arrays in a file, to tell which of the `expected` kinds it is."""
    with reading(path) as file, _damage_refused(expected), zipfile.ZipFile(file) as archive:
        return [name.removesuffix(".npy") for name in archive.namelist()]


@contextmanager
def _damage_refused(kind: str) -> Iterator[None]:
    try:
        yield
    except (*_ZIP_ERRORS, *_NUMPY_ERRORS) as error:
        raise ValueError(f"this is no {kind}, or a damaged one ({error})") from None
