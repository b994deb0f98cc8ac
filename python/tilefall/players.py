"""Built-in players: a baseline to beat, a teacher to imitate and a source of hints."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from tilefall import _core

__all__ = ["Choice", "expectimax"]


class Choice(NamedTuple):
    """What a player makes of each position."""

    action: Any
    """The first action with the highest value (int64), or 0 if none is legal."""
    values: NDArray[np.float64]
    """The value of each action, on a last axis: finite if it is legal, else minus infinity."""


def expectimax(
    boards: ArrayLike,
    *,
    depth: int | None = None,
    prune: float = 0.003,
    four_probability: float = 0.1,
    exponents: bool = False,
    threads: int | None = None,
) -> Choice:
    """Choose a 2048 move for each board, by searching the moves and spawns that may follow.

    The value of a legal move is the expected health of the board where the search ends: at most 1,
    and 0 if every line is lost by then. It ranks the moves of one position, and does not predict
    the score. A board with no legal move gets action 0 and four values of minus infinity.

    Args:
        boards: Shape `(..., rows, columns)`, with 0 for an empty cell.
        depth: The most moves to look ahead, from 1 to 12. By default it is picked for each board
            by how crowded that is: from 3 to 10 on a 4x4 board, down to 1 on a very large one.
        prune: Runs of spawns less likely than this are cut short, and poor-looking moves on the
            way to them are skipped. Lower is slower and stronger. 0 turns pruning off, and then
            only a small `depth` ends soon.
        four_probability: The chance that a new tile is a 4.
        exponents: Cells hold 1, 2, 3 in place of 2, 4, 8.
        threads: The most threads to share the boards among. By default the amount of work decides.

    >>> action, values = expectimax([[0, 4, 8], [16, 32, 64]])
    >>> np.isfinite(values).tolist()  # Up, right, down, left.
    [True, False, False, True]
    >>> action == int(values.argmax())
    True
    """
    return Choice(*_core.expectimax(boards, depth, prune, four_probability, exponents, threads))
