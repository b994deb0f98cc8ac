"""Through Python, in any dtype and layout, the answers are those of the naive reference."""

import json
import os
import subprocess
from functools import cache, partial
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from test_layouts import LAYOUTS

import tilefall
from tilefall import puyo

# Where there is no Rust, as when a wheel is tested, the program must have been built before.
BUILT = os.environ.get("TILEFALL_NAIVE")
NAIVE = [BUILT] if BUILT else ["cargo", "run", "--quiet", "--profile=test", "--example=naive", "--"]

# For each dtype, the largest colour and the largest exponent of a tile that it holds exactly.
DTYPES = {"u1": (255, 7), "i1": (127, 6), "u2": (255, 15), "i2": (255, 14), "f2": (255, 15)}
DTYPES |= {"u4": (255, 31), "i4": (255, 30)}
DTYPES |= dict.fromkeys(["i8", "u8", "f4", "f8", "g", "O"], (255, 48))
COUNT = 1400  # More cells than one part, or one task, of a conversion holds.


def reference(job, numbers, *inputs):
    data = b"".join(np.asarray(array, np.uint8).tobytes() for array in inputs)
    output = subprocess.check_output(
        [*NAIVE, job, *map(str, numbers)], input=data, cwd=Path(__file__).parent
    )
    return [np.array(array) for array in json.loads(output.splitlines()[-1])]


def draw(choices, *shape):
    return np.random.default_rng(shape).choice(choices, (COUNT, *shape))


def values(exponents):
    return (1 << exponents) & ~1


@cache
def colour_case(name, top):
    """Return a function, its arrays and the reference's answer."""
    boards = draw([0, 1, 2, top], 9, 6)
    if name == "settle":
        return partial(tilefall.settle, k=3), [boards], reference(name, [9, 6, 3], boards)
    if name == "fall":
        return (
            lambda boards: [tilefall.fall(boards)],
            [boards],
            reference("settle", [9, 6, 55], boards)[:1],
        )
    return tilefall.groups, [boards], reference(name, [9, 6], boards)


@cache
def tile_case(name, top, exponents):
    boards, directions = draw([0, 1, 1, top - 1, top], 7, 7), draw(range(4))
    arrays = [boards, directions] if name in ("move", "step") else [boards]
    answer = reference(name.replace("legal_moves", "afterstates"), [7, 7], *arrays)
    if not exponents:
        arrays[0], answer[0] = values(boards), values(answer[0])
    if name == "legal_moves":
        return (
            lambda boards: [tilefall.legal_moves(boards, exponents=exponents)],
            arrays,
            answer[2:],
        )
    options = {"exponents": exponents} | ({"seed": 0} if name == "step" else {})
    return partial(getattr(tilefall, name), **options), arrays, answer


@cache
def puyo_case(name):
    fields, pairs, actions = draw([0, 0, 1, 2, 5, 6], 13, 6), draw([1, 2, 5], 2), draw(range(22))
    if name == "resolve":
        return puyo.resolve, [fields], reference(name, [13, 6], fields)
    answer = reference(name, [13, 6], fields, np.c_[pairs, actions])
    return puyo.place, [fields, pairs, actions], answer


def laid_out(array, layout):
    return array if layout == "transposed" and array.ndim == 1 else LAYOUTS[layout](array)


def case(name, dtype):
    name, _, units = name.partition(" ")
    colour, exponent = DTYPES[dtype]
    if name in ("settle", "fall", "groups"):
        return colour_case(name, colour)
    if name in ("resolve", "place"):
        return puyo_case(name)
    return tile_case(name, 48 if units else exponent, bool(units))


@pytest.mark.parametrize("dtype", DTYPES)
@pytest.mark.parametrize(
    "name",
    [
        "settle",
        "fall",
        "groups",
        "move",
        "move exponents",
        "afterstates",
        "legal_moves",
        "step",
        "step exponents",
        "resolve",
        "place",
    ],
)
def test_every_dtype_and_layout_gives_the_references_answer(name, dtype):
    function, arrays, answer = case(name, dtype)
    # Objects and long doubles are read one by one, whatever their layout.
    for layout in ["plain", "reversed"] if dtype in "gO" else LAYOUTS.keys() - {"broadcast"}:
        result = function(*(laid_out(array.astype(dtype), layout) for array in arrays))
        for ours, right in zip(result, answer, strict=True):
            assert_array_equal(ours.ravel(), right, layout)


@pytest.mark.parametrize("name", ["move", "move exponents"])
@pytest.mark.parametrize("dtype", ["u1", "i8", "f8"])
def test_so_does_the_shortcut_for_one_small_board(name, dtype):
    function, (boards, directions), answer = case(name, dtype)
    results = map(function, boards.astype(dtype), directions.tolist())
    for ours, right in zip(zip(*results, strict=True), answer, strict=True):
        assert_array_equal(np.ravel(ours), right)


@pytest.mark.parametrize("shape", [(1, 5), (2, 2), (4, 4), (16, 16)])
def test_and_the_shortcut_for_one_step(shape):
    boards, directions = draw([0, 1, 1, 2, 3], *shape), draw(range(4))
    step = partial(tilefall.step, exponents=True)
    answer = step(boards, directions, seed=np.arange(COUNT))  # The test above holds this.
    results = [step(boards[i], int(directions[i]), seed=i) for i in range(COUNT)]
    for ours, right in zip(zip(*results, strict=True), answer, strict=True):
        assert_array_equal(ours, right)
