"""Teach a small torch network an n-tuple network's values, and search over it.

Needs `pip install torch`.
"""

from typing import Any

import click
import torch
from torch import nn

import tilefall
from tilefall.players import NTuple, expectimax

SCALE = 10_000
"""The points that make one unit of the model's output."""


@click.command(help=__doc__)
@click.option("--steps", default=4000, show_default=True, help="Batches to learn from.")
def main(steps: int) -> None:
    torch.set_num_threads(1)
    torch.manual_seed(0)
    teacher = NTuple("5x4")
    teacher.train(3_000_000, seed=0, threads=1)
    model = nn.Sequential(
        nn.Embedding(18, 8), nn.Flatten(), nn.Linear(128, 128), nn.ReLU(), nn.Linear(128, 1)
    )
    optimiser = torch.optim.Adam(model.parameters(), 2e-3)

    envs = tilefall.envs.VectorEnv("2048", 128)
    boards, _ = envs.reset(seed=0)
    for _ in range(steps):
        after = tilefall.afterstates(boards, exponents=True).board.reshape(-1, 4, 4)
        targets = torch.tensor(teacher.value(after, exponents=True) / SCALE).float()
        loss = nn.functional.mse_loss(model(torch.from_numpy(after).long())[:, 0], targets)
        optimiser.zero_grad()
        loss.backward()
        optimiser.step()
        boards, *_ = envs.step(expectimax(boards, value=teacher, depth=1, exponents=True).action)

    @torch.no_grad()
    def value(afterstates: Any) -> Any:  # thousands at a time
        return SCALE * model(torch.from_numpy(afterstates).long())

    for depth in (1, 2):

        def search(boards: Any, _: Any, depth: int = depth) -> Any:
            return expectimax(boards, value=value, depth=depth, exponents=True).action

        print(f"depth {depth}: mean score {tilefall.evaluate(search).mean:.0f}")


if __name__ == "__main__":
    main()
