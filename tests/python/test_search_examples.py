"""The examples on search, run briefly."""

import runpy
from pathlib import Path

import numpy as np
from click.testing import CliRunner

import tilefall
from tilefall import puyo


def example(name):
    return runpy.run_path(Path(__file__).parents[2] / "examples" / f"{name}.py")


def output(name, *arguments):
    return CliRunner().invoke(example(name)["main"], arguments, catch_exceptions=False).output


def test_monte_carlo_is_far_better_than_chance():
    printed = output("monte_carlo", "--games=4", "--playouts=10")
    assert int(printed.split("Mean score")[1].split()[0].replace(",", "")) > 5000


def test_the_puzzle_solver_finds_a_chain_or_says_that_there_is_none():
    assert "3-chain" in output("puyo_puzzle")
    assert example("puyo_puzzle")["solve"](puyo.parse("RRG..."), ["RR", "BB"], 1) == [0]
    assert "no solution" in output("puyo_puzzle", "--links=4")


def test_samegame_scores_by_its_rules_and_search_beats_greed():
    # The 2s go first, for 1. The columns close, and the four 1s give 4 and the bonus.
    board = np.array([[1, 2, 1], [1, 2, 1], [0, 2, 0]][::-1], np.uint8)
    assert example("samegame")["best_score"](board, 10) == 1005
    greedy, _, wide = (
        int(word.strip(":.")) for word in output("samegame").split()[-4:] if word[0].isdigit()
    )
    assert wide > greedy


def test_expert_data_covers_whole_games_with_a_legal_action_for_every_image(tmp_path):
    output("expert_data", str(tmp_path / "games.npz"), "--games=3", "--depth=1")
    with np.load(tmp_path / "games.npz") as data:
        game, boards, actions = data["game"], data["boards"], data["actions"]
    assert tilefall.move(boards, actions, exponents=True).moved.all()
    assert all(boards[game == each].max() >= 8 for each in range(3))


def test_two_plies_beat_the_greedy_opponent():
    assert int(output("two_ply", "--games=10").split()[1]) >= 8
