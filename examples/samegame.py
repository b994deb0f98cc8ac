"""Play SameGame by beam search, on `groups` and `fall`.

A move takes out one group of n >= 2 tiles for (n - 2) ** 2 points. The rest fall, and the columns
close up to the left. Clearing the board gives 1000 points more.
"""

import click
import numpy as np
from numpy.typing import NDArray

import tilefall

Boards = NDArray[np.uint8]
Numbers = NDArray[np.int64]


def every_move(boards: Boards) -> tuple[Numbers, Boards, Numbers]:
    """For each move on any of the boards: which board it was, the board after, and the points."""
    label, size = tilefall.groups(boards)
    sizes = np.zeros((len(boards), label.max() + 1), np.int64)
    sizes[np.arange(len(boards))[:, None, None], label] = size
    parents, groups = np.nonzero(sizes >= 2)
    after = tilefall.fall(boards[parents] * (label[parents] != groups[:, None, None]))
    order = np.argsort(after[:, -1:] == 0, axis=2, kind="stable")
    points = (sizes[parents, groups] - 2) ** 2 + 1000 * ~after.any(axis=(1, 2))
    return parents, np.take_along_axis(after, order, axis=2), points


def best_score(board: Boards, width: int) -> int:
    """Follow the boards with the most points, counting those that their groups would give now."""
    boards, scores, best = board[None], np.zeros(1, np.int64), 0
    while len(boards):
        parents, boards, points = every_move(boards)
        scores = scores[parents] + points
        best = scores.max(initial=best)
        size = tilefall.groups(boards).size.clip(2)
        promise = scores + ((size - 2) ** 2 / size).sum(axis=(1, 2))
        _, distinct = np.unique(-promise, return_index=True)  # Equal figures are mostly one board.
        boards, scores = boards[distinct[:width]], scores[distinct[:width]]
    return int(best)


@click.command(help=__doc__)
@click.option("--width", default=100, show_default=True, help="Boards to follow.")
@click.option("--seed", default=0, show_default=True, help="Picks the board.")
def main(width: int, seed: int) -> None:
    board = np.random.default_rng(seed).integers(1, 6, (15, 15), np.uint8)
    print(tilefall.show(board))
    print(f"Greedy: {best_score(board, 1)}. Width {width}: {best_score(board, width)}.")


if __name__ == "__main__":
    main()
