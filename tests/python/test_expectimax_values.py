"""Expectimax over a function of the user's."""

import threading

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import tilefall
from tilefall.players import expectimax


def uneven(boards):
    """It has no symmetry, and is as often negative as not."""
    return np.sin((boards * np.arange(boards[0].size).reshape(boards.shape[1:])).sum((1, 2))) * 50


def crowded(*shape):
    return np.random.default_rng(shape).integers(0, 6, shape)


def worths(board, depth):
    after, reward, moved = tilefall.afterstates(board, exponents=True)
    if depth == 1:
        return np.where(moved, reward + uneven(after), -np.inf)
    for direction in np.flatnonzero(moved):
        spawns = zip(*tilefall.spawn_outcomes(after[direction], exponents=True), strict=True)
        best = [(worths(each, depth - 1).max(), chance) for each, chance in spawns if chance]
        reward = reward + np.eye(4)[direction] * sum(b * c for b, c in best if b > -np.inf)
    return np.where(moved, reward, -np.inf)


@pytest.mark.parametrize(("shape", "depth"), [((4, 4), 1), ((4, 5), 2), ((2, 3), 3), ((2, 2), 5)])
def test_without_pruning_it_is_plain_recursion(shape, depth):
    boards = crowded(10, *shape)
    ours = expectimax(boards, value=uneven, depth=depth, prune=0, exponents=True)
    assert_allclose(ours.values, [worths(board, depth) for board in boards], atol=1e-9)
    assert_array_equal(ours.action, ours.values.argmax(axis=1))


def test_a_board_does_not_depend_on_its_batch():
    boards = crowded(40, 3, 3).clip(max=3)
    options = {"value": lambda boards: 9000 + uneven(boards), "depth": 4, "exponents": True}
    alone = [expectimax(board, **options).values for board in boards]
    assert_allclose(expectimax(boards, **options).values, alone, rtol=1e-12)


def test_the_function_gets_large_batches_of_its_own_on_the_callers_thread():
    calls = []

    def value(boards):
        calls.append((boards, boards.copy(), threading.current_thread()))
        return np.zeros((len(boards), 1), np.float32)

    expectimax(2 ** crowded(300, 4, 4) & ~1, value=value, depth=2, threads=4)
    sizes = [len(boards) for boards, *_ in calls]
    assert 0 < min(sizes) <= max(sizes) <= 32768
    assert np.mean(sizes) > 5000
    for boards, copy, thread in calls:
        assert (boards.dtype, boards.shape[1:], thread) == (
            np.uint8,
            (4, 4),
            threading.main_thread(),
        )
        assert_array_equal(boards, copy)


def test_it_is_not_called_if_no_move_is_legal():
    assert (expectimax([[2, 4]], value=lambda boards: 1 / 0).values == -np.inf).all()


@pytest.mark.parametrize(
    ("value", "error", "message"),
    [
        (lambda boards: 1 / 0, ZeroDivisionError, "division"),
        (lambda boards: 0, ValueError, r"returned shape \(\), but must return shape \(2,\)"),
        (lambda boards: ["a"] * len(boards), TypeError, "real numbers"),
        (lambda boards: [np.nan] * len(boards), ValueError, "is NaN, but must be finite"),
        ("net.npz", TypeError, "value is 'net.npz'"),
    ],
)
def test_a_fault_of_the_function_reaches_the_caller(value, error, message):
    with pytest.raises(error, match=message):
        expectimax([[2, 0], [0, 0]], value=value)
