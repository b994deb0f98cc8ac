"""Batching: autoreset, partial resets, seeds, threads and refused calls."""

import gymnasium
import numpy as np
import pytest
from playing import GAME_2048, IDS, MODES, OBSERVATIONS, PUYO, VERSUS, plain, play, started

ROWS = 16


@pytest.mark.parametrize("mode", MODES)
@pytest.mark.parametrize(
    ("env_id", "options"),
    [
        (GAME_2048, {"max_episode_steps": 140, "max_illegal_actions": 4}),
        (GAME_2048, {"max_episode_steps": 22, "rows": 2, "columns": 3, "observation": "onehot"}),
        (GAME_2048, {"max_episode_steps": 45, "rules": "console", "observation_key": "board"}),
        (PUYO, {"max_episode_steps": 40, "illegal_penalty": 1.5}),
        (PUYO, {"max_episode_steps": 12, "rows": 6, "k": 3, "observation": "flat"}),
    ],
)
def test_the_native_env_equals_sync_vector_env(env_id, options, mode):
    ours = gymnasium.make_vec(env_id, 5, autoreset_mode=mode, **options)
    theirs = gymnasium.make_vec(env_id, 5, "sync", {"autoreset_mode": mode}, **options)
    seeds = [3, 0, 2**70, 3, 12]
    assert plain(ours.reset(seed=seeds)) == plain(theirs.reset(seed=seeds))
    endings, turns = np.zeros(2), 5 * options["max_episode_steps"]
    for actions in np.random.default_rng(0).integers(ours.single_action_space.n, size=(turns, 5)):
        step = ours.step(actions)
        assert plain(step) == plain(theirs.step(actions))
        endings += np.sum(step[2:4], axis=1)
        if mode == "Disabled" and (ended := step[2] | step[3]).any():
            assert shown(ours, ended) == shown(theirs, ended)
    assert endings.all()
    assert endings.sum() >= 20


def shown(envs, mask, seed=None):
    """Reset some slots, and keep the rows of the info that its masks call real."""
    observations, info = envs.reset(seed=seed, options={"reset_mask": mask})
    real = {key: (info[key][info[f"_{key}"]], info[f"_{key}"]) for key in ("action_mask", "score")}
    return plain([observations, real])


@pytest.mark.parametrize("mode", MODES[:2])
@pytest.mark.parametrize("env_id", IDS)
def test_a_partial_reset_seeds_only_its_slots_and_clears_their_autoreset(env_id, mode):
    ours = gymnasium.make_vec(env_id, 3, autoreset_mode=mode, max_episode_steps=2)
    theirs = gymnasium.make_vec(env_id, 3, "sync", {"autoreset_mode": mode}, max_episode_steps=2)

    def history(envs):
        envs.reset(seed=[1, 2, 3])
        steps = [envs.step([1, 2, 3]) for _ in range(2)]
        steps.append(shown(envs, np.array([True, True, False]), seed=[4, None, 6]))
        return plain([*steps, *(envs.step([3, 0, 1]) for _ in range(5))])

    assert history(ours) == history(theirs)


def test_the_reset_mask_stays_in_the_options_for_wrappers_to_see():
    options = {"reset_mask": np.array([True, False])}
    started(GAME_2048, 2).reset(options=options)
    assert "reset_mask" in options


@pytest.mark.parametrize("env_id", IDS)
def test_neighbouring_seeds_share_no_game(env_id):
    def games(seed):
        envs = started(env_id, 256, seed=seed)
        seen = [envs.step(np.full(256, turn % 4))[0] for turn in range(12)]
        boards = np.stack([each["field"] if env_id == PUYO else each for each in seen], axis=1)
        return {game.tobytes() for game in boards}

    assert len(games(0) | games(1)) == 512


def first_rows(value):
    """A larger batch has final entries on more steps, so they count only if these rows have any."""
    if isinstance(value, dict):
        ended = np.any(value.get("_final_obs", [])[:ROWS])
        return [
            (key, first_rows(part)) for key, part in value.items() if ended or "final" not in key
        ]
    return [*map(first_rows, value)] if isinstance(value, tuple) else plain(value[:ROWS])


