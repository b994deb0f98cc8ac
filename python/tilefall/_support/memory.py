"""How much more memory Linux would let this process use.

An allocation alone would not tell: Linux promises memory that it does not have, and kills the
process that comes to use it. A limit that cannot be read counts as no limit.
"""

import math
from collections.abc import Iterator
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from tilefall._support.errors import TooLargeError

_CACHES = "active_file", "inactive_file", "slab_reclaimable"


class _Room(NamedTuple):
    """The bytes that the machine, or one container, has left."""

    ram: float
    swap: float
    both: float = math.inf


def require(name: str, needed: int) -> None:
    """Refuse an argument that needs more bytes than are free."""
    free = free_bytes()
    if needed > free:
        sizes = f"at least {needed / 1e9:.2f} GB of memory, and {free / 1e9:.2f} GB is free"
        raise TooLargeError(name, f"is too large: the call needs {sizes}")


def free_bytes(root: Path = Path("/")) -> float:
    """Take the least of what the machine and each enclosing container have left."""
    rooms = [_machine(root), *_containers(root)]
    ram, swap, both = (max(0, min(each)) for each in zip(*rooms, strict=True))
    return float(min(ram + swap, both))


def _machine(root: Path) -> _Room:
    kilobytes = _table(root / "proc/meminfo")
    return _Room(
        ram=1024 * kilobytes.get("MemAvailable:", math.inf),
        swap=1024 * kilobytes.get("SwapFree:", 0),
    )


def _containers(root: Path) -> Iterator[_Room]:
    """Look at the process's control group and all those above it."""
    mount = root / "sys/fs/cgroup"
    for line in _read(root / "proc/self/cgroup").splitlines():
        controllers, _, name = line.partition(":")[2].partition(":")
        own = PurePosixPath(name.lstrip("/"))
        for group in (own, *own.parents):
            if not controllers:
                yield _cgroup_v2(mount / group)
            elif "memory" in controllers.split(","):
                yield _cgroup_v1(mount / "memory" / group)


def _cgroup_v2(folder: Path) -> _Room:
    return _Room(
        ram=_left(folder, "max", "current") + _caches(folder, prefix=""),
        swap=_left(folder, "swap.max", "swap.current"),
    )


def _cgroup_v1(folder: Path) -> _Room:
    caches = _caches(folder, prefix="total_")
    never_swaps = _read(folder / "memory.swappiness") == "0"
    return _Room(
        ram=_left(folder, "limit_in_bytes", "usage_in_bytes") + caches,
        swap=0 if never_swaps else math.inf,
        both=_left(folder, "memsw.limit_in_bytes", "memsw.usage_in_bytes") + caches,
    )


def _left(folder: Path, limit_file: str, usage_file: str) -> float:
    limit = _read(folder / f"memory.{limit_file}")
    usage = _read(folder / f"memory.{usage_file}")
    return int(limit) - int(usage or 0) if limit.isdecimal() else math.inf


def _caches(folder: Path, prefix: str) -> int:
    """Count the bytes in use that the kernel would give back."""
    stat = _table(folder / "memory.stat")
    return sum(stat.get(prefix + kind, 0) for kind in _CACHES)


def _table(path: Path) -> dict[str, int]:
    return {name: int(number) for name, number, *_ in map(str.split, _read(path).splitlines())}


def _read(path: Path) -> str:
    try:
        return path.read_text().strip()
    except OSError:
        return ""
