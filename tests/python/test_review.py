"""Reviews, and solutions as players."""

import json
import pickle
from fractions import Fraction

import numpy as np
import pytest
from click.testing import CliRunner
from numpy.testing import assert_allclose, assert_array_equal

import tilefall
from tilefall import Play, Record, Solution, _cli, evaluate, review
from tilefall._games.catalogue import SESSIONS
from tilefall.players import NTuple, expectimax

SOLUTION = tilefall.solve(2, 3)
SIZE = {"rows": 2, "columns": 3}


def command(*arguments):
    return CliRunner().invoke(_cli.tilefall, [*map(str, arguments)], catch_exceptions=False)


def upward(boards, masks):
    return np.zeros(len(masks), int)


@pytest.fixture(scope="module")
def net():
    net = NTuple([range(6)], **SIZE)
    net.train(20_000, seed=0, threads=1)
    return net


@pytest.mark.parametrize(
    ("policy", "options"),
    [("random", {}), (upward, {"illegal_action": "end"}), (upward, {"max_illegal_actions": 3})],
)
def test_the_mean_loss_is_the_distance_from_perfect_play(policy, options):
    result = evaluate(policy, games=5000, **SIZE, **options)
    lost = [review(result.record(game), SOLUTION).lost.sum() for game in range(300)]
    assert np.mean(lost) == pytest.approx(SOLUTION.expected - result.mean, rel=0.03)


def test_a_move_loses_what_it_is_worth_less_than_the_best():
    session = SESSIONS["2048"](0, {}, [[8, 4], [2, 2]])
    session.press("left")
    result = review(Play(session).record, tilefall.solve(2, 2, goal=16))
    assert result.lost.tolist() == pytest.approx([0.9])  # After left, only a new 4 leads to 16.
    assert result.best.tolist() == [tilefall.RIGHT]
    assert "move 1: left lost 90.0%; best: right" in repr(result)


def test_an_illegal_move_that_the_game_outlives_loses_nothing():
    record = evaluate(upward, games=1, max_episode_steps=20, **SIZE).record()
    unmoved = (record.boards[1:] == record.boards[:-1]).all(axis=(1, 2))
    assert unmoved[-1]
    assert not review(record, SOLUTION).lost[unmoved].any()


def test_a_forfeit_loses_nothing_once_the_goal_is_made():
    record = evaluate(upward, games=1, illegal_action="end", **SIZE).record()
    assert record.boards.max() < 32
    assert review(record, tilefall.solve(2, 3, goal=32)).lost[-1] > 0.9
    session = SESSIONS["2048"](0, {"illegal_action": "end"}, [[4, 2, 0], [0, 0, 0]])
    session.episode.step(tilefall.UP)
    assert review(Play(session).record, tilefall.solve(2, 3, goal=4)).lost.tolist() == [0]


def test_a_network_reviews_by_its_search(net):
    record = evaluate("random", games=1, four_probability=0.5, **SIZE).record()
    action, values = expectimax(record.boards[:-1], value=net, depth=2, four_probability=0.5)
    lost, best = review(record, net, depth=2)
    assert_array_equal(best, action)
    assert_allclose(lost, values.max(axis=1) - values[np.arange(len(lost)), record.actions])
    assert lost.any()


def test_a_player_finds_no_fault_with_its_own_game(net):
    for player in net, SOLUTION:
        record = evaluate(player, games=1).record()
        result = review(record, player)
        assert_array_equal(result.best, record.actions)
        assert repr(result) == f"0 of {len(record.actions)} moves lost 0 points"
        assert result._repr_html_()


def test_a_game_with_no_moves_has_an_empty_review(net):
    record = Play(SESSIONS["2048"](0, SIZE)).record
    for player in net, SOLUTION:
        assert review(record, player).lost.shape == (0,)


@pytest.mark.parametrize(
    "options",
    [
        {"rows": 3, "columns": 2},
        {"rules": "console"},
        {"win_tile": 16},
        {"chain_merges": True},
        {"spawn_on_noop": True},
        {"lose_when_full": True},
    ],
)
def test_other_rules_are_refused(options, net):
    record = evaluate("random", games=1, **SIZE | options).record()
    for player in net, SOLUTION:
        with pytest.raises(ValueError, match=r"knows only the classic rules|must be the \w+'s"):
            review(record, player)
    with pytest.raises(ValueError, match="solution"):
        evaluate(SOLUTION, **options)
    with pytest.raises(ValueError, match="solution"):
        SESSIONS["2048"](0, {"solution": SOLUTION} | options)


