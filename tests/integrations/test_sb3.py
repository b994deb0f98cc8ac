"""The Stable-Baselines3 adapter, against that library's own vector environment and trainers."""

import copy
import pickle
from functools import partial

import gymnasium
import numpy as np
import pytest
import torch
from numpy.testing import assert_equal
from sb3_contrib import MaskablePPO
from sb3_contrib.common.maskable.evaluation import evaluate_policy
from sb3_contrib.common.maskable.utils import get_action_masks
from stable_baselines3 import PPO
from stable_baselines3.common.env_checker import check_env
from stable_baselines3.common.vec_env import DummyVecEnv, VecMonitor

from tilefall import puyo
from tilefall.sb3 import VecEnv

IDS = ["tilefall/2048-v0", "tilefall/Puyo-v0"]

torch.set_num_threads(1)  # more only spin on a busy machine


@pytest.mark.parametrize("env_id", IDS)
def test_the_single_env_passes_check_env(env_id):
    check_env(gymnasium.make(env_id, observation="flat"))


@pytest.mark.parametrize(("env_id", "limit"), list(zip(IDS, [130, 45], strict=True)))
def test_it_equals_dummy_vec_env(env_id, limit):
    ours = VecEnv(env_id, 4, max_episode_steps=limit)
    theirs = DummyVecEnv([partial(gymnasium.make, env_id, max_episode_steps=limit)] * 4)
    theirs.seed(7)
    start, _ = ours._envs.reset(seed=[7, 8, 9, 10])  # the seeds that DummyVecEnv derives
    assert_equal(start, theirs.reset())
    ours.reset_infos = copy.deepcopy(theirs.reset_infos)
    truncations = set()
    for actions in np.random.default_rng(0).integers(ours.action_space.n, size=(1000, 4)):
        assert_equal(get_action_masks(ours), get_action_masks(theirs))
        *step, infos = ours.step(actions)
        observations, rewards, dones, expected = theirs.step(actions)
        assert_equal(step, [observations, rewards, dones])
        assert step[1].dtype == np.float32
        assert_equal(
            infos, [info if done else {} for info, done in zip(expected, dones, strict=True)]
        )
        assert_equal(ours.reset_infos, theirs.reset_infos)
        truncations |= {info["TimeLimit.truncated"] for info in infos if info}
    assert truncations == {False, True}


def test_a_seed_serves_one_reset_and_neighbours_share_no_game():
    envs = VecEnv("tilefall/2048-v0", 8, rows=16, columns=16)

    def starts(seed=None):
        if seed is not None:
            envs.seed(seed)
        return {board.tobytes() for board in envs.reset()}

    assert starts(0) == starts(0)
    assert len(starts(0) | starts() | starts(1)) == 24


def test_start_boards_serve_one_reset():
    envs = VecEnv("tilefall/2048-v0", 2, rows=1, columns=3)
    envs.set_options([{"board": [[3, 0, 0]]}, {"board": [[0, 4, 0]]}])
    assert envs.reset().tolist() == [[[3, 0, 0]], [[0, 4, 0]]]
    assert envs.reset().max() <= 2


def test_some_slots_can_start_from_boards_and_others_from_pairs():
    envs = VecEnv("tilefall/Puyo-v0", 3)
    envs.seed(0)
    usual = envs.reset()
    envs.seed(0)
    envs.set_options([{"board": puyo.parse("RG....")}, {}, {"pairs": "RR GG BB"}])
    seen = envs.reset()
    assert seen["field"].sum(axis=(1, 2)).tolist() == [3, 0, 0]
    assert seen["pairs"].tolist() == [*usual["pairs"][:2].tolist(), [[1, 1], [2, 2], [3, 3]]]


def test_no_seed_is_drawn_from_the_global_generator():
    def start(global_seed):
        envs = VecEnv("tilefall/2048-v0", 8)
        np.random.seed(global_seed)
        envs.seed()
        return envs.reset().tobytes()

    assert start(0) == start(0) != start(1)


def test_attributes_and_methods_follow_indices():
    envs = VecEnv("tilefall/2048-v0", 3, render_mode="rgb_array")
    envs.reset()
    assert_equal(envs.env_method("action_masks", indices=[2, 0]), envs.action_masks()[[2, 0]])
    assert envs.get_attr("render_mode", 1) == ["rgb_array"]
    assert envs.get_attr("observation_space") == [envs.observation_space] * 3
    assert envs.get_attr("action_space", 0) == [envs.action_space]
    assert envs.render().shape[2] == 3
    assert not envs.has_attr("level")
    envs.set_attr("level", 2)
    assert envs.get_attr("level") == [2, 2, 2]
    with pytest.raises(ValueError, match="share"):
        envs.set_attr("level", 3, indices=0)
    with pytest.raises(AttributeError, match="action_masks"):
        envs.env_method("reset")


def test_a_copy_plays_on_identically():
    envs = VecEnv("tilefall/2048-v0", 3)
    envs.reset()
    twin = copy.deepcopy(envs)
    for actions in np.random.default_rng(0).integers(4, size=(300, 3)):
        assert_equal(envs.step(actions), twin.step(actions))


