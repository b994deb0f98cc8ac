"""Writing a file whole or not at all."""

import os
import shutil
import tempfile
from contextlib import suppress
from pathlib import Path


def write_whole(name: str | os.PathLike[str], data: bytes) -> None:
    """Give a file new contents. If that fails, it is as it was."""
    path = Path(name)
    try:
        if path.exists() and not path.is_file():  # A device or a pipe has nothing to lose.
            path.write_bytes(data)
        elif not _replaced(path.resolve(), data):
            _overwrite(path, data)
    except OSError as error:
        raise OSError(error.errno, error.strerror or str(error), os.fspath(name)) from None


def _replaced(path: Path, data: bytes) -> bool:
    """Move a finished draft into place, unless the file would lose its owner or another name."""
    old = path.stat() if path.exists() else None
    if old and not (old.st_nlink == 1 and all(os.access(p, os.W_OK) for p in (path, path.parent))):
        return False
    with tempfile.TemporaryDirectory(dir=path.parent) as folder:
        (draft := Path(folder, path.name)).write_bytes(data)
        if old:
            if (old.st_uid, old.st_gid) != (draft.stat().st_uid, draft.stat().st_gid):
                return False
            shutil.copymode(path, draft)
        draft.replace(path)
    return True


def _overwrite(path: Path, data: bytes) -> None:
    """The old contents keep their room on the disk until the end, so they can be put back."""
    size = path.stat().st_size
    with path.open("r+b") as file:
        before = file.read(len(data))
    try:
        _put(path, data, len(data))
    except BaseException:
        with suppress(OSError):
            _put(path, before, size)
        raise


def _put(path: Path, start: bytes, size: int) -> None:
    with path.open("r+b") as file:
        file.write(start)
        file.truncate(size)
