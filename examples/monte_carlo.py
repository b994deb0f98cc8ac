"""Play 2048 by pure Monte Carlo: make the move whose random games score best on average."""

import click
import numpy as np
from numpy.typing import NDArray

import tilefall


def choose(boards: NDArray[np.uint8], rng: np.random.Generator, playouts: int) -> NDArray[np.intp]:
    """Try each move `playouts` times, each with a spawn of its own and then one random game."""
    shape = len(boards), 4, playouts
    tries = np.broadcast_to(boards[:, None, None], (*shape, *boards.shape[1:])).copy()
    directions = np.broadcast_to(np.arange(4, dtype=np.uint8)[:, None], shape).copy()
    after, reward, moved, _ = tilefall.step(tries, directions, seed=rng, exponents=True)
    rest = tilefall.playouts(after, 1, seed=rng, exponents=True).score[..., 0]
    return np.where(moved, reward + rest, -1).mean(axis=2).argmax(axis=1)


@click.command(help=__doc__)
@click.option("--games", default=20, show_default=True)
@click.option("--playouts", default=100, show_default=True, help="Random games for each move.")
def main(games: int, playouts: int) -> None:
    rng = np.random.default_rng(0)

    def monte_carlo(boards: NDArray[np.uint8], _masks: object) -> NDArray[np.intp]:
        return choose(boards, rng, playouts)

    print(tilefall.evaluate(monte_carlo, games=games))


if __name__ == "__main__":
    main()
