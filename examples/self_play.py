"""Train MaskablePPO on Puyo against itself, and match it against random play.

Needs `pip install "tilefall[sb3]" sb3-contrib`.
"""

from typing import Any

import click
import torch
from sb3_contrib import MaskablePPO
from stable_baselines3.common.torch_layers import BaseFeaturesExtractor

import tilefall
from tilefall.sb3 import VecEnv


class Matches(BaseFeaturesExtractor):
    """For each cell of one's own field: is it empty, or of the colour of either half in hand?"""

    def __init__(self, space: Any) -> None:
        super().__init__(space, features_dim=3 * 13 * 6)

    def forward(self, seen: Any) -> torch.Tensor:
        field, pair = seen["field"][:, 0].flatten(1), seen["pairs"][:, 0, 0]
        return torch.cat([field == 0, field == pair[:, :1], field == pair[:, 1:]], dim=1).float()


@click.command(help=__doc__)
@click.option("--steps", default=2_000_000, show_default=True, help="Moves to train on.")
def main(steps: int) -> None:
    torch.set_num_threads(1)  # the network is too small to gain from more
    # Rows 2i and 2i + 1 are the seats of game i, so one policy plays and learns from both.
    envs = VecEnv("tilefall/PuyoVersus-v0", 256, opponent="self")
    model = MaskablePPO(
        "MultiInputPolicy",
        envs,
        policy_kwargs={"features_extractor_class": Matches},
        n_steps=64,
        batch_size=1024,
        n_epochs=2,
        learning_rate=1e-3,
        seed=0,
    )
    model.learn(steps)

    def trained(observations: Any, masks: Any) -> Any:
        return model.predict(observations, action_masks=masks, deterministic=True)[0]

    print(tilefall.evaluate(trained, opponent="random", games=1000))


if __name__ == "__main__":
    main()
