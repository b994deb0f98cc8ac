"""2048 for search: the board is the state, and chance comes from the caller's seed."""

from __future__ import annotations

from numpy.typing import ArrayLike

from tilefall import _core
from tilefall._results import Playouts, Stepped, Symmetries, result
from tilefall._seeds import BoardSeed, board_seeds


def step(
    boards: ArrayLike,
    direction: ArrayLike,
    *,
    seed: BoardSeed = None,
    four_probability: float = 0.1,
    exponents: bool = False,
    threads: int | None = None,
) -> Stepped:
    """Play a turn of 2048: `move`, then `spawn` if anything moved. The arguments are theirs.

    The same seed gives the same tiles, so give each turn a new one, or pass a NumPy generator.

    >>> board, reward, moved, mask = step([[2, 2], [8, 4]], "left", four_probability=0)
    >>> board.tolist(), reward, moved, mask.tolist()
    ([[4, 2], [8, 4]], 4, True, [False, False, False, False])
    """
    seeds = board_seeds(seed)
    parts = _core.step(boards, direction, seeds, four_probability, exponents, threads)
    return result(Stepped, parts)


def playouts(
    boards: ArrayLike,
    count: int,
    *,
    max_moves: int | None = None,
    seed: BoardSeed = None,
    four_probability: float = 0.1,
    exponents: bool = False,
    threads: int | None = None,
) -> Playouts:
    """Play random games of 2048 from each board, with every move uniform over the legal ones.

    Args:
        boards: Shape `(..., rows, columns)`. Each game begins with a move, not a spawn.
        count: The games for each board. With a seed, more games leave the first ones as they were.
        max_moves: Stop a game after so many moves, if it is not lost before. Give this for large
            boards, on which a game is all but endless.
        seed: As for `spawn`.
        four_probability: The chance that a new tile is a 4.
        exponents: Cells hold 1, 2, 3 in place of 2, 4, 8.
        threads: The most threads to use. By default the amount of work decides.

    >>> score, moves = playouts([[2, 2], [8, 4]], 3, max_moves=1)
    >>> score.tolist(), moves.tolist()
    ([4, 4, 4], [1, 1, 1])
    """
    seeds = board_seeds(seed)
    parts = _core.playouts(boards, count, max_moves, seeds, four_probability, exponents, threads)
    return result(Playouts, parts)


def symmetries(boards: ArrayLike) -> Symmetries:
    """Give the 8 images of each square board, or the 4 of an oblong one, in its own dtype.

    They are the board, its mirror, its flip and both; then, if it is square, their transposes.

    >>> board, direction = symmetries([[2, 4, 0]])
    >>> board[1].tolist(), direction[1].tolist()  # In the mirror, right and left change places.
    ([[0, 4, 2]], [0, 3, 2, 1])
    """
    return result(Symmetries, _core.symmetries(boards))
