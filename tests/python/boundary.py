"""What the boundary tests share: every batched function, hard boards and a fresh interpreter."""

import subprocess
import sys
import textwrap
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import tilefall
from tilefall import puyo


class Call(NamedTuple):
    function: Callable
    argument: str
    allowed: set[int]
    cells: list[int]
    shape: tuple[int, int]

    def boards(self, count):
        return np.random.default_rng(count).choice(np.array(self.cells), (count, *self.shape))


# No board is square, so that a silent transposition shows.
COLOURS = ("boards", set(range(256)), [0, 1, 2, 3], (7, 5))
EXPONENTS = ("boards", set(range(49)), [0, 1, 2, 3], (5, 4))
TILES = ("boards", {0} | {2**n for n in range(1, 49)}, [0, 2, 4, 64], (3, 5))
FIELDS = ("fields", set(range(7)), [0, 0, 1, 2, 3, 6], (13, 6))

CALLS = {
    "settle": Call(tilefall.settle, *COLOURS),
    "fall": Call(tilefall.fall, *COLOURS),
    "groups": Call(tilefall.groups, *COLOURS),
    "move": Call(partial(tilefall.move, direction="left"), *TILES),
    "move exponents": Call(partial(tilefall.move, direction="up", exponents=True), *EXPONENTS),
    "afterstates": Call(tilefall.afterstates, *TILES),
    "afterstates exponents": Call(partial(tilefall.afterstates, exponents=True), *EXPONENTS),
    "legal_moves": Call(tilefall.legal_moves, *TILES),
    "spawn": Call(partial(tilefall.spawn, seed=0), *TILES),
    "spawn_outcomes": Call(tilefall.spawn_outcomes, *TILES),
    "step": Call(partial(tilefall.step, direction="down", seed=0), *TILES),
    "playouts": Call(partial(tilefall.playouts, count=2, max_moves=3, seed=0), *TILES),
    "puyo.place": Call(partial(puyo.place, pairs="RG", actions=7), *FIELDS),
    "puyo.resolve": Call(puyo.resolve, *FIELDS),
    "puyo.legal_placements": Call(puyo.legal_placements, *FIELDS),
    "puyo.afterstates": Call(partial(puyo.afterstates, pairs=[1, 2]), *FIELDS),
}

every_call = pytest.mark.parametrize("call", CALLS.values(), ids=list(CALLS))
linux = pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")


def parts(result):
    return result if isinstance(result, tuple) else (result,)


def assert_same(result, expected):
    assert type(result) is type(expected)
    for part, right in zip(parts(result), parts(expected), strict=True):
        assert_array_equal(part, right)
        assert np.asarray(part).dtype == np.asarray(right).dtype


def serpent(side):
    """A full board whose only group, of colour 1, winds through all of it."""
    board = np.full((side, side), 2, np.uint8)
    board[::2] = board[1::4, -1] = board[3::4, 0] = 1
    return board


def tower(rows, columns):
    """A board that loses only its two middle rows in each round with k=2, until it is empty."""
    half = (np.arange(rows // 2) % 2 + 1).astype(np.uint8)
    return np.r_[half, half[::-1]][:, None] + (np.arange(columns) % 2 * 2).astype(np.uint8)


def in_new_process(
    script, timeout=120, prelude="import numpy as np, tilefall; from boundary import *"
):
    """Return what a script prints. The timeout only ends a hang: it measures nothing."""
    run = subprocess.run(
        [sys.executable, "-c", f"{prelude}\n{textwrap.dedent(script)}"],
        cwd=Path(__file__).parent,
        capture_output=True,
        text=True,
        timeout=timeout,
    )
    assert run.returncode == 0, run.stderr
    return run.stdout.strip()
