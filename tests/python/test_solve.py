"""The solver, held to published figures, and its files."""

import pickle
import zipfile

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import tilefall
from tilefall import Solution, solve

BOARD = [[2, 2, 0], [0, 0, 0]]


@pytest.fixture(scope="module")
def solution():
    return solve(2, 3)


@pytest.mark.parametrize(
    ("size", "states", "score"),
    [((2, 2), 110, 66.964149), ((3, 2), 21_752, 480.258272), ((2, 4), 4_980_767, 2641.873036)],
)
def test_the_best_mean_score(size, states, score):
    solved = solve(*size)
    assert (solved.states, round(solved.expected, 6)) == (states, score)


@pytest.mark.parametrize(("goal", "chance"), [(4, 1), (64, 0.939264), (128, 0.056992), (256, 0)])
def test_the_best_chance_of_a_tile(goal, chance):
    assert round(solve(2, 3, goal=goal).expected, 6) == chance


def test_a_move_is_worth_its_reward_and_the_average_of_the_best_replies(solution):
    after = tilefall.afterstates(BOARD)
    for direction in np.flatnonzero(after.moved):
        boards, chances = tilefall.spawn_outcomes(after.board[direction])
        replies = solution.choose(boards[chances > 0]).values.max(axis=1)
        worth = after.reward[direction] + replies @ chances[chances > 0]
        assert_allclose(solution.choose(BOARD).values[direction], worth, rtol=1e-6)


def test_threads_change_nothing(tmp_path):
    for threads in 1, 3:
        solve(1, 7, threads=threads).save(tmp_path / str(threads))
    one, three = np.load(tmp_path / "1"), np.load(tmp_path / "3")
    with one, three:
        for name in one:
            assert_array_equal(one[name], three[name])


@pytest.mark.parametrize(
    ("arguments", "options", "cause"),
    [
        ((4, 4), {}, r"rows \* columns is 16"),
        ((2, 5), {}, r"rows \* columns is 10"),
        ((1, 1), {}, r"rows \* columns is 1"),
        ((10**30, 2), {}, "rows is"),
        ((2, 2), {"goal": 24}, "goal is 24"),
        ((2, 2), {"four_probability": 2}, "four_probability is 2"),
    ],
)
def test_a_bad_problem_is_refused(arguments, options, cause):
    with pytest.raises(ValueError, match=cause):
        solve(*arguments, **options)


@pytest.mark.parametrize(
    "board",
    [[[0] * 3] * 2, [[2, 0, 0], [0] * 3], [[8, 8, 0], [0] * 3], [[2**20, 2, 0], [0] * 3]],
)
def test_a_board_that_no_game_reaches_is_refused(solution, board):
    with pytest.raises(ValueError, match=r"^boards is a board that no game reaches"):
        solution.choose(board)
    with pytest.raises(ValueError, match=r"^boards\[1, 0\] is a board that no game reaches"):
        solution.choose([[BOARD], [board]])


def test_a_board_of_another_size_is_refused(solution):
    with pytest.raises(ValueError, match="is 3x2, but must be 2x3"):
        solution.choose(np.transpose(BOARD))


def test_a_solution_is_stored_whole(tmp_path):
    solved = solve(2, 3, goal=64, four_probability=0.5)
    solved.save(tmp_path / "file")
    for copy in Solution.load(tmp_path / "file"), pickle.loads(pickle.dumps(solved)):
        assert (repr(copy), copy.four_probability) == (repr(solved), 0.5)
        assert_array_equal(copy.choose(BOARD).values, solved.choose(BOARD).values)


def test_a_file_with_a_flipped_bit_is_refused_or_whole(tmp_path):
    solved, path = solve(1, 3), tmp_path / "file"
    solved.save(path)
    data, refused = path.read_bytes(), 0
    for place in range(0, len(data), 7):
        path.write_bytes(data[:place] + bytes([data[place] ^ 4]) + data[place + 1 :])
        try:
            loaded = Solution.load(path)
        except ValueError:
            refused += 1
            continue
        assert pickle.dumps(loaded) == pickle.dumps(solved)
    assert refused > len(data) / 14


def test_another_kind_of_file_is_refused_by_name(tmp_path):
    tilefall.players.NTuple([[0]]).save(tmp_path / "network")
    np.savez(tmp_path / "newer.npz", format=2)
    with zipfile.ZipFile(tmp_path / "empty", "w"):
        pass
    causes = {"network": "format 2|no solution", "newer.npz": "format 2", "empty": "no solution"}
    for name, cause in causes.items():
        with pytest.raises(ValueError, match=f"{name}: .*({cause})"):
            Solution.load(tmp_path / name)
