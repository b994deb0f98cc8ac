"""What Gymnasium and its wrappers expect, and the options that shape it."""

import itertools

import gymnasium
import numpy as np
import pytest
from gymnasium import wrappers
from gymnasium.utils.env_checker import check_env
from gymnasium.vector import AutoresetMode
from numpy.testing import assert_array_equal
from playing import GAME_2048, IDS, MODES, OBSERVATIONS, PUYO, plain, play, started

import tilefall


@pytest.mark.parametrize("key", [None, "observations"])
@pytest.mark.parametrize("observation", OBSERVATIONS)
@pytest.mark.parametrize("env_id", IDS)
def test_check_env_passes(env_id, observation, key):
    check_env(gymnasium.make(env_id, observation=observation, observation_key=key).unwrapped)


@pytest.mark.parametrize("observation", OBSERVATIONS)
@pytest.mark.parametrize(
    ("env_id", "options"),
    [
        (GAME_2048, {}),
        (GAME_2048, {"rows": 2, "columns": 7, "rules": "console"}),
        (PUYO, {}),
        (PUYO, {"rows": 20, "columns": 10, "colours": 9, "k": 3}),
    ],
)
def test_observations_are_in_their_space(env_id, options, observation):
    envs = started(env_id, 5, observation=observation, **options)
    assert all(step[0] in envs.observation_space for step in play(envs, 60))


@pytest.mark.parametrize("env_id", IDS)
def test_the_kinds_of_observation_show_the_same_games(env_id):
    default, onehot, flat = (
        play(started(env_id, 5, observation=kind), 30)[-1][0] for kind in OBSERVATIONS
    )
    if env_id == GAME_2048:
        default, onehot = {"board": default}, {"board": onehot}
    for name, cells in default.items():
        assert_array_equal(onehot[name], np.eye(onehot[name].shape[-1])[cells])
    assert_array_equal(flat, np.hstack([part.reshape(5, -1) for part in onehot.values()]))


@pytest.mark.parametrize("num_envs", [None, 3])
@pytest.mark.parametrize("env_id", IDS)
def test_the_three_masks_agree(env_id, num_envs):
    env = started(env_id, num_envs, observation_key="board")
    observation, *_, info = play(env, 35)[-1]
    assert set(observation) == {"board", "action_mask"}
    assert plain(observation["action_mask"]) == plain(info["action_mask"])
    assert plain(env.action_masks()) == plain(info["action_mask"].astype(bool))


def arrays(value):
    if isinstance(value, np.ndarray) and value.dtype != object:
        yield value
    elif isinstance(value, dict | list | tuple | np.ndarray):
        for part in value.values() if isinstance(value, dict) else value:
            yield from arrays(part)


@pytest.mark.parametrize("num_envs", [None, 3])
@pytest.mark.parametrize("observation", OBSERVATIONS)
@pytest.mark.parametrize("env_id", IDS)
def test_every_array_is_new_and_writable(env_id, observation, num_envs):
    restarts = {"autoreset_mode": "SameStep", "max_episode_steps": 2} if num_envs else {}
    env = started(env_id, num_envs, observation=observation, observation_key="board", **restarts)
    results = list(arrays([env.reset(), play(env, 4), env.action_masks(), env.action_masks()]))
    assert all(array.flags.writeable and array.flags.c_contiguous for array in results)
    assert not any(np.shares_memory(*pair) for pair in itertools.combinations(results, 2))


def test_each_env_has_its_own_metadata():
    all_envs = [gymnasium.make_vec(GAME_2048, 2, autoreset_mode=mode) for mode in MODES]
    gymnasium.make_vec(GAME_2048, 2, vectorization_mode="sync")
    assert [envs.metadata["autoreset_mode"] for envs in all_envs] == list(map(AutoresetMode, MODES))
    assert "autoreset_mode" not in gymnasium.make(GAME_2048).metadata


@pytest.mark.parametrize("env_id", IDS)
def test_a_spec_rebuilds_its_env(env_id):
    envs = started(env_id, 3, rows=5, max_episode_steps=-1)
    again = gymnasium.make_vec(gymnasium.envs.registration.EnvSpec.from_json(envs.spec.to_json()))
    again.reset(seed=0)
    assert plain(play(again, 20)) == plain(play(envs, 20))


