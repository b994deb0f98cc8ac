"""Train RLlib's PPO on 2048, with a native vector environment in each of several processes.

Needs `pip install tilefall "ray[rllib]" torch`.
"""

import os
import tempfile
from pathlib import Path
from typing import Any

import click
import gymnasium
import numpy as np
from gymnasium.wrappers.vector import TransformReward

import tilefall

# RLlib's module for masks wants this form of observation.
OPTIONS: dict[str, Any] = {
    "observation": "flat",
    "observation_key": "observations",
    "illegal_action": "raise",
}


def keep_ray_local(home: str) -> None:
    """Keep Ray on loopback, and from querying cloud metadata addresses. Call before its import.

    On a cluster, drop this and give `ray.init` the cluster's address.
    """
    Path(home, "ray_bootstrap_config.yaml").write_text("provider: {type: local}\n")
    os.environ.update(
        HOME=home,
        USERPROFILE=home,
        RAY_USAGE_STATS_ENABLED="0",
        RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER="0",
    )


def make_envs(settings: dict[str, Any]) -> gymnasium.vector.VectorEnv[Any, Any, Any]:
    """Make one runner's games. Rewards grow with the tiles, and their logarithm stays near 1."""
    envs = gymnasium.make_vec("tilefall:tilefall/2048-v0", settings["num_envs"], **OPTIONS)
    return TransformReward(envs, lambda rewards: np.log2(1 + rewards) / 4)


def report(name: str, policy: Any) -> None:
    result = tilefall.evaluate(policy, games=1000, progress=False, **OPTIONS)
    print(f"{name}: mean score {result.mean:.0f}", flush=True)


def train(runners: int, steps: int, seed: int) -> None:
    import ray
    import torch
    from ray.rllib.algorithms.ppo import PPOConfig
    from ray.rllib.core.rl_module import RLModuleSpec
    from ray.rllib.examples.rl_modules.classes.action_masking_rlm import ActionMaskingTorchRLModule
    from ray.tune import register_env

    torch.set_num_threads(1)  # the network is small, and the runners need the cores
    network = {"fcnet_hiddens": [64], "fcnet_activation": "relu", "vf_share_layers": True}
    batch = 2048
    config = (
        PPOConfig()
        .environment("2048")
        .rl_module(rl_module_spec=RLModuleSpec(ActionMaskingTorchRLModule, model_config=network))
        .env_runners(
            num_env_runners=runners,
            num_envs_per_env_runner=64,
            gym_env_vectorize_mode="vector_entry_point",  # the default steps games one by one
        )
        .training(train_batch_size_per_learner=batch, minibatch_size=256, num_epochs=3)
        .training(lr=4e-3, gamma=0.9, lambda_=0.8, use_kl_loss=False)
        .debugging(seed=seed)
    )
    with ray.init("local", num_cpus=runners + 1, include_dashboard=False):
        register_env("2048", make_envs)
        algorithm = config.build_algo()
        kinds = algorithm.env_runner_group.foreach_env_runner(
            lambda runner: type(runner.env.unwrapped), local_env_runner=False
        )
        print("runners:", *kinds)

        def best_action(observations: dict[str, Any], _masks: object) -> Any:
            tensors = {name: torch.from_numpy(part) for name, part in observations.items()}
            with torch.no_grad():
                outputs = algorithm.get_module().forward_inference({"obs": tensors})
            return outputs["action_dist_inputs"].argmax(dim=1).numpy()

        for _ in range(steps // batch):
            algorithm.train()
        report("trained", best_action)
        algorithm.stop()


@click.command(help=__doc__)
@click.option("--runners", default=2, show_default=True, help="Processes that play.")
@click.option("--steps", default=65_536, show_default=True, help="Moves to train on.")
@click.option("--seed", default=0, show_default=True)
def main(runners: int, steps: int, seed: int) -> None:
    report("random", "random")
    with tempfile.TemporaryDirectory() as home:
        keep_ray_local(home)
        train(runners, steps, seed)


if __name__ == "__main__":
    main()
