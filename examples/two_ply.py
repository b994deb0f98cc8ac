"""Play Puyo for two by trying every way to place the next two pairs, in all games at once."""

import click
import numpy as np
from numpy.typing import NDArray

from tilefall.envs import VectorEnv

ACTIONS = 22
WIN = 1e6


def worth(seen: dict[str, NDArray[np.uint8]], scores: NDArray[np.int64]) -> NDArray[np.float64]:
    """Like points, paid or not, and colours that touch. Dislike a high field."""
    field = seen["field"][:, 0]
    coloured = (field >= 1) & (field <= 4)
    across = coloured[:, :, 1:] & (field[:, :, 1:] == field[:, :, :-1])
    along = coloured[:, 1:] & (field[:, 1:] == field[:, :-1])
    joins = across.sum(axis=(1, 2)) + along.sum(axis=(1, 2))
    high = np.count_nonzero(field[:, :6], axis=(1, 2))
    unpaid = seen["status"][:, 0, 5]
    return np.asarray(scores + unpaid + 30.0 * joins - 30.0 * high)


class TwoPly:
    """Searches in environments of its own, whose opponent stands in for the real one."""

    def __init__(self, games: int) -> None:
        self.first = VectorEnv("versus", games * ACTIONS)
        self.second = VectorEnv("versus", games * ACTIONS * ACTIONS)
        self.first.reset(seed=1)  # makes the search repeatable

    def choose(self, rows: NDArray[np.uint8]) -> NDArray[np.intp]:
        actions = np.arange(self.second.num_envs) % ACTIONS
        # This restore draws a future of its own, so the search cannot see the real one.
        self.first.restore_state(rows.repeat(ACTIONS, axis=0))
        _, outcomes, ended, _, _ = self.first.step(actions[: self.first.num_envs])

        self.second.restore_state(self.first.snapshots().repeat(ACTIONS, axis=0), same_future=True)
        seen, later_outcomes, _, _, info = self.second.step(actions)
        leaves = worth(seen, info["score"]) + WIN * later_outcomes

        values = np.where(ended, 2 * WIN * outcomes, leaves.reshape(-1, ACTIONS).max(axis=1))
        return np.asarray(values.reshape(-1, ACTIONS).argmax(axis=1))


@click.command(help=__doc__)
@click.option("--games", default=100, show_default=True)
def main(games: int) -> None:
    envs = VectorEnv("versus", games, opponent="greedy", max_episode_steps=500)
    envs.reset(seed=0)
    player = TwoPly(games)
    running = np.ones(games, bool)
    wins = 0
    while running.any():
        _, rewards, terminated, truncated, _ = envs.step(player.choose(envs.snapshots()))
        wins += np.count_nonzero(rewards[running] == 1)
        running &= ~(terminated | truncated)
    print(f"won {wins} of {games} games against greedy")


if __name__ == "__main__":
    main()
