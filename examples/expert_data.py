"""Record whole games of the expectimax player, as data for imitation.

A fixed number of steps would hold only openings, since a good game lasts for thousands of moves.
"""

import click
import numpy as np

import tilefall


@click.command(help=__doc__)
@click.argument("output", type=click.Path(dir_okay=False))
@click.option("--games", default=20, show_default=True)
@click.option("--depth", default=2, show_default=True, help="How far the player looks ahead.")
def main(output: str, games: int, depth: int) -> None:
    rng, turns = np.random.default_rng(0), []
    running, boards = np.arange(games), np.zeros((games, 4, 4), np.uint8)
    for _ in range(2):
        boards = tilefall.spawn(boards, seed=rng, exponents=True)
    while len(running):
        actions = tilefall.players.expectimax(boards, depth=depth, exponents=True).action
        turns.append((running, boards, actions))
        after = tilefall.step(boards, actions, seed=rng, exponents=True)
        alive = after.mask.any(axis=1)
        running, boards = running[alive], after.board[alive]

    game, boards, actions = map(np.concatenate, zip(*turns, strict=True))
    # Each position stands for 8. Split for validation by game, or its images would leak.
    images, direction = tilefall.symmetries(boards)
    np.savez_compressed(output, game=game, boards=images, actions=direction.T[actions])
    print(f"{len(boards):,} positions of {games} games, up to the tile {2 ** int(boards.max())}")


if __name__ == "__main__":
    main()
