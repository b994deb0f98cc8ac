"""Train MaskablePPO on 2048, and compare it with random legal play.

Needs `pip install "tilefall[sb3]" sb3-contrib`.
"""

from collections.abc import Callable
from functools import partial
from typing import Any

import click
import numpy as np
import torch
from sb3_contrib import MaskablePPO
from stable_baselines3.common.vec_env import VecNormalize

from tilefall.sb3 import VecEnv


def report(name: str, policy: Callable[[Any, Any], Any], games: int = 1000) -> None:
    """Play one game in each slot. Stopping at the first games to end would favour short ones."""
    envs = VecEnv("tilefall/2048-v0", games, observation="flat")
    envs.seed(1)
    observations, scores, illegal = envs.reset(), {}, 0
    while len(scores) < games:
        masks = envs.action_masks()
        actions = policy(observations, masks)
        illegal += np.count_nonzero(~masks[np.arange(games), actions])
        observations, _, dones, infos = envs.step(actions)
        for slot in np.flatnonzero(dones):
            scores.setdefault(slot, infos[slot]["score"])
    print(f"{name}: mean score {np.mean(list(scores.values())):.0f}, {illegal} illegal actions")


@click.command(help=__doc__)
@click.option("--steps", default=2_000_000, show_default=True, help="Moves to train on.")
def main(steps: int) -> None:
    torch.set_num_threads(1)  # the network is too small to gain from more
    rng = np.random.default_rng(0)
    report("random", lambda _, masks: (rng.random(masks.shape) + masks).argmax(1))

    games = VecEnv("tilefall/2048-v0", 256, observation="flat", illegal_action="raise")
    envs = VecNormalize(games, norm_obs=False)  # rewards grow with the tiles
    model = MaskablePPO(
        "MlpPolicy", envs, n_steps=32, batch_size=1024, n_epochs=3, learning_rate=1e-3, seed=0
    )
    model.learn(steps)
    predict = partial(model.predict, deterministic=True)
    report("trained", lambda boards, masks: predict(boards, action_masks=masks)[0])


if __name__ == "__main__":
    main()
