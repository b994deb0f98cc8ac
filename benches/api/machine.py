"""The machine that the figures come from: its name, its cores and its clock."""

import os
import platform
import statistics
import timeit
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from importlib.metadata import version
from pathlib import Path

import tilefall

PACKAGES = ["tilefall", "numpy", "gymnasium", "numba", "connected-components-3d"]
CORES = sorted(os.sched_getaffinity(0))
# Quicker calls are timed in runs of this length, so that reading the clock does not count.
SAMPLE_SECONDS = 1e-4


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
    versions = [f"{package} {version(package)}" for package in PACKAGES]
    return (
        f"One core of {next(models, platform.machine())}, {tilefall.backend()} backend. "
        f"Python {platform.python_version()}, {', '.join(versions)}."
    )


def seconds(call: Callable[[], object], budget: float) -> float:
    """Warm `call` up, repeat it for about `budget` seconds, and return its median time."""
    timer = timeit.Timer(call)
    timer.timeit(1)
    samples = [timer.timeit(1)]
    run = max(1, int(SAMPLE_SECONDS / samples[0]))
    while sum(samples) * run < budget:
        samples.append(timer.timeit(run) / run)
    return statistics.median(samples)
