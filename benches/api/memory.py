"""Peak memory of large calls. As a program, this measures the one named and prints JSON."""

import json
import subprocess
import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import gymnasium
import numpy as np
from numpy.typing import NDArray

import tilefall

from . import markdown


def _first_step(game: str, actions: NDArray[np.uint8]) -> tuple[Any, ...]:
    envs = gymnasium.make_vec(f"tilefall/{game}-v0", len(actions))
    envs.reset(seed=0)
    return envs.step(actions)


# Each call, and the shape of its input, which holds random bytes from 0 to 3.
CALLS: dict[str, tuple[Callable[..., Any], tuple[int, ...]]] = {
    "Settle one 4096x4096 board": (tilefall.settle, (4096, 4096)),
    "Settle 100,000 boards of 100x10": (tilefall.settle, (100_000, 100, 10)),
    "All four moves of a million boards": (
        partial(tilefall.afterstates, exponents=True),
        (10**6, 4, 4),
    ),
    "A million playouts from one board": (
        partial(tilefall.playouts, count=10**6, exponents=True),
        (4, 4),
    ),
    "Resolve a million Puyo fields": (tilefall.puyo.resolve, (10**6, 13, 6)),
    "Make, reset and step a million 2048 games": (partial(_first_step, "2048"), (10**6,)),
    "Make, reset and step a million Puyo games": (partial(_first_step, "Puyo"), (10**6,)),
}


def report() -> str:
    """Measure each call in a fresh process, and return the table."""
    rows = []
    for name in CALLS:
        sizes = json.loads(subprocess.check_output([sys.executable, "-m", __name__, name]))
        rows.append([name, *map(markdown.size, sizes)])
    table = markdown.table(["Call", "Input", "Result", "Peak extra"], rows)
    return f"{table}\n\nPeak extra is the most that resident memory grew, the result included."


def _measure(call: Callable[..., Any], shape: tuple[int, ...]) -> tuple[int, int, int]:
    given = np.random.default_rng(0).integers(4, size=shape, dtype=np.uint8)
    Path("/proc/self/clear_refs").write_text("5")  # Forget the peak so far.
    before = _peak()
    result = call(given)
    return given.nbytes, _bytes(result), _peak() - before


def _peak() -> int:
    status = Path("/proc/self/status").read_text()
    return 1024 * int(status.partition("VmHWM:")[2].split()[0])


def _bytes(result: Any) -> int:
    if isinstance(result, dict):
        result = tuple(result.values())
    return sum(map(_bytes, result)) if isinstance(result, tuple) else np.asarray(result).nbytes


if __name__ == "__main__":
    print(json.dumps(_measure(*CALLS[sys.argv[1]])))
