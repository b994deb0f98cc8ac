"""An error names the argument, the place, the value and what is allowed."""

import re

import numpy as np
import pytest
from boundary import every_call

import tilefall
from tilefall import puyo

BOARD, FIELD = [[2, 0]], np.zeros((13, 6), int)


def refused(text, kind=ValueError):
    return pytest.raises(kind, match=re.escape(text) + ".*, but must ")


@pytest.mark.parametrize(
    ("value", "dtype"),
    [
        (258, np.int64),
        (2**32 + 2, np.int64),
        (-1, np.int8),
        (-254, np.int16),
        (-(2**15), np.int16),
        (2**24 + 1, np.int32),
        (2**64 - 254, np.uint64),
        (2**64 + 2, object),
        (1.5, np.float32),
        (2.0000000000000004, np.float64),
        (float("nan"), np.float64),
        (float("inf"), np.float16),
        (None, object),
    ],
)
@pytest.mark.parametrize("count", [1, 5000])
@every_call
def test_a_bad_cell_is_located(call, count, value, dtype):
    boards = call.boards(count).astype(dtype)
    boards[-1, 1, 2] = boards[-1, 2, 0] = value
    for given in [boards, np.asfortranarray(boards)]:
        with refused(f"{call.argument}[{count - 1}, 1, 2] is {value}"):
            call.function(given)


@pytest.mark.parametrize(
    ("function", "largest"),
    [
        (tilefall.settle, 255),
        (lambda boards: tilefall.move(boards, 0, exponents=True), 48),
        (lambda boards: tilefall.afterstates(boards, exponents=True), 48),
        (lambda boards: tilefall.legal_moves(boards, exponents=True), 48),
        (lambda boards: tilefall.spawn(boards, exponents=True), 48),
        (lambda boards: tilefall.spawn_outcomes(boards, exponents=True), 48),
        (puyo.resolve, 6),
        (puyo.legal_placements, 6),
        (lambda fields: puyo.afterstates(fields, [1, 1]), 6),
    ],
)
@pytest.mark.parametrize("count", [1, 100])
def test_the_first_value_past_the_limit(function, largest, count):
    boards = np.zeros((count, 13, 6), np.min_scalar_type(largest + 1))
    boards[-1, 4, 1] = largest
    function(boards)
    boards[-1, 4, 1] += 1
    with refused(f"[{count - 1}, 4, 1] is {largest + 1}"):
        function(boards)


@every_call
def test_a_ragged_list_is_located(call):
    boards = call.boards(2).tolist()
    boards[1][2] = [2]
    with refused(f"{call.argument}[1, 2] is [2]"):
        call.function(boards)


@pytest.mark.parametrize("shape", [(), (6,), (0, 6), (13, 0), (1, 65_537)], ids=str)
@every_call
def test_a_wrong_shape_is_shown(call, shape):
    with pytest.raises(ValueError, match=re.escape(f"{call.argument} has shape {shape}")):
        call.function(np.zeros(shape, int))


@every_call
def test_thirty_axes_are_the_most(call):
    boards = call.boards(1).reshape((1,) * 28 + call.shape)
    call.function(boards)
    with refused(f"{call.argument} has 31 axes"):
        call.function(boards[None])


@pytest.mark.parametrize("dtype", ["U1", "S1", "complex64", "m8[s]"])
@every_call
def test_a_dtype_that_holds_no_whole_numbers(call, dtype):
    with refused(f"{call.argument} has dtype", TypeError):
        call.function(call.boards(1).astype(dtype))


@pytest.mark.parametrize(
    ("function", "arguments", "message"),
    [
        (tilefall.move, (BOARD, 259), "direction is 259"),
        (tilefall.move, (BOARD, -1), "direction is -1"),
        (tilefall.move, (BOARD, 1.5), "direction is 1.5"),
        (tilefall.move, (BOARD, "west"), "direction is 'west'"),
        (tilefall.move, ([BOARD] * 2, [0, 259]), "direction[1] is 259"),
        (tilefall.move, ([BOARD] * 2, np.uint8([0, 4])), "direction[1] is 4"),
        (tilefall.move, ([BOARD] * 2, [0, 1, 2]), "direction has shape (3,)"),
        (puyo.afterstates, (FIELD, [1, 257]), "pairs[1] is 257"),
        (puyo.afterstates, ([FIELD] * 2, np.uint8([[1, 1], [0, 1]])), "pairs[1, 0] is 0"),
        (puyo.afterstates, (FIELD, [6, 1]), "pairs[0] is 6"),
        (puyo.afterstates, (FIELD, [1, 1, 1]), "pairs has shape (3,)"),
    ],
)
def test_a_bad_second_array(function, arguments, message):
    with refused(message):
        function(*arguments)


@pytest.mark.parametrize(
    ("function", "name", "value", "kind"),
    [
        (tilefall.settle, "k", 0, ValueError),
        (tilefall.settle, "k", -(2**70), ValueError),
        (tilefall.settle, "k", 2.5, TypeError),
        (tilefall.settle, "garbage", 257, ValueError),
        (tilefall.settle, "hidden_rows", 2, ValueError),
        (tilefall.settle, "threads", 0, ValueError),
        (tilefall.afterstates, "threads", "2", TypeError),
        (tilefall.legal_moves, "exponents", "no", TypeError),
        (tilefall.spawn, "seed", -1, ValueError),
        (tilefall.spawn, "four_probability", 1.5, ValueError),
        (tilefall.spawn_outcomes, "four_probability", -0.5, ValueError),
    ],
)
def test_a_bad_option(function, name, value, kind):
    with refused(f"{name} is {value!r}", kind):
        function(BOARD, **{name: value})


@pytest.mark.parametrize(
    ("boards", "message"),
    [
        (np.ma.array([[2, 2]], mask=[[0, 1]]), r"boards\[0, 1\] is masked"),
        ([[2, 2], [2, "x"]], r"boards\[1, 1\] is 'x'"),
        ([[2, 1j]], r"boards\[0, 1\] is 1j"),
        ([range(2), range(3)], r"boards\[1\] is range\(0, 3\), but must be of length 2"),
    ],
)
@pytest.mark.filterwarnings("ignore")  # NumPy 1.23 warns about a ragged list.
def test_the_cell_at_fault_gets_the_blame(boards, message):
    with pytest.raises(ValueError, match=message):
        tilefall.settle(boards)
