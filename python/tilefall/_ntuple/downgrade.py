"""Late boards, shown to a network as the earlier ones that it has seen far more of."""

from typing import Any

import numpy as np

LATE = 13
"""A board with a tile of 8192 or more is late."""
LEAST_GAP = 10
"""Closing a gap below 1024 would promise merges that are still far off."""


def downgraded(exponents: Any) -> Any:
    """Halve the tiles above the largest missing one, for as long as a board is late.

    Equal tiles stay equal and others unequal, so every move slides and merges as it did.

    >>> downgraded([[15, 13, 9], [1, 0, 1]]).tolist()
    [[12, 11, 9], [1, 0, 1]]
    """
    boards, cells = np.array(exponents, np.uint8), (-2, -1)
    for gap in range(int(boards.max(initial=0)) - 1, LEAST_GAP - 1, -1):
        late = boards.max(cells, keepdims=True) >= LATE
        missing = (boards != gap).all(cells, keepdims=True)
        boards -= late & missing & (boards > gap)
    return boards
