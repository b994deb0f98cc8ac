import hashlib

import numpy as np
import pytest
from boundary import assert_same, in_new_process
from numpy.testing import assert_allclose, assert_array_equal

import tilefall
from tilefall.players import Choice, expectimax

LOST = [[2, 4, 2, 4], [4, 2, 4, 2]] * 2


def random_exponents(shape, count=12):
    tiles = np.array([0, 1, 2, 3, 4, 5, 16, 48], np.uint8)
    return np.random.default_rng(shape).choice(tiles, (count, *shape))


def test_a_single_board_gives_a_plain_action():
    choice = expectimax([[2, 4], [0, 0]])
    assert isinstance(choice, Choice)
    assert type(choice.action) is int
    assert choice.action == tilefall.DOWN
    assert choice.values.shape == (4,)


@pytest.mark.parametrize("batch", [(0,), (3,), (2, 0), (2, 3)])
def test_results_have_the_shape_of_the_batch(batch):
    action, values = expectimax(np.full((*batch, 3, 4), 2), depth=2)
    assert (action.shape, action.dtype) == (batch, np.int64)
    assert (values.shape, values.dtype) == ((*batch, 4), np.float64)


@pytest.mark.parametrize(
    "shape", [(1, 1), (1, 5), (2, 2), (4, 4), (5, 4), (6, 6), (9, 9), (128, 128)]
)
def test_exactly_the_legal_moves_have_a_value_and_the_best_is_chosen(shape):
    boards = random_exponents(shape, 4)
    action, values = expectimax(boards, exponents=True)
    legal = tilefall.legal_moves(boards, exponents=True)
    assert_array_equal(values != -np.inf, legal)
    assert ((values[legal] >= 0) & (values[legal] <= 1)).all()
    assert_array_equal(action, values.argmax(-1))


def test_a_board_with_no_move_does_not_fail_the_batch():
    action, values = expectimax([LOST, np.zeros((4, 4)), np.eye(4) * 2])
    assert action[:2].tolist() == [0, 0]
    assert (values[:2] == -np.inf).all()
    assert np.isfinite(values[2]).all()


def test_a_move_that_is_sure_to_lose_is_still_chosen_over_an_illegal_one():
    action, values = expectimax([[0, 8, 16]])
    assert action == tilefall.LEFT
    assert values.tolist() == [-np.inf, -np.inf, -np.inf, 0]


def test_the_chance_of_a_four_decides_whether_a_move_survives():
    left = [expectimax([[0, 8, 4]], depth=2, four_probability=p).values[3] for p in (0, 0.25, 1)]
    assert left[0] == 0
    assert left[1] == pytest.approx(left[2] / 4)
    assert left[2] > 0


def test_a_search_too_wide_for_one_layer_averages_the_searches_one_move_shorter():
    board = [[0, 8, 0, 0], [0, 0, 0, 32], [16, 0, 64, 0], [0, 0, 0, 0]]
    spawned, probability = tilefall.spawn_outcomes(tilefall.afterstates(board).board)
    best = expectimax(spawned, depth=4, prune=0).values.max(-1)
    values = expectimax(board, depth=5, prune=0).values
    assert_allclose(values, (probability * best).sum(-1), rtol=1e-12)


@pytest.mark.parametrize("top", [15, 16, 31, 32, 48])
def test_the_largest_tiles_merge_only_with_their_equals(top):
    board = np.array([[top, top, 3, 4], [1, 2, 1, 2], [2, 1, 2, 1], [1, 2, 1, 2]])
    assert np.isfinite(expectimax(2**board).values).tolist() == [False, True, False, True]
    board[0, 1] -= 1
    assert (expectimax(2**board).values == -np.inf).all()


def test_values_depend_on_neither_threads_nor_batch_nor_order_nor_units():
    boards = random_exponents((4, 4))
    expected = expectimax(boards, exponents=True, threads=1)
    assert_same(expectimax(boards, exponents=True, threads=3), expected)
    assert_same(expectimax(np.where(boards, 2 ** boards.astype(np.int64), 0)), expected)
    for board, values in zip(boards[::-1], expected.values[::-1], strict=True):
        assert_array_equal(expectimax(board, exponents=True).values, values)


@pytest.mark.parametrize("shape", [(4, 4), (3, 5)])
def test_a_turned_board_has_turned_values(shape):
    boards = np.minimum(random_exponents(shape), 9)
    values = expectimax(boards, depth=2, prune=0, exponents=True).values
    turned = expectimax(np.rot90(boards, axes=(2, 1)), depth=2, prune=0, exponents=True).values
    assert_allclose(turned, np.roll(values, 1, axis=-1), rtol=1e-5)


@pytest.mark.parametrize(("shape", "moves"), [((3, 3), 100), ((4, 4), 1000), ((3, 6), 1000)])
def test_it_outlives_random_play_by_far(shape, moves):
    boards = tilefall.spawn(np.zeros((8, *shape)), seed=0)
    for seed in range(1, moves):
        after = tilefall.move(boards, expectimax(boards, depth=3).action)
        boards = tilefall.spawn(after.board, seed=seed)
    assert after.moved.sum() >= 6


@pytest.mark.parametrize(
    ("options", "error", "message"),
    [
        ({"depth": 0}, ValueError, "depth is 0, but must be from 1 to 12"),
        ({"depth": 13}, ValueError, "depth is 13"),
        ({"depth": 2.0}, TypeError, "depth is 2.0"),
        ({"prune": -0.1}, ValueError, "prune is -0.1, but must be from 0 to 1"),
        ({"prune": np.nan}, ValueError, "prune is NaN"),
        ({"prune": "no"}, TypeError, "prune is 'no'"),
        ({"four_probability": 2}, ValueError, "four_probability is 2"),
        ({"exponents": True}, ValueError, r"boards\[0, 1\] is 64"),
    ],
)
def test_wrong_arguments_are_named(options, error, message):
    with pytest.raises(error, match=message):
        expectimax(np.array([[2, 64]], np.uint8), **options)


@pytest.mark.parametrize("threads", [1, 2])
def test_ctrl_c_ends_a_search_that_would_take_years(threads):
    script = f"""
        import signal, threading

        signal.signal(signal.SIGINT, signal.default_int_handler)
        threading.Timer(0.3, signal.raise_signal, [signal.SIGINT]).start()
        try:
            tilefall.players.expectimax([np.eye(8) * 2] * 2, depth=12, prune=0, threads={threads})
        except KeyboardInterrupt:
            print("stopped")
    """
    assert in_new_process(script, timeout=60) == "stopped"


@pytest.mark.parametrize(
    ("shape", "options", "digest"),
    [
        ((4, 4), {}, "1c0044b0ae542a28"),
        ((4, 4), {"depth": 3, "prune": 0.02}, "fe27513c7f963064"),
        ((3, 5), {"depth": 2, "four_probability": 0.6}, "4ecb4e866cf16ef2"),
        ((7, 7), {}, "ee7311aea09132de"),
    ],
)
def test_the_released_answers_stay_to_the_bit(shape, options, digest):
    boards = (np.arange(6 * shape[0] * shape[1]) ** 2 * 7919 % 1009 % 11 % 10).reshape(6, *shape)
    values = expectimax(boards, exponents=True, **options).values
    assert hashlib.sha256(values.astype("<f8").tobytes()).hexdigest()[:16] == digest
