"""The naive reference, which is Rust and runs as a program: see `naive.rs`."""

import json
import subprocess
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray


class Answer(NamedTuple):
    """The reference's result as flat arrays, and its time by its own clock."""

    seconds: float
    arrays: list[NDArray[Any]]

    def check(self, who: str, arrays: Sequence[ArrayLike]) -> None:
        """End the run unless `arrays` hold the same."""
        for theirs, ours in zip(arrays, self.arrays, strict=True):
            if not np.array_equal(np.ravel(theirs), ours):
                raise SystemExit(f"{who} differs from the naive reference")


class Naive(NamedTuple):
    """The built program."""

    program: Path

    def run(self, job: str, numbers: Sequence[int], *inputs: ArrayLike) -> Answer:
        """Do a job on the bytes of `inputs`."""
        command = [self.program, job, *map(str, numbers)]
        data = b"".join(np.asarray(array, np.uint8).tobytes() for array in inputs)
        output = subprocess.check_output(command, input=data)
        seconds, arrays = map(json.loads, output.splitlines())
        return Answer(seconds, [np.array(array) for array in arrays])