@pytest.mark.parametrize("observation", OBSERVATIONS)
@pytest.mark.parametrize("mode", MODES[:2])
@pytest.mark.parametrize("env_id", [*IDS, VERSUS])
def test_a_slot_does_not_depend_on_the_size_of_the_batch(env_id, mode, observation):
    """A small batch is reported by code of its own, from space that holds the step before."""
    options = {"autoreset_mode": mode, "observation": observation, "max_episode_steps": 70}
    options |= {"opponent": "self"} if env_id == VERSUS else {}
    few, many = (started(env_id, count, **options) for count in (ROWS, 600))
    for actions in np.random.default_rng(0).integers(few.single_action_space.n, size=(150, 600)):
        small, large = few.step(actions[:ROWS]), many.step(actions)
        assert first_rows(small) == first_rows(large)


@pytest.mark.parametrize("env_id", IDS)
def test_no_seed_is_fresh_entropy_and_later_resets_carry_on(env_id):
    assert plain(play(started(env_id, 8, seed=None), 9)) != plain(
        play(started(env_id, 8, seed=None), 9)
    )
    envs = gymnasium.make_vec(env_id, 8)
    first, second = envs.reset(seed=np.int64(5)), envs.reset()
    assert plain(first) != plain(second)
    assert plain([envs.reset(seed=5), envs.reset()]) == plain([first, second])


@pytest.mark.parametrize("env_id", IDS)
def test_results_do_not_depend_on_threads(env_id):
    def history(threads):
        envs = started(
            env_id, 5003, threads=threads, autoreset_mode="SameStep", max_episode_steps=9
        )
        steps = play(envs, 12)
        return (
            plain([step[:4] for step in steps]),
            plain(steps[8][4]["final_info"]),
            envs.save_state(),
        )

    assert history(1) == history(3) == history(None)


@pytest.mark.parametrize("env_id", IDS)
@pytest.mark.parametrize(
    "actions",
    [
        [0, 1, 22],
        [0, 1, -1],
        [0, 1, 256],
        [0, 1, 2**64],
        [0, 1, 1.5],
        [0, 1, None],
        [0, 1],
        [[0, 1, 2]],
        0,
    ],
    ids=str,
)
def test_a_bad_action_leaves_every_game_untouched(env_id, actions):
    envs = started(env_id, 3)
    before = envs.save_state()
    with pytest.raises((ValueError, TypeError), match="action"):
        envs.step(actions)
    assert envs.save_state() == before


@pytest.mark.parametrize(
    ("arguments", "error", "name"),
    [
        ({"seed": -1}, ValueError, "seed"),
        ({"seed": 0.5}, TypeError, "seed"),
        ({"seed": [1]}, ValueError, "seed"),
        ({"options": {"reset_mask": [True, False]}}, TypeError, "reset_mask"),
        ({"options": {"reset_mask": np.array([1, 0])}}, TypeError, "reset_mask"),
        ({"options": {"reset_mask": np.array([True])}}, ValueError, "reset_mask"),
        ({"options": {"reset_mask": np.array([False, False])}}, ValueError, "reset_mask"),
        ({"seed": 1, "options": {"board": np.ones((3, 3), int)}}, ValueError, "board"),
        ({"seed": 1, "options": {"board": np.full((4, 4), 128)}}, ValueError, "board"),
    ],
)
def test_a_bad_reset_leaves_every_game_untouched(arguments, error, name):
    envs = started(GAME_2048, 2)
    before = envs.save_state()
    with pytest.raises(error, match=name):
        envs.reset(**arguments)
    assert envs.save_state() == before


def test_a_game_that_awaits_a_reset_cannot_be_stepped():
    envs = gymnasium.make_vec(GAME_2048, 2, autoreset_mode="Disabled", max_episode_steps=1)
    with pytest.raises(ValueError, match="reset"):
        envs.step([0, 0])
    envs.reset()
    envs.step([0, 0])
    with pytest.raises(ValueError, match="reset"):
        envs.step([0, 0])
