"""TorchRL's two ways in, on single and native vector environments."""

import gymnasium
import pytest
import torch
from tensordict.nn import TensorDictModule
from torchrl.envs import ActionMask, GymEnv, GymWrapper, TransformedEnv, check_env_specs

import tilefall  # noqa: F401 (registers the ids)

IDS = ["tilefall/2048-v0", "tilefall/Puyo-v0"]
MASKED = {"observation_key": "seen", "mask_key": "action_mask", "illegal_penalty": 1.0}


@pytest.mark.parametrize("env_id", IDS)
def test_gym_env_meets_its_specs(env_id):
    check_env_specs(GymEnv(env_id, observation="flat"))


@pytest.mark.parametrize("env_id", IDS)
def test_a_masked_game_is_legal_to_its_end(env_id):
    env = TransformedEnv(GymEnv(env_id, categorical_action_encoding=True, **MASKED), ActionMask())
    env.set_seed(0)
    steps = env.rollout(2000)["next"]
    assert steps["terminated"][-1]
    assert steps["reward"].min() >= 0


@pytest.mark.parametrize("mode", ["SameStep", "Disabled"])
@pytest.mark.parametrize("env_id", IDS)
def test_gym_wrapper_plays_on_through_many_episodes(env_id, mode):
    envs = gymnasium.make_vec(env_id, 4, autoreset_mode=mode, **MASKED)
    policy = TensorDictModule(
        lambda masks: (masks + torch.rand(masks.shape)).argmax(-1), ["action_mask"], ["action"]
    )
    env = GymWrapper(envs, categorical_action_encoding=True)
    env.set_seed(0)
    steps = env.rollout(600, policy, break_when_any_done=False)
    lost = steps["next", "terminated"].squeeze(-1)
    assert lost.sum() >= 8
    assert steps["next", "reward"].min() >= 0
    assert torch.equal(lost, ~steps["next", "action_mask"].any(-1))
    assert steps["action_mask"].any(-1).all()
