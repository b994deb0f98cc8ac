"""Endgame tables, kept narrow so that they are built in seconds."""

import pickle

import numpy as np
import pytest
from click.testing import CliRunner
from numpy.testing import assert_array_equal

import tilefall
from tilefall import Endgames, _cli, _core
from tilefall._games.catalogue import SESSIONS

BOARD = [[16384, 8192, 1024, 2], [16, 4, 2, 0], [2, 0, 0, 0], [0, 0, 0, 0]]


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    path = tmp_path_factory.mktemp("tables") / "tables.npz"
    result = CliRunner().invoke(_cli.tilefall, ["endgames", "--width", "100", "-o", str(path)])
    assert result.output.startswith("Endgame tables of 48")
    return path


@pytest.fixture(scope="module")
def tables(saved):
    return Endgames.load(saved)


def test_the_large_tiles_stay_where_they_are_in_any_turn_of_the_board(tables):
    images = tilefall.symmetries(BOARD).board
    action, values = tables.choose(images)
    assert_array_equal(np.isfinite(values), tilefall.legal_moves(images))
    assert_array_equal(np.sort(values), np.sort(values[[0] * 8]))
    assert_array_equal(tilefall.move(images, action).board >= 1024, images >= 1024)


def test_a_table_serves_any_large_tiles(tables):
    early = np.array([[4096, 2048, 1024, 2], [4, 0, 0, 0], [0, 2, 0, 0], [0, 0, 0, 0]])
    late = early.copy()
    late[0, :2] = 65536, 16384
    best = tables.choose([early, late]).values.max(axis=1)
    assert best[0] == best[1] > 0.9


def test_a_goal_that_is_made_is_merged(tables):
    board = [[8192, 4096, 2048, 2], [2, 4, 2048, 8], [0, 0, 2, 4], [0, 0, 0, 0]]
    assert tables.choose(board).action == tilefall.UP


@pytest.mark.parametrize(
    "board",
    [
        [[2048, 512, 512, 8], [16, 8, 4, 8], [8, 16, 64, 16], [2, 8, 4, 32]],
        [[4096, 2048, 1024, 32], [512, 512, 16, 32], [8, 2, 8, 16], [16, 8, 16, 32]],
    ],
)
def test_a_1024_is_not_made_at_the_cost_of_the_game(tables, board):
    action, values = tables.choose(board)
    assert action != tilefall.LEFT
    assert values[tilefall.LEFT] == pytest.approx(0, abs=1e-9)


def test_a_tile_above_the_goal_is_not_pushed_to_where_the_goal_belongs(tables):
    board = [[16384, 4096, 1024, 8], [256, 2048, 128, 0], [64, 32, 8, 0], [4, 2, 4, 2]]
    assert tables.choose(board, depth=4).action != tilefall.RIGHT


def test_they_are_stored_whole(tables, tmp_path):
    tables.save(tmp_path / "copy")
    for copy in Endgames.load(tmp_path / "copy"), pickle.loads(pickle.dumps(tables)):
        assert repr(copy) == repr(tables)
        assert_array_equal(copy.choose(BOARD).values, tables.choose(BOARD).values)


def test_a_file_that_is_cut_short_or_of_another_kind_is_refused(saved, tmp_path):
    (tmp_path / "short.npz").write_bytes(saved.read_bytes()[:-1000])
    tilefall.solve(2, 2).save(tmp_path / "solution.npz")
    for name in "short.npz", "solution.npz":
        with pytest.raises(ValueError, match=f"{name}: this is no set of endgame tables"):
            Endgames.load(tmp_path / name)


@pytest.mark.parametrize(
    ("damage", "message"),
    [(lambda values: values[:3], "differ in length"), (lambda values: values * np.nan, "0 to 1")],
)
def test_arrays_that_make_no_table_are_refused(saved, tmp_path, damage, message):
    with np.load(saved) as arrays:
        np.savez(tmp_path / "odd.npz", **{**arrays, "values_2": damage(arrays["values_2"])})
    with pytest.raises(ValueError, match=f"odd.npz: .*damaged.*{message}"):
        Endgames.load(tmp_path / "odd.npz")


def test_evaluate_and_review_take_the_file(saved):
    result = tilefall.evaluate(saved, games=2, depth=2, max_episode_steps=1200)
    assert result.largest.max() == 2048
    assert result.settings["depth"] == 2
    assert not tilefall.review(result.record(0), saved, depth=2).lost.any()
    at_random = tilefall.evaluate("random", games=1).record(0)
    assert "of the tables' value" in repr(tilefall.review(at_random, saved))


def test_the_hint_is_their_move(tables, saved):
    session = SESSIONS["2048"](0, {"endgames": saved}, BOARD)
    session.press("?")
    direction = ["up", "right", "down", "left"][tables.choose(BOARD).action]
    assert session.scene().status == f"Hint: {direction}"


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"rows": 3}, "rows is 3, but must be the endgame player's 4"),
        ({"chain_merges": True}, "knows only the classic rules"),
        ({"prune": 0.1}, "prune is no setting of endgame tables"),
        ({"depth": 13}, "depth is 13, but must be from 1 to 12"),
    ],
)
def test_another_game_or_setting_is_refused(tables, options, message):
    with pytest.raises(ValueError, match=message):
        tilefall.evaluate(tables, **options)


def test_a_board_of_another_size_is_refused(tables):
    with pytest.raises(ValueError, match="is 2x2, but must be 4x4"):
        tables.choose([[2, 0], [0, 0]])


def test_what_memory_cannot_hold_is_refused_at_once(monkeypatch):
    monkeypatch.setattr("tilefall._support.memory.free_bytes", lambda: 1e9)
    with pytest.raises(MemoryError, match="width is too large"):
        Endgames.build()


def test_progress_is_told_and_can_stop_the_build():
    told = []

    def show(percent):
        told.append(percent)
        if percent == 3:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        _core.build_endgames(100, None, show)
    assert told == [1, 2, 3]
