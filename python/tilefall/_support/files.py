"""Writing a file whole or not at all: a draft beside it, synced and then renamed."""

import errno
import glob
import os
import stat
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

Name = str | os.PathLike[str]


def write_whole(name: Name, data: bytes) -> None:
    with writing(name) as file:
        file.write(data)


@contextmanager
def writing(name: Name) -> Iterator[BinaryIO]:
    """Give a file new contents. After an error, a kill or a power cut it has the old or the new.

    A symbolic link is followed. The file keeps its permissions and, where allowed, its owner.
    """
    with _errors_naming(name):
        if is_stream(name):
            with Path(name).open("wb") as stream:
                yield stream
            return
        target = _target(name)
        with _draft(target) as draft:
            yield draft
            draft.flush()
            os.fsync(draft.fileno())
            draft.close()  # Windows renames no open file.
            Path(draft.name).replace(target)
        _sync_folder(target.parent)


def check_writable(name: Name) -> None:
    """Raise what `writing` would raise before its first byte, and change nothing."""
    with _errors_naming(name), _draft(_target(name)):
        pass


def is_stream(name: Name) -> bool:
    """Tell whether this is a device, a pipe or the like, which cannot be replaced."""
    target = _target(name)
    return Path(name).exists() and not (target.is_file() or target.is_dir())


def sidecar(name: Name, suffix: str) -> Path:
    """Name a hidden file that belongs to this one. It is short enough whatever the file's name."""
    target = _target(name)
    checksum = zlib.crc32(os.fsencode(target.name))
    return target.with_name(f".{target.name[:40]}.{checksum:08x}.{suffix}")


def remove_drafts(name: Name) -> None:
    """Delete what killed processes had begun to write. Nobody may be writing the file now."""
    prefix = sidecar(name, "draft-")
    for draft in prefix.parent.glob(f"{glob.escape(prefix.name)}*"):
        with suppress(OSError):
            draft.unlink()


def _target(name: Name) -> Path:
    return Path(os.path.realpath(name))


@contextmanager
def _errors_naming(name: Name) -> Iterator[None]:
    """Have errors name the file as the user did, and not its draft."""
    try:
        yield
    except OSError as error:
        raise OSError(error.errno, error.strerror or str(error), os.fspath(name)) from None


@contextmanager
def _draft(target: Path) -> Iterator[BinaryIO]:
    """Open an empty file to take the target's place. It is deleted unless the block renames it."""
    try:
        old = target.stat()
    except FileNotFoundError:
        old = None
    if target.is_dir():
        raise IsADirectoryError(errno.EISDIR, os.strerror(errno.EISDIR))
    if old and not os.access(target, os.W_OK):
        raise PermissionError(errno.EACCES, "the file is read-only")
    if target.parent.is_dir() and not os.access(target.parent, os.W_OK):
        raise PermissionError(errno.EACCES, "its folder is read-only")

    def create(path: str, flags: int) -> int:
        """Nobody may open a private file's draft before it has the file's permissions."""
        return os.open(path, flags, 0o600 if old else 0o666)

    path = sidecar(target, f"draft-{os.urandom(8).hex()}")
    try:
        with open(path, "xb", opener=create) as draft:
            if old:
                _copy_access(old, path)
            yield draft
    finally:
        path.unlink(missing_ok=True)


def _copy_access(old: os.stat_result, path: Path) -> None:
    if hasattr(os, "chown"):
        with suppress(OSError):  # A member of the group may keep that, but only root the owner.
            os.chown(path, -1, old.st_gid)
            os.chown(path, old.st_uid, -1)
    with suppress(OSError):  # FAT, for one, has no permissions to set.
        path.chmod(stat.S_IMODE(old.st_mode))


def _sync_folder(folder: Path) -> None:
    """Make a rename last. Windows and some file systems cannot, but the file is in place."""
    with suppress(OSError):
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)
