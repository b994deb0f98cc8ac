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
    """A lost board is worth -70."""
    after, reward, moved = tilefall.afterstates(board, exponents=True)
    if depth == 1:
        return np.where(moved, reward + uneven(after), -np.inf)
    for direction in np.flatnonzero(moved):
        spawns = zip(*tilefall.spawn_outcomes(after[direction], exponents=True), strict=True)
        best = [(worths(each, depth - 1).max(), chance) for each, chance in spawns if chance]
        reward = reward + np.eye(4)[direction] * sum(max(b, -70) * c for b, c in best)
    return np.where(moved, reward, -np.inf)


@pytest.mark.parametrize(("shape", "depth"), [((4, 4), 1), ((4, 5), 2), ((2, 3), 3), ((2, 2), 5)])
def test_without_pruning_it_is_plain_recursion(shape, depth):
    boards = crowded(10, *shape)
    ours = expectimax(boards, value=uneven, depth=depth, prune=0, lost=-70, exponents=True)
    assert_allclose(ours.values, [worths(board, depth) for board in boards], atol=1e-9)
    assert_array_equal(ours.action, ours.values.argmax(axis=1))


@pytest.mark.parametrize("offset", [9000, 49, 0, -9000])
@pytest.mark.parametrize("rules", [{}, {"rules": "console", "win_tile": 32}])
def test_a_board_does_not_depend_on_its_batch(offset, rules):
    boards = crowded(40, 3, 3).clip(max=3)
    options = {"value": lambda boards: offset + uneven(boards), "depth": 4, "exponents": True}
    options |= rules
    alone = [expectimax(board, **options).values for board in boards]
    assert_allclose(expectimax(boards, **options).values, alone, rtol=1e-12)


FATAL_LEFT = [[32, 16, 8], [0, 2, 8]]


@pytest.mark.parametrize("worth", [-1e3, -1e9, -1e300])
def test_losing_looks_worse_than_any_penalty(worth):
    values = expectimax(FATAL_LEFT, value=lambda boards: np.full(len(boards), worth)).values
    assert -np.inf < values[tilefall.LEFT] < values[tilefall.UP]


def test_losing_looks_worse_than_a_penalty_that_only_later_boards_have():
    def later(boards):
        return np.where((2.0**boards * (boards > 0)).sum((1, 2)) > 66, -1e6, 0)

    assert expectimax(FATAL_LEFT, value=later, depth=2).action != tilefall.LEFT


def test_a_lost_board_is_worth_nothing_if_no_value_is_negative():
    boards = crowded(100, 3, 3)
    options = {"value": lambda boards: 50 + uneven(boards), "depth": 4, "exponents": True}
    assert_array_equal(*(expectimax(boards, lost=lost, **options).values for lost in (None, 0)))


@pytest.mark.parametrize("shift", [-5000, -1e6, 1e6])
def test_a_shifted_value_is_pruned_alike(shift):
    def search(shift, **more):
        def value(boards):
            return 5000 + shift + 10 * uneven(boards)

        boards = crowded(30, 4, 4)
        return expectimax(boards, value=value, lost=shift, exponents=True, **more).values - shift

    assert not np.allclose(search(0), search(0, prune=0))
    assert_allclose(search(shift), search(0), atol=1e-5)


@pytest.mark.parametrize(
    ("options", "message"),
    [({"lost": 0}, "given with a value"), ({"lost": np.nan, "value": uneven}, "must be finite")],
)
def test_a_wrong_worth_of_losing_is_refused(options, message):
    with pytest.raises(ValueError, match=f"lost is .*{message}"):
        expectimax(FATAL_LEFT, **options)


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
