"""Settle, move and what stands directly on them, on one board or any batch of boards."""

from __future__ import annotations

from typing import Any, Final

import numpy as np
from numpy.typing import ArrayLike, NDArray

from tilefall import _core
from tilefall._results import (
    Afterstates,
    Groups,
    Moved,
    Outcomes,
    Playouts,
    Settled,
    Stepped,
    Symmetries,
    result,
)
from tilefall._support.seeds import BoardSeed, board_seeds

UP: Final = 0
RIGHT: Final = 1
DOWN: Final = 2
LEFT: Final = 3


def backend() -> str:
    """Name the instruction set in use: avx512, avx2, sse4.2, neon or portable.

    The environment variable `TILEFALL_SIMD` can name a slower one; `off` means portable.

    >>> backend() in {"avx512", "avx2", "sse4.2", "neon", "portable"}
    True
    """
    return _core.backend()


def settle(
    boards: ArrayLike,
    k: int = 4,
    *,
    garbage: int | None = None,
    hidden_rows: int = 0,
    threads: int | None = None,
) -> Settled:
    """Drop floating tiles, then clear groups and drop the rest until no group is left.

    Args:
        boards: Shape `(..., rows, columns)`, row 0 on top. 0 is empty, and 1 to 255 are colours.
        k: Groups of this many cells or more, joined horizontally or vertically, vanish.
        garbage: A colour that forms no group, and vanishes beside a cell that does.
        hidden_rows: This many top rows fall, but neither connect nor vanish.
        threads: The most threads to use. By default the amount of work decides.

    >>> board, chains, cleared = settle([[2, 0, 3], [1, 1, 1], [2, 2, 3]], k=3)
    >>> board.tolist(), chains, cleared
    ([[0, 0, 0], [0, 0, 3], [0, 0, 3]], 2, 6)
    """
    return result(Settled, _core.settle(boards, k, garbage, hidden_rows, threads))


def fall(boards: ArrayLike, *, threads: int | None = None) -> NDArray[np.uint8]:
    """Drop floating tiles, and clear nothing: the first step of `settle` alone.

    >>> fall([[1, 2], [0, 2], [3, 0]]).tolist()
    [[0, 0], [1, 2], [3, 2]]
    """
    return _core.fall(boards, threads)


def groups(boards: ArrayLike, *, threads: int | None = None) -> Groups:
    """Number and measure the groups of one colour, joined horizontally or vertically. None falls.

    >>> label, size = groups([[5, 5, 0], [7, 5, 7]])
    >>> label.tolist(), size.tolist()
    ([[1, 1, 0], [2, 1, 3]], [[3, 3, 0], [1, 3, 1]])
    """
    return result(Groups, _core.groups(boards, threads))


def move(
    boards: ArrayLike,
    direction: ArrayLike,
    *,
    chain_merges: bool = False,
    exponents: bool = False,
    threads: int | None = None,
) -> Moved:
    """Slide the tiles to a wall and merge equal neighbours once, as in 2048. No tile spawns.

    Args:
        boards: Shape `(..., rows, columns)`, with 0 for an empty cell.
        direction: "up", "right", "down" or "left", their numbers 0 to 3, or an array with a
            number for each board.
        chain_merges: A tile that was just made can merge with the next: left turns 2 2 4 into 8.
        exponents: Cells hold 1, 2, 3 in place of 2, 4, 8, in and out. This is the fast path.
        threads: The most threads to use. By default the amount of work decides.

    >>> board, reward, moved = move([[2, 2, 2, 0], [4, 0, 4, 8]], "left")
    >>> board.tolist(), reward, moved
    ([[4, 2, 0, 0], [8, 8, 0, 0]], 12, True)
    """
    return result(Moved, _core.slide(boards, direction, chain_merges, exponents, threads))


def afterstates(
    boards: ArrayLike,
    *,
    chain_merges: bool = False,
    exponents: bool = False,
    threads: int | None = None,
) -> Moved:
    """Make all four moves. Each result has an axis of 4 directions after the batch axes.

    >>> after = afterstates([[2, 2], [0, 4]])
    >>> after.board.shape, after.reward.tolist()
    ((4, 2, 2), [0, 4, 0, 4])
    """
    return result(Afterstates, _core.afterstates(boards, chain_merges, exponents, threads))


def legal_moves(boards: ArrayLike, *, exponents: bool = False) -> NDArray[np.bool_]:
    """Tell which of the four moves change each board, in an array of shape `(..., 4)`.

    >>> legal_moves([[2, 4], [0, 0]]).tolist()
    [False, False, True, False]
    """
    return _core.legal_moves(boards, exponents)


def spawn(
    boards: ArrayLike,
    *,
    seed: BoardSeed = None,
    four_probability: float = 0.1,
    exponents: bool = False,
) -> NDArray[Any]:
    """Add a 2 or a 4 on a uniformly chosen empty cell of each board. A full board stays as it is.

    With an int for `seed`, a board's tile depends only on the board, the seed and the board's place
    in the batch. A NumPy generator gives a new such int to each call. With an integer array of the
    batch's shape, each board gets the tile that it would get alone, with its entry as the seed.

    >>> spawn([[8, 0], [8, 8]], four_probability=1).tolist()
    [[8, 4], [8, 8]]
    """
    return _core.spawn(boards, board_seeds(seed), four_probability, exponents)


def spawn_outcomes(
    boards: ArrayLike, *, four_probability: float = 0.1, exponents: bool = False
) -> Outcomes:
    """List every spawn with its probability, on an axis of `2 * rows * columns` after the batch.

    Outcome `2 * c` puts a 2 on cell `c`, in reading order, and the next one a 4. If the cell is
    taken, both leave the board as it is and have probability 0.

    >>> board, probability = spawn_outcomes([[8, 0]])
    >>> board[probability > 0].tolist(), probability.tolist()
    ([[[8, 2]], [[8, 4]]], [0.0, 0.0, 0.9, 0.1])
    """
    return result(Outcomes, _core.spawn_outcomes(boards, four_probability, exponents))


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
