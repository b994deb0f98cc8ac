"""The environments to time. As a program, this times the one named and prints a line of JSON."""

import json
import math
import statistics
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from importlib.metadata import version
from typing import NamedTuple

from . import play
from .play import Play, Tally

BATCHES = (1, 16, 256, 4096, 65536)
# A few games of each slot, so that starts and ends are spread over the turns.
WARM_TURNS = 512
WARM_SECONDS = 1.0
# This batch warms up in full however slow it is, and its play is compared among contenders.
AUDITED_BATCH = 16
SAMPLES = 3
SAMPLE_SECONDS = 0.15


class Contender(NamedTuple):
    """An environment. A peer's virtual environment is named after its first package."""

    plays: Callable[[Sequence[int]], Iterator[Play]]
    packages: tuple[str, ...] = ()
    batches: Sequence[int] = BATCHES


OURS = {
    "tilefall 2048": Contender(partial(play.tilefall, "2048")),
    "tilefall 2048, one-hot": Contender(partial(play.tilefall, "2048", observation="onehot")),
    "tilefall Puyo": Contender(partial(play.tilefall, "Puyo")),
    "tilefall Puyo for two": Contender(partial(play.tilefall, "PuyoVersus", opponent="random")),
}
LOOPS = {
    "numba 2048": Contender(partial(play.numba, "twenty48")),
    "numba 2048, one-hot": Contender(partial(play.numba, "twenty48", onehot=True)),
    "numba Puyo": Contender(partial(play.numba, "puyo")),
}
PEERS = {
    "Jumanji": Contender(play.jumanji, ("jumanji", "jax")),
    "Pgx, one-hot": Contender(play.pgx, ("pgx", "jax")),
    "EnvPool, one-hot": Contender(play.envpool, ("envpool",)),
    # It is a Python loop, so larger batches only take longer.
    "gymnasium-2048, one-hot": Contender(play.gymnasium_2048, ("gymnasium-2048",), BATCHES[:3]),
}


class Result(NamedTuple):
    """Steps per second at each batch size, and what the audited play was like."""

    rates: list[float]
    points_per_step: float
    games_per_step: float
    versions: list[str]


def measure(contender: Contender) -> Result:
    """Warm up and time each batch size."""
    versions = [f"{package} {version(package)}" for package in contender.packages]
    rates = []
    for batch, tallies in zip(contender.batches, contender.plays(contender.batches), strict=True):
        if batch == AUDITED_BATCH:
            audit = _total(tallies, steps=WARM_TURNS * batch)
        else:
            _total(tallies, steps=WARM_TURNS * batch, seconds=WARM_SECONDS)
        samples = [_total(tallies, seconds=SAMPLE_SECONDS) for _ in range(SAMPLES)]
        rates.append(statistics.median(sample.steps / sample.seconds for sample in samples))
    return Result(rates, audit.points / audit.steps, audit.games / audit.steps, versions)


def _total(tallies: Play, steps: float = math.inf, seconds: float = math.inf) -> Tally:
    """Play on until either limit."""
    deadline, total = time.perf_counter() + seconds, next(tallies)
    while total.steps < steps and time.perf_counter() < deadline:
        total = Tally(*map(sum, zip(total, next(tallies), strict=True)))
    return total


if __name__ == "__main__":
    print(json.dumps(measure((OURS | LOOPS | PEERS)[sys.argv[1]])))
