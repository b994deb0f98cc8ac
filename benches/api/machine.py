"""The machine that the figures come from, and the cores that they may use."""

import os
import platform
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import gymnasium
import numpy as np

import tilefall

CORES = sorted(os.sched_getaffinity(0))


@contextmanager
def cores(count: int) -> Iterator[None]:
    """Keep this thread, and the threads and processes that it starts, on `count` cores."""
    before = os.sched_getaffinity(0)
    os.sched_setaffinity(0, CORES[-count:])
    try:
        yield
    finally:
        os.sched_setaffinity(0, before)


def describe() -> str:
    """Name the CPU, the backend and the versions."""
    lines = Path("/proc/cpuinfo").read_text().splitlines()
    models = (line.partition(": ")[2] for line in lines if line.startswith("model name"))
    return (
        f"One core of {next(models, platform.machine())}, {tilefall.backend()} backend. "
        f"tilefall {tilefall.__version__}, Python {platform.python_version()}, "
        f"NumPy {np.__version__}, Gymnasium {gymnasium.__version__}."
    )
