"""A game as a row, which any environment with the same rules takes."""

import numpy as np
import pytest
from playing import GAME_2048, PUYO, VERSUS, legal_actions, plain, play, started

from tilefall.envs import VectorEnv

ALL_IDS = [GAME_2048, PUYO, VERSUS]


def midgame(env_id, num_envs, **options):
    env = started(env_id, num_envs, **options)
    play(env, 12)
    return env


@pytest.mark.parametrize("env_id", ALL_IDS)
def test_clones_play_as_their_originals_through_the_end_of_the_game(env_id):
    real = midgame(env_id, 5, max_episode_steps=30)
    picks = np.array([4, 0, 0, 2, 4, 1, 3, 4, 1])
    model = started(env_id, len(picks), seed=1, max_episode_steps=30)
    model.restore_state(real.snapshots()[picks], same_future=True)
    for turn in range(40):
        actions = legal_actions(real.action_masks(), turn)
        _, *results, info = real.step(actions)
        _, *cloned, cloned_info = model.step(actions[picks])
        assert plain(cloned) == plain([each[picks] for each in results])
        assert plain(cloned_info) == plain({name: each[picks] for name, each in info.items()})
    assert np.array_equal(model.snapshots(), real.snapshots()[picks])


def test_a_game_for_two_is_one_row_whoever_plays_its_seats():
    rows = midgame(VERSUS, 6, opponent="self").snapshots()
    assert (len(rows), rows.dtype) == (3, np.uint8)
    single = started(VERSUS, opponent="random")
    single.restore_state(rows[2:], same_future=True)
    assert np.array_equal(single.snapshots(), rows[2:])


def test_each_clone_gets_a_future_of_its_own_and_needs_no_reset():
    rows = started(PUYO).snapshots()
    model = VectorEnv("puyo", 50)
    model.restore_state(np.broadcast_to(rows, (50, rows.shape[1])), seed=0)
    pairs = model.step(np.zeros(50, int))[0]["pairs"]
    assert len(np.unique(pairs[:, :2], axis=0)) == 1
    assert len(np.unique(pairs[:, 2], axis=0)) > 8


@pytest.mark.parametrize("form", [np.asfortranarray, list, np.ndarray.tolist, np.int64])
def test_rows_may_come_in_any_form(form):
    rows = midgame(PUYO, 3).snapshots()
    model = started(PUYO, 3)
    model.restore_state(form(rows), same_future=True)
    assert np.array_equal(model.snapshots(), rows)


@pytest.mark.parametrize("env_id", ALL_IDS)
def test_a_row_with_any_byte_changed_is_named_and_changes_nothing(env_id):
    rows = midgame(env_id, 2).snapshots()
    model = started(env_id, 2)
    before = model.save_state()
    for at in range(rows.shape[1]):
        damaged = rows.copy()
        damaged[1, at] ^= 1
        with pytest.raises(ValueError, match=r"^state\[1\] is damaged"):
            model.restore_state(damaged)
    assert model.save_state() == before


@pytest.mark.parametrize("options", [{"rows": 2, "columns": 8}, {"rules": "console"}])
def test_rows_of_other_rules_are_refused_though_they_are_as_long(options):
    with pytest.raises(ValueError, match=r"^state\[0\] is .* of other games.* 2048 4x4"):
        started(GAME_2048).restore_state(started(GAME_2048, **options).snapshots())


@pytest.mark.parametrize("index", [0, slice(1), (slice(None), slice(1, None)), None])
def test_rows_of_another_shape_are_refused(index):
    envs = started(GAME_2048, 2)
    with pytest.raises(ValueError, match=r"must have shape \(2, \d+\)"):
        envs.restore_state(envs.snapshots()[index])


def test_there_is_no_snapshot_before_a_reset():
    with pytest.raises(ValueError, match="reset before a snapshot"):
        VectorEnv("2048", 2).snapshots()
