"""The games as the environments play them, against the kernels and the stated odds."""

import itertools

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from playing import GAME_2048, PUYO, legal_actions, plain, play, started

import tilefall
from tilefall import DOWN, LEFT, RIGHT, UP

CORNER = [[1, 0], [0, 0]]


def transitions(envs, turns):
    """Yield each observation, legal actions for it, and the step's results."""
    before, _ = envs.reset(seed=0)
    for turn in range(turns):
        actions = legal_actions(envs.action_masks(), turn)
        step = envs.step(actions)
        yield before, actions, step
        before = step[0]


@pytest.mark.parametrize(("rows", "columns"), [(4, 4), (2, 2), (1, 5), (3, 5)])
def test_a_legal_move_adds_exactly_one_tile_also_from_a_full_board(rows, columns):
    envs, full_boards = started(GAME_2048, 67, rows=rows, columns=columns), 0
    for before, actions, (after, rewards, terminated, _, info) in transitions(envs, 150):
        slid, merged, moved = tilefall.move(before, actions, exponents=True)
        new = (after != slid)[moved]
        assert (new.sum((1, 2)) == 1).all()
        assert not slid[moved][new].any()
        assert set(after[moved][new]) <= {1, 2}
        assert_array_equal(rewards, merged)
        assert_array_equal(info["action_mask"], tilefall.legal_moves(after, exponents=True))
        assert_array_equal(terminated, ~info["action_mask"].any(1))
        full_boards += before[moved].all((1, 2)).sum()
    assert full_boards > 20


def chi_square(counts, odds):
    expected = counts.sum() * np.asarray(odds)
    return ((counts - expected) ** 2 / expected).sum()


@pytest.mark.parametrize(
    ("options", "four"), [({}, 0.1), ({"rules": "console"}, 0.5), ({"four_probability": 0.3}, 0.3)]
)
def test_a_new_tile_has_a_uniform_cell_and_the_right_odds(options, four):
    board = [[0, 3, 0, 0], [4, 5, 6, 0], [0, 0, 0, 0], [0, 0, 7, 0]]
    envs = started(GAME_2048, 30_000, board=board, **options)
    after = envs.step(np.full(30_000, LEFT))[0]
    spawned = after[:, tilefall.move(board, LEFT, exponents=True).board == 0]
    counts = np.array([(spawned == 1).sum(0), (spawned == 2).sum(0)])
    assert counts.sum() == 30_000
    # The bounds are the 99.9th percentiles for 21 degrees of freedom, and for 1.
    assert chi_square(counts, np.outer([1 - four, four], np.full(11, 1 / 11))) < 46.8
    assert chi_square(counts.sum(1), [1 - four, four]) < 10.83


def test_a_game_starts_with_two_tiles_on_uniform_cells():
    boards, _ = started(GAME_2048, 30_000).reset(seed=1)
    assert (np.count_nonzero(boards, axis=(1, 2)) == 2).all()
    assert chi_square(np.count_nonzero(boards, axis=0), 1 / 16) < 37.7  # as above, for 15


def test_the_puyo_mask_describes_the_returned_field():
    deaths = 0
    for _, _, (after, _, terminated, _, info) in transitions(started(PUYO, 67), 100):
        assert_array_equal(terminated, after["field"][:, 1, 2] > 0)
        legal = tilefall.puyo.legal_placements(after["field"])
        assert_array_equal(info["action_mask"], legal & ~terminated[:, None])
        deaths += terminated.sum()
    assert deaths > 67


@pytest.mark.parametrize("reward", ["score", "chains"])
def test_a_puyo_step_is_the_chosen_afterstate(reward):
    envs, total = started(PUYO, 67, reward=reward), 0
    for before, actions, (after, rewards, *_) in transitions(envs, 60):
        live = before["field"][:, 1, 2] == 0
        outcomes = tilefall.puyo.afterstates(before["field"], before["pairs"][:, 0])
        assert_array_equal(after["field"][live], outcomes.field[live, actions[live]])
        assert_array_equal(after["pairs"][live, :2], before["pairs"][live, 1:])
        assert_array_equal(rewards[live], getattr(outcomes, reward)[live, actions[live]])
        total += rewards.sum()
    assert total > 0


