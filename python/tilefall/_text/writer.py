"""The plain text that the command line prints."""

import numpy as np
from numpy.typing import NDArray

from .labels import looks_labelled
from .tables import could_be_tile_column


def format_board(board: NDArray[np.integer], *, pack: bool = True) -> str:
    """Write a board in the plainest form that `parse` reads back unchanged.

    That is packed digits if `pack` allows, else aligned columns, else a list for each row.

    >>> print(format_board(np.array([[0, 1], [3, 2]])))
    01
    32
    >>> print(format_board(np.array([[0, 2, 4], [128, 16, 2]])))
      0   2   4
    128  16   2
    >>> print(format_board(np.array([[16], [32]])))
    [16]
    [32]
    """
    rows, columns = board.shape
    digits = len(str(board.max()))
    if pack and digits == 1:
        packed = [row.tobytes().decode() for row in board.astype(np.uint8) + ord("0")]
        if not could_be_tile_column(packed):
            return "\n".join(packed)

    looks_packed = columns == 1 and digits > 1
    looks_headed = columns == 2 and rows > 1 and board[0, 0] == rows - 1
    template = " ".join([f"{{:{digits}}}"] * columns)
    if looks_packed or looks_headed or looks_labelled(board):
        template = f"[{template}]"
    return "\n".join(template.format(*row.tolist()) for row in board)
