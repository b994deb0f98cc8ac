"""Tianshou's DQN, which looks for a mask in the observation."""

from functools import partial

import gymnasium
import pytest
from tianshou.algorithm import DQN
from tianshou.algorithm.modelfree.dqn import DiscreteQLearningPolicy
from tianshou.algorithm.optim import AdamOptimizerFactory
from tianshou.data import Collector, VectorReplayBuffer
from tianshou.env import DummyVectorEnv
from tianshou.utils.net.common import Net
from tianshou.utils.torch_utils import policy_within_training_step

import tilefall  # noqa: F401 (registers the ids)


@pytest.mark.parametrize("env_id", ["tilefall/2048-v0", "tilefall/Puyo-v0"])
@pytest.mark.parametrize("mask_key", ["mask", None])
def test_dqn_plays_legally_exactly_if_it_gets_its_key(env_id, mask_key):
    options = {"observation": "flat", "observation_key": "obs", "mask_key": mask_key}
    make = partial(gymnasium.make, env_id, **options)
    seen, actions = make().observation_space["obs"], make().action_space
    net = Net(state_shape=seen.shape, action_shape=int(actions.n), hidden_sizes=[16])
    policy = DiscreteQLearningPolicy(model=net, action_space=actions, eps_training=0.3)
    dqn, steps = DQN(policy=policy, optim=AdamOptimizerFactory()), VectorReplayBuffer(2000, 4)
    collector = Collector(dqn, DummyVectorEnv([make] * 4), steps, exploration_noise=True)
    with policy_within_training_step(policy):
        played = collector.collect(n_step=2000, reset_before_collect=True)
        dqn.update(steps, 64)
    assert steps.info.illegal.any() == (mask_key is None)
    assert mask_key is None or played.n_collected_episodes >= 4