@pytest.mark.parametrize("env_id", IDS)
def test_the_usual_vector_wrappers_work(env_id):
    envs = gymnasium.make_vec(env_id, 4)
    for name in ["RecordEpisodeStatistics", "FlattenObservation", "NormalizeObservation"]:
        envs = getattr(wrappers.vector, name)(envs)
    envs = wrappers.vector.DictInfoToList(wrappers.vector.NormalizeReward(envs))
    envs.reset(seed=0)
    envs.action_space.seed(0)
    infos = [info for _ in range(250) for info in envs.step(envs.action_space.sample())[-1]]
    totals = [(info["episode"]["r"], info["score"]) for info in infos if "episode" in info]
    assert len(totals) >= 4
    assert all(recorded == score for recorded, score in totals)


@pytest.mark.parametrize("env_id", IDS)
def test_the_usual_single_wrappers_work(env_id):
    env = wrappers.FrameStackObservation(wrappers.FlattenObservation(gymnasium.make(env_id)), 2)
    env = wrappers.RecordEpisodeStatistics(env)
    _, info = env.reset(seed=0)
    env.action_space.seed(0)
    while "episode" not in info:
        observation, *_, info = env.step(env.action_space.sample(info["action_mask"]))
    assert observation in env.observation_space
    assert info["episode"]["r"] == info["score"]
    assert not env.get_wrapper_attr("action_masks")().any()


@pytest.mark.parametrize("mode", ["ansi", "rgb_array"])
@pytest.mark.parametrize("env_id", IDS)
def test_a_vector_env_renders_each_game_as_the_single_env_does(env_id, mode):
    frames = started(env_id, 2, seed=[1, 2], render_mode=mode).render()
    singles = [started(env_id, seed=seed, render_mode=mode).render() for seed in (1, 2)]
    assert plain(frames) == plain(singles)
    assert plain(frames[0]) != plain(frames[1])


@pytest.mark.parametrize("env_id", IDS)
def test_frames_keep_their_size_for_video(env_id):
    env = started(env_id, render_mode="rgb_array")
    first = env.render()
    play(env, 200)
    assert env.render().shape == first.shape


@pytest.mark.parametrize("num_envs", [None, 3])
@pytest.mark.parametrize("env_id", IDS)
def test_an_env_shows_itself(env_id, num_envs):
    env = started(env_id, num_envs, observation="flat")
    picture = tilefall.show(env)
    assert picture.text().count("score 0") == (num_envs or 1)
    assert env._repr_svg_() == picture.svg()
    assert str(env) == repr(env)
    assert str(env).endswith(picture.text())
    assert env.render() is None


@pytest.mark.parametrize("make", [gymnasium.make, gymnasium.make_vec])
@pytest.mark.parametrize(
    ("env_id", "name", "value"),
    [
        (GAME_2048, "rows", 0),
        (GAME_2048, "columns", "4"),
        (GAME_2048, "rules", "modern"),
        (GAME_2048, "four_probability", 1.5),
        (GAME_2048, "win_tile", 1000),
        (GAME_2048, "colours", 4),
        (GAME_2048, "observation", "pixels"),
        (GAME_2048, "observation_key", "action_mask"),
        (GAME_2048, "illegal_action", "forgive"),
        (GAME_2048, "illegal_penalty", -1),
        (GAME_2048, "autoreset_mode", "Sometimes"),
        (PUYO, "colours", 10),
        (PUYO, "k", 0),
        (PUYO, "reward", "fame"),
        (PUYO, "threads", 0),
    ],
)
def test_a_bad_option_is_named(make, env_id, name, value):
    # `make` quotes all keywords after the message itself.
    with pytest.raises((ValueError, TypeError), match=f"^'?{name}"):
        make(env_id, **{name: value})


def test_a_bad_render_mode_or_reset_option_is_named():
    with pytest.raises(ValueError, match="render_mode"):
        gymnasium.make_vec(GAME_2048, render_mode="human")
    with pytest.raises(TypeError, match="'boards' is no option"):
        started(GAME_2048).reset(options={"boards": [[1]]})
