"""Helpers that the tests of the environments share."""

import gymnasium
import numpy as np

import tilefall  # noqa: F401 (registers the ids)

GAME_2048, PUYO = IDS = ["tilefall/2048-v0", "tilefall/Puyo-v0"]
VERSUS = "tilefall/PuyoVersus-v0"
MODES = ["NextStep", "SameStep", "Disabled"]
OBSERVATIONS = ["default", "onehot", "flat"]


def started(env_id, num_envs=None, *, seed=0, board=None, **options):
    """Return a bare single environment, or a vector one, after a reset."""
    if num_envs is None:
        env = gymnasium.make(env_id, **options).unwrapped
    else:
        env = gymnasium.make_vec(env_id, num_envs, **options)
    env.reset(seed=seed, options={"board": board})
    return env


def legal_actions(masks, turn):
    """Choose erratically, but with no generator whose stream another library could change."""
    places = np.arange(1, masks.size + 1).reshape(masks.shape)
    return (masks * (1 + (places * 7919 + turn * 104729) ** 2 % 1009)).argmax(-1)


def play(env, turns):
    """Return the results of so many legal steps."""
    return [env.step(legal_actions(env.action_masks(), turn)) for turn in range(turns)]


def plain(value):
    """Turn nested results into values that `==` compares, with their dtypes and shapes."""
    if isinstance(value, dict):
        return {key: plain(part) for key, part in value.items()}
    if isinstance(value, np.ndarray) and value.dtype != object:
        return value.dtype.name, value.shape, value.tobytes()
    if isinstance(value, list | tuple | np.ndarray):
        return [plain(part) for part in value]
    return value
