"""The search plans with the rules that are being played, and alike wherever it is called."""

import itertools

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from playing import GAME_2048, started

import tilefall
from tilefall import DOWN, LEFT, RIGHT, UP
from tilefall._games.twenty48.session import Twenty48Session
from tilefall.players import NTuple, expectimax

FLAGS = "spawn_on_noop", "lose_when_full", "chain_merges"


@pytest.fixture(scope="module")
def net():
    net = NTuple("5x4")
    net.train(500_000, seed=0, threads=1)
    return net


def penalty(boards):
    return -(4.0**boards).sum((1, 2))


@pytest.fixture(params=["heuristic", "network", "function"])
def value(request, net):
    return {"heuristic": None, "network": net, "function": penalty}[request.param]


def hint(board, **options):
    return Twenty48Session(0, options, board).best_action()


@pytest.mark.parametrize("flags", list(itertools.product([False, True], repeat=3)), ids=str)
def test_the_legal_moves_are_the_environments(flags):
    rules = dict(zip(FLAGS, flags, strict=True))
    envs = started(GAME_2048, 50, rows=2, columns=3, **rules)
    rng = np.random.default_rng(0)
    for _ in range(40):
        boards, *_, info = envs.step(rng.integers(4, size=50))
        values = expectimax(boards, depth=2, exponents=True, **rules).values
        assert_array_equal(np.isfinite(values), info["action_mask"])


@pytest.mark.parametrize("depth", [1, 2, None])
def test_a_board_is_not_filled_where_that_loses(value, depth):
    board = [[2, 4, 8, 16], [32, 64, 128, 256], [2, 4, 8, 16], [2, 64, 128, 0]]
    action, values = expectimax(board, value=value, depth=depth, lose_when_full=True)
    assert action in (UP, DOWN)
    assert np.isfinite(values[RIGHT])


@pytest.mark.parametrize("depth", [1, 2, None])
def test_a_win_is_taken_at_once(value, depth):
    board = [[512, 512, 0, 0], [256, 2, 0, 0], [256, 0, 0, 0], [0, 0, 0, 0]]
    assert expectimax(board, value=value, depth=depth, rules="console").action in (LEFT, RIGHT)


def test_the_hint_sees_a_win_by_chained_merges(net):
    board = [[0, 0, 0, 0], [0, 0, 0, 0], [2, 4, 2, 0], [512, 256, 128, 128]]
    for network in None, net:
        assert hint(board, rules="console", chain_merges=True, network=network) == RIGHT
    assert expectimax(board, rules="console", depth=1).values.max() < 1


def test_a_move_that_does_nothing_is_not_played_to_put_off_a_loss():
    result = tilefall.evaluate(
        "expectimax", spawn_on_noop=True, rows=2, columns=3, max_episode_steps=500
    )
    assert not result.truncated.any()


def test_the_console_game_is_won(net):
    for policy, least in ("expectimax", 0.85), (net, 0.7):
        result = tilefall.evaluate(policy, rules="console", depth=3, games=30)
        assert (result.largest >= 1024).mean() >= least


def late_and_early_boards():
    early = np.random.default_rng(0).integers(0, 6, (30, 4, 4))
    late = early.copy()
    early[:, 0, :3] = 12, 11, 9
    late[:, 0, :3] = 15, 13, 9
    return late, early


def test_a_network_is_shown_a_late_board_as_an_earlier_one(net):
    late, early = late_and_early_boards()
    choice = expectimax(late, value=net, exponents=True)
    assert_array_equal(choice.values, expectimax(early, value=net, exponents=True).values)
    assert [hint(board, network=net, exponents=True) for board in late] == choice.action.tolist()


@pytest.mark.parametrize("settings", [{"depth": 1}, {"prune": 0}, {"win_tile": 2**16}, {}])
def test_downgrading_is_off_where_exact_values_are_wanted(net, settings):
    def search(**more):
        return expectimax(late, value=net, exponents=True, **settings, **more).values

    late, _ = late_and_early_boards()
    assert np.array_equal(search(), search(downgrade=False)) == bool(settings)


def test_downgrading_keeps_the_legal_moves_and_leaves_early_boards_alone():
    def search(boards, downgrade):
        return expectimax(boards, depth=1, downgrade=downgrade, exponents=True).values

    late = np.random.default_rng(0).choice([0, 1, 2, *range(8, 19)], (2000, 3, 3))
    assert (search(late, True) != search(late, False)).any(axis=1).mean() > 0.7
    assert_array_equal(np.isfinite(search(late, True)), tilefall.legal_moves(late, exponents=True))
    early = np.minimum(late, 12)
    assert_array_equal(search(early, True), search(early, False))


@pytest.mark.parametrize(
    ("options", "error", "message"),
    [
        ({"rules": "modern"}, ValueError, "rules is 'modern'"),
        ({"win_tile": 100}, ValueError, "win_tile is 100, but must be a power of two"),
        ({"lose_when_full": "yes"}, TypeError, "lose_when_full is 'yes'"),
        ({"rules": "console", "downgrade": True}, ValueError, "downgrade is on, but must be off"),
        ({"colours": 3}, TypeError, "unexpected keyword argument 'colours'"),
    ],
)
def test_wrong_rules_are_refused(options, error, message):
    with pytest.raises(error, match=message):
        expectimax([[2, 0]], **options)
