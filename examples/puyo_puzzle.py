"""Solve a Puyo puzzle: place the given pairs in order, so as to fire a chain of some length."""

import click
import numpy as np
from numpy.typing import NDArray

from tilefall import puyo


def solve(field: NDArray[np.uint8], pairs: list[str], links: int) -> list[int] | None:
    """Return the shortest list of actions that does it, by breadth-first search."""
    fields, paths = field[None], np.zeros((1, 0), int)
    for pair in pairs:
        after = puyo.afterstates(fields, pair)
        parents, actions = np.nonzero(after.legal)
        paths = np.column_stack([paths[parents], actions])
        if len(solved := paths[after.chains[after.legal] >= links]):
            return solved[0].tolist()
        fields, first = np.unique(after.field[after.legal], axis=0, return_index=True)
        paths = paths[first]
    return None


@click.command(help=__doc__)
@click.option("--field", default=".GB.../.RGB../RRGB..", help="Rows split by /, or a link.")
@click.option("--pairs", default="YG BY RY", show_default=True)
@click.option("--links", default=3, show_default=True)
def main(field: str, pairs: str, links: int) -> None:
    cells = puyo.parse(field if "://" in field else field.replace("/", "\n"))
    actions = solve(cells, pairs.split(), links)
    if actions is None:
        raise SystemExit("There is no solution.")
    print("Actions:", *actions)
    for pair, action in zip(pairs.split(), actions, strict=False):
        chain = puyo.trace(cells, pair, action)
        cells = chain.board
    print(chain)


if __name__ == "__main__":
    main()