def corner(**options):
    return started(GAME_2048, rows=2, columns=2, board=CORNER, **options)


def test_an_illegal_move_changes_neither_the_board_nor_later_spawns():
    env = corner()
    board, *outcome, info = env.step(UP)
    assert (board.tolist(), outcome, info["score"]) == (CORNER, [0, False, False], 0)
    assert plain(play(env, 10)) == plain(play(corner(), 10))


def test_a_hundred_illegal_moves_in_a_row_truncate():
    env = corner()
    assert [env.step(UP)[3] for _ in range(100)] == [False] * 99 + [True]
    env = corner(max_illegal_actions=None)
    assert not any(env.step(UP)[3] for _ in range(300))


def test_a_legal_move_restarts_the_count_of_illegal_ones():
    env = started(GAME_2048, rows=1, columns=8, max_illegal_actions=2)
    for _ in range(3):
        assert not env.step(UP)[3]
        play(env, 1)
    assert [env.step(UP)[3], env.step(DOWN)[3]] == [False, True]


def test_an_illegal_move_can_cost_end_the_game_or_raise():
    assert corner(illegal_penalty=2.5).step(UP)[1:4] == (-2.5, False, False)
    assert corner(illegal_action="end").step(UP)[1:4] == (0, True, False)
    envs = corner(num_envs=2, illegal_action="raise")
    before = envs.save_state()
    with pytest.raises(ValueError, match="legal"):
        envs.step([RIGHT, UP])
    assert envs.save_state() == before


@pytest.mark.parametrize(
    ("name", "value", "board", "differs"),
    [
        ("spawn_on_noop", True, [[3, 0, 0, 0]], lambda step: np.count_nonzero(step[0]) == 2),
        ("win_tile", 1024, [[9, 9, 0, 0], [0] * 4, [0] * 4], lambda step: step[2]),
        ("lose_when_full", True, [[0, 5, 3, 4], [5, 6, 7, 8]], lambda step: step[2]),
    ],
)
def test_each_console_rule_is_an_option_of_its_own(name, value, board, differs):
    classic = {"win_tile": None}.get(name, False)
    for rules, override in itertools.product(
        ["classic", "console"], [{}, {name: value}, {name: classic}]
    ):
        env = started(GAME_2048, rows=len(board), board=board, rules=rules, **override)
        assert differs(env.step(LEFT)) == bool(override.get(name, rules == "console"))


def test_games_start_from_one_board_or_a_board_each():
    boards = np.random.default_rng(0).integers(0, 3, (3, 4, 4))
    envs = started(GAME_2048, 3)
    assert_array_equal(envs.reset(options={"board": boards})[0], boards)
    assert_array_equal(envs.reset(options={"board": boards[1]})[0], boards[[1, 1, 1]])
    field = np.zeros((13, 6), int)
    field[-1] = [1, 2, 3, 4, 6, 0]
    assert_array_equal(started(PUYO).reset(options={"board": field})[0]["field"], field)


def test_only_the_boards_of_the_slots_being_reset_must_be_playable():
    envs, boards = started(GAME_2048, 3), np.zeros((3, 4, 4), int)
    boards[0] = np.eye(4)
    seen, _ = envs.reset(options={"board": boards, "reset_mask": np.array([True, False, False])})
    assert seen[0].tolist() == boards[0].tolist()
    with pytest.raises(ValueError, match=r"board\[2\] is 0"):
        envs.reset(options={"board": boards, "reset_mask": np.array([True, False, True])})


def test_a_game_that_starts_lost_ends_even_if_illegal_actions_raise():
    env = started(GAME_2048, rows=2, columns=2, illegal_action="raise")
    env.reset(options={"board": [[1, 2], [2, 1]]})
    assert env.step(0)[2] is True