def test_what_a_solution_cannot_do_is_refused():
    record = evaluate("random", games=1, four_probability=0.5, **SIZE).record()
    with pytest.raises(ValueError, match=r"four_probability is 0\.5, but must be the solution's"):
        review(record, SOLUTION)
    with pytest.raises(ValueError, match="plays only '2048'"):
        review(evaluate("random", "puyo", games=1).record(), SOLUTION)
    with pytest.raises(ValueError, match="plays only '2048'"):
        evaluate(SOLUTION, opponent="random")
    with pytest.raises(ValueError, match="depth is no setting of a solution"):
        evaluate(SOLUTION, depth=2)
    with pytest.raises(ValueError, match="observation is 'onehot'"):
        evaluate(SOLUTION, observation="onehot")
    with pytest.raises(ValueError, match="no game reaches"):
        SESSIONS["2048"](0, {"solution": SOLUTION}, [[32, 32, 32], [0, 0, 0]])
    with pytest.raises(ValueError, match="must be the solution's 2"):
        SESSIONS["2048"](0, {"solution": SOLUTION}, [[2, 2, 0]])
    with pytest.raises(TypeError, match="must be a Record"):
        review(record.boards, SOLUTION)
    with pytest.raises(TypeError, match="must be an NTuple, a Solution, Endgames or a path"):
        review(record, upward)


def test_a_solution_plays_by_its_own_settings_which_give_the_result_again():
    solution = tilefall.solve(2, 2, goal=32, four_probability=0.5)
    result = evaluate(solution, games=20_000, win_tile=32)
    assert result.rates[32] == pytest.approx(solution.expected, abs=0.01)
    assert "solution for 32" in repr(result)
    assert "seed=0, rows=2, columns=2, four_probability=0.5, win_tile=32" in repr(result)
    assert_array_equal(evaluate(solution, result.game, **result.settings).scores, result.scores)
    assert not review(result.record(), solution).lost.any()


def test_the_hint_is_the_solutions_move():
    board = [[2, 4, 0], [0, 0, 2]]
    session = SESSIONS["2048"](0, {"solution": SOLUTION}, board)
    session.press("?")
    direction = ["up", "right", "down", "left"][SOLUTION.choose(board).action]
    assert session.scene().status == f"Hint: {direction}"


def test_a_review_draws_its_worst_moves_and_a_bar_for_each():
    record = evaluate("random", games=1, **SIZE).record()
    result = pickle.loads(pickle.dumps(review(record, SOLUTION)))
    worst = result.lost.argmax()
    picture = tilefall.show(result)
    assert picture._panels[0].caption.startswith(f"move {worst + 1}: ")
    assert_array_equal(picture._panels[0].cells, record.observations[worst])
    _, *bars = picture._card().shapes
    assert len(bars) == len(result.lost)
    assert np.argmax([bar.height for bar in bars]) == worst


def test_a_long_review_keeps_its_tallest_bar():
    lost = np.zeros(10_000)
    lost[-1] = 5
    _, *bars = tilefall.show(tilefall.Review(lost, np.zeros(10_000, int)))._card().shapes
    assert [bar.height > 1 for bar in bars] == [False] * (len(bars) - 1) + [True]


def test_the_commands_solve_play_and_review(tmp_path, monkeypatch, net):
    monkeypatch.chdir(tmp_path)
    assert command("solve", "2x3", "-o", "best", "--threads", 1).output == f"{SOLUTION}\n"
    figures = json.loads(command("evaluate", "best", "--games", 5, "--json").output)
    assert figures["scores"] == evaluate(SOLUTION, games=5).scores.tolist()

    assert "Game over" in command("play", "2048", "--auto", "--solution", "best", "-o", "a").output
    assert command("review", "a", "best").output.startswith("0 of ")

    net.save("net")
    command("evaluate", "random", "--size", "2x3", "-o", "b")
    expected = review(Record.load("b"), net, depth=1)
    assert command("review", "b", "net", "--depth", 1).output == f"{expected}\n"
    figures = json.loads(command("review", "b", "net", "--depth", 1, "--json").output)
    assert figures == {"lost": expected.lost.tolist(), "best": expected.best.tolist()}
    command("review", "b", "best", "-o", "review.png")
    assert (tmp_path / "review.png").read_bytes().startswith(b"\x89PNG")

    command("solve", 2, "--goal", 16, "-o", "goal")
    assert Solution.load("goal").goal == 16


def test_solve_checks_its_path_first(tmp_path, monkeypatch):
    monkeypatch.setattr("tilefall._core.solve", None)
    with pytest.raises(FileNotFoundError):
        command("solve", 3, "-o", tmp_path / "missing" / "best")


def test_a_game_that_is_dealt_with_no_move_has_a_record_and_a_review():
    result = tilefall.evaluate("random", rows=1, columns=2, games=30)
    record = result.record(result.scores.argmin())
    assert sorted(record.boards[0].flat) == [2, 4]
    assert tilefall.review(record, tilefall.solve(1, 2)).lost.tolist() == [0]


def test_a_solution_takes_its_own_chance_of_a_four_in_any_form():
    chance = Fraction(1, 10)
    solved = tilefall.solve(2, 2, four_probability=chance)
    assert len(tilefall.evaluate(solved, four_probability=chance, games=3).scores) == 3


def test_a_players_file_that_is_cut_short_is_not_taken_for_one_kind(tmp_path):
    path = tmp_path / "cut"
    tilefall.solve(2, 2).save(path)
    path.write_bytes(path.read_bytes()[:-30])
    with pytest.raises(ValueError, match="cut: this is no network, solution or set"):
        tilefall.evaluate(path)