def test_maskable_ppo_takes_puyo_and_its_dict_observation():
    envs = VecMonitor(VecEnv("tilefall/Puyo-v0", 8, illegal_action="raise"))
    model = MaskablePPO("MultiInputPolicy", envs, n_steps=128, n_epochs=1, seed=0).learn(1024)
    assert len(model.ep_info_buffer) >= 8
    _, lengths = evaluate_policy(model, envs, 8, return_episode_rewards=True)
    assert min(lengths) >= 6


def test_an_unmasked_policy_is_truncated():
    envs = VecMonitor(VecEnv("tilefall/2048-v0", 8, observation="flat"))
    model = PPO("MlpPolicy", envs, n_steps=64, n_epochs=1, seed=0, device="cpu").learn(512)
    _, lengths = evaluate_policy(model, envs, 8, return_episode_rewards=True, use_masking=False)
    assert max(lengths) >= 100


@pytest.mark.parametrize(("opponent", "rows"), [("self", 4), ("greedy", 2)])
def test_versus_starts_each_game_from_its_options_and_ends_it(opponent, rows):
    envs = VecEnv("tilefall/PuyoVersus-v0", rows, opponent=opponent)
    envs.set_options([{"garbage": [100 + game, 0]} for game in (0, 1) for _ in range(rows // 2)])
    assert envs.reset()["status"][:: rows // 2, 0, 1].tolist() == [100, 101]
    for _ in range(3):
        _, rewards, dones, infos = envs.step(np.full(rows, 2))
    assert (dones.all(), rewards[0]) == (True, -1)
    assert envs.observation_space.contains(infos[0]["terminal_observation"])


def test_a_reset_fills_reset_infos():
    starts = [{"board": [[1, 0, 0]]}, {"board": [[0, 0, 1]]}]
    ours = VecEnv("tilefall/2048-v0", 2, rows=1, columns=3)
    theirs = DummyVecEnv([partial(gymnasium.make, "tilefall/2048-v0", rows=1, columns=3)] * 2)
    for envs in (ours, theirs):
        envs.set_options(starts)
        envs.reset()
    assert_equal(ours.reset_infos, theirs.reset_infos)


@pytest.mark.parametrize(
    ("starts", "error"),
    [
        ([{}, {"pairs": "RR"}], ValueError),
        ([{"pairs": "RR GG BB"}, {"boards": 1}], TypeError),
        ([{}], ValueError),
    ],
)
def test_a_refused_reset_resets_no_slot(starts, error):
    envs = VecEnv("tilefall/Puyo-v0", 2)
    envs.reset()
    envs.step(np.zeros(2, int))
    before = envs._envs.save_state(), envs.get_attr("np_random_seed")
    envs.seed(3)
    envs.set_options(starts)
    with pytest.raises(error):
        envs.reset()
    assert (envs._envs.save_state(), envs.get_attr("np_random_seed")) == before


def test_the_seats_of_a_game_cannot_start_from_different_options():
    envs = VecEnv("tilefall/PuyoVersus-v0", 2, opponent="self")
    envs.set_options([{"garbage": [1, 0]}, {"garbage": [2, 0]}])
    with pytest.raises(ValueError, match="seats of game 0"):
        envs.reset()


def test_a_logged_seed_replays_the_games():
    def start(envs):
        envs.set_options([{"board": puyo.parse("RG....")}, {}, {}, {}])
        return envs.reset()

    envs, again = VecEnv("tilefall/Puyo-v0", 4), VecEnv("tilefall/Puyo-v0", 4)
    first = start(envs)
    again.seed(envs.get_attr("np_random_seed")[0])
    assert_equal(start(again), first)


@pytest.mark.parametrize("swap", [VecEnv.set_attr, setattr])
def test_the_opponent_can_be_swapped_and_stays_in_a_pickle(swap):
    envs = VecEnv("tilefall/PuyoVersus-v0", 2, opponent=lambda *_: [0, 0])
    envs.reset()
    envs.step(np.zeros(2, int))
    swap(envs, "opponent", lambda *_: [5, 5])
    assert envs.get_attr("opponent") == [envs.opponent] * 2
    for each in (pickle.loads(pickle.dumps(envs)), envs):
        theirs = each.step(np.zeros(2, int))[0]["field"][:, 1]
        assert np.count_nonzero(theirs, axis=1).tolist() == [[2, 0, 0, 0, 0, 2]] * 2


@pytest.mark.parametrize("change", [VecEnv.set_attr, setattr])
def test_any_other_option_takes_effect_or_is_refused(change):
    envs = VecEnv("tilefall/2048-v0", 2)
    envs.reset()
    with pytest.raises(ValueError, match="rows cannot change"):
        change(envs, "rows", 9)
    assert envs.get_attr("rows") == [4, 4]
    change(envs, "render_mode", "rgb_array")
    assert envs.render().shape[2] == 3
