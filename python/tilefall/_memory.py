"""How much more memory Linux would let this process use. In doubt, the answer is generous."""

import math
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path, PurePosixPath

# For each version of cgroups: its folder, the files of its limit and use, and its prefix in `stat`.
_V1 = "sys/fs/cgroup/memory", "memory.limit_in_bytes", "memory.usage_in_bytes", "total_"
_V2 = "sys/fs/cgroup", "memory.max", "memory.current", ""
_RECLAIMABLE = "active_file", "inactive_file", "slab_reclaimable"
_UNREADABLE = OSError, ValueError, KeyError


def free_bytes(root: Path = Path("/")) -> float:
    """Take the least of what the machine and each enclosing container have left, plus any swap."""
    free, swap = [math.inf], 0
    with suppress(*_UNREADABLE):
        kilobytes = _table(root / "proc/meminfo")
        swap = 1024 * kilobytes["SwapFree:"]
        free.append(1024 * kilobytes["MemAvailable:"])
    with suppress(*_UNREADABLE):
        free += _left_in_containers(root)
    return max(0, min(free)) + swap


def _left_in_containers(root: Path) -> Iterator[int]:
    for line in (root / "proc/self/cgroup").read_text().splitlines():
        _, controllers, name = line.split(":", 2)
        if controllers and "memory" not in controllers.split(","):
            continue
        mount, limit, used, prefix = _V1 if controllers else _V2
        own = PurePosixPath(name.lstrip("/"))
        for folder in (root / mount / group for group in (own, *own.parents)):
            with suppress(*_UNREADABLE):  # Among them a limit of "max".
                left = int((folder / limit).read_text()) - int((folder / used).read_text())
                stat = _table(folder / "memory.stat")
                yield left + sum(stat.get(prefix + kind, 0) for kind in _RECLAIMABLE)


def _table(path: Path) -> dict[str, int]:
    return {name: int(number) for name, number, *_ in map(str.split, path.read_text().splitlines())}
