"""Train RLlib's PPO on 2048, with a native vector environment in each of several processes.

Needs `pip install tilefall "ray[rllib]" torch`.
"""

import math
import os
import tempfile
from pathlib import Path

import click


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


def train(runners: int, iterations: int) -> None:
    import ray
    import torch
    from ray.rllib.algorithms.ppo import PPOConfig
    from ray.rllib.core.rl_module import RLModuleSpec
    from ray.rllib.examples.rl_modules.classes.action_masking_rlm import ActionMaskingTorchRLModule

    torch.set_num_threads(1)  # the network is small, and the runners need the cores
    config = (
        PPOConfig()
        # The prefix makes each worker import tilefall. The module wants this form of observation.
        .environment(
            "tilefall:tilefall/2048-v0",
            env_config={
                "observation": "flat",
                "observation_key": "observations",
                "illegal_action": "raise",
            },
        )
        .rl_module(rl_module_spec=RLModuleSpec(ActionMaskingTorchRLModule))
        .env_runners(
            num_env_runners=runners,
            num_envs_per_env_runner=16,
            gym_env_vectorize_mode="vector_entry_point",  # the default steps games one by one
        )
        .training(train_batch_size_per_learner=8192, minibatch_size=512, num_epochs=4, lr=1e-3)
        .training(gamma=0.9, lambda_=0.8, vf_clip_param=math.inf)  # returns are far above 1
        .debugging(seed=0)
    )
    with ray.init("local", num_cpus=runners + 1, include_dashboard=False):
        algorithm = config.build_algo()
        kinds = algorithm.env_runner_group.foreach_env_runner(
            lambda runner: type(runner.env.unwrapped), local_env_runner=False
        )
        print("runners:", *kinds)
        for _ in range(iterations):
            result = algorithm.train()["env_runners"]
            steps, score = result["num_env_steps_sampled_lifetime"], result["episode_return_mean"]
            print(f"{steps:.0f} steps: mean score {score:.0f}", flush=True)
        algorithm.stop()


@click.command(help=__doc__)
@click.option("--runners", default=2, show_default=True, help="Processes that play.")
@click.option("--iterations", default=20, show_default=True, help="Batches to train on.")
def main(runners: int, iterations: int) -> None:
    with tempfile.TemporaryDirectory() as home:
        keep_ray_local(home)
        train(runners, iterations)


if __name__ == "__main__":
    main()
