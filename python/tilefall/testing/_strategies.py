"""Hypothesis strategies for boards."""

from dataclasses import dataclass
from functools import lru_cache
from itertools import islice

import numpy as np
from hypothesis import strategies as st
from numpy.typing import NDArray

from tilefall._cascades import cascades
from tilefall._kernels import fall

Board = NDArray[np.int64]
_Side = int | tuple[int, int]
_COLOURS = 9
_MAX_ROUNDS = 60
SEEDS = st.integers(0, 2**16)
MOSTLY = st.sampled_from([False, True, True, True])


@dataclass
class _Rules:
    k: int | None = None
    garbage: int | None = None
    hidden_rows: int = 0
    may_build: bool = True


# One object for each example. Through it a check tells `settle_boards` which rules to build
# cascades for, however the user has mapped or filtered that strategy.
_RULES = st.shared(st.builds(_Rules))


def settle_boards(
    *,
    rows: _Side = (1, 12),
    columns: _Side = (1, 10),
    colours: int = _COLOURS,
    floating: bool = True,
) -> st.SearchStrategy[Board]:
    """Draw int64 boards for `settle`. Most have few colours, and many a built cascade.

    In `check_settle`, the cascades are built for the rules that it is given.

    Args:
        rows: A number of rows, or the least and the most.
        columns: The same for columns.
        colours: The highest colour.
        floating: Whether a tile may have an empty cell below it.

    >>> from hypothesis import find
    >>> find(settle_boards(rows=2, columns=2, floating=False), np.any).tolist()
    [[0, 0], [0, 1]]
    """
    if colours not in range(1, 256):
        raise ValueError(f"colours is {colours!r}, but must be from 1 to 255")
    tiles = st.integers(1, colours)
    scattered = _boards(rows, columns, tiles)

    largest = _bounds("rows", rows)[1], _bounds("columns", columns)[1]

    @st.composite
    def boards(draw: st.DrawFn) -> Board:
        board = draw(scattered)
        if draw(st.booleans()):  # Fill some columns to the top.
            fillers = [draw(st.just(0) | tiles) for _ in board.T]
            board = np.where(board == 0, fillers, board)
        if draw(_RULES).may_build and draw(MOSTLY):
            board = draw(_with_cascade(board, largest, colours))
        return (board if floating else fall(board)).astype(np.int64)

    return boards()


def move_boards(
    *, rows: _Side = 4, columns: _Side = 4, max_tile: int = 2**17, exponents: bool = False
) -> st.SearchStrategy[Board]:
    """Draw int64 boards for `move`. Most have few different tiles, and so have merges.

    Args:
        rows: A number of rows, or the least and the most.
        columns: The same for columns.
        max_tile: The value of the largest tile.
        exponents: Cells hold 1, 2, 3 in place of 2, 4, 8.

    >>> from hypothesis import find
    >>> find(move_boards(rows=1), np.any).tolist()
    [[0, 0, 0, 2]]
    """
    tiles = [n if exponents else 2**n for n in range(1, 49) if 2**n <= max_tile]
    if max_tile != 2 ** len(tiles) or not tiles:
        raise ValueError(f"max_tile is {max_tile!r}, but must be a power of two from 2 to 2**48")
    return _boards(rows, columns, st.sampled_from(tiles))


@st.composite
def settle_cases(
    draw: st.DrawFn,
    boards: st.SearchStrategy[Board] | None,
    k: int | None,
    garbage: int | None,
    hidden_rows: int,
    may_build: bool,
) -> tuple[Board, int]:
    """Draw the arguments of a settle function."""
    if k is None:
        k = draw(st.integers(2, 5) | st.integers(1, 30))
    rules = draw(_RULES)
    rules.k = k
    rules.garbage = garbage
    rules.hidden_rows = hidden_rows
    rules.may_build = may_build
    return draw(_boards_for(garbage, hidden_rows) if boards is None else boards), k


@st.composite
def _with_cascade(draw: st.DrawFn, board: Board, largest: tuple[int, int], colours: int) -> Board:
    """Build a cascade into a board, which may grow to make room and may lose its own tiles."""
    growth = draw(st.integers(0, 2 * max(largest)))
    height = min(board.shape[0] + growth, largest[0])
    width = min(board.shape[1] + growth, largest[1])
    rules = draw(_RULES)
    k = rules.k or draw(st.integers(2, 5))
    rounds = draw(st.integers(1, _MAX_ROUNDS))
    batches = built_cascades(
        draw(SEEDS), rounds, (height, width), colours, k, rules.garbage, rules.hidden_rows
    )
    cascade: Board = batches[-1][0].astype(np.int64)
    if not draw(st.booleans()):
        return cascade
    cover = np.pad(board, [(0, height - board.shape[0]), (0, width - board.shape[1])])
    return np.where(cascade == 0, cover, cascade)


@lru_cache(maxsize=16)  # Shrinking asks for the same ones again and again.
def built_cascades(
    seed: int,
    rounds: int,
    shape: tuple[int, int],
    colours: int,
    k: int,
    garbage: int | None,
    hidden_rows: int,
) -> list[NDArray[np.uint8]]:
    """List the batches of `cascades`, up to about so many rounds."""
    palette = [colour for colour in range(1, colours + 1) if colour != garbage] or [1]
    batches = cascades(np.random.default_rng(seed), shape, palette, k, garbage, hidden_rows)
    return list(islice(batches, rounds + 1))


@lru_cache
def _boards_for(garbage: int | None, hidden_rows: int) -> st.SearchStrategy[Board]:
    """Fit the default boards to the rules, which would else be refused or go untested."""
    least = max(hidden_rows, 1)
    boards = settle_boards(rows=(least, least + 11))
    if garbage is None or garbage <= _COLOURS:
        return boards
    return boards.map(lambda board: np.where(board == 1, garbage, board))


def _boards(rows: _Side, columns: _Side, tiles: st.SearchStrategy[int]) -> st.SearchStrategy[Board]:
    low, high = _bounds("rows", rows)
    widths = st.integers(*_bounds("columns", columns))

    @st.composite
    def boards(draw: st.DrawFn) -> Board:
        # Cells come from a small palette. Its repeats make some tiles common and some rare.
        cells = st.sampled_from([0, *draw(st.lists(tiles, min_size=1, max_size=8))])
        width = draw(widths)
        row = st.lists(cells, min_size=width, max_size=width)
        return np.array(draw(st.lists(row, min_size=low, max_size=high)), np.int64)

    return boards()


def _bounds(name: str, side: _Side) -> tuple[int, int]:
    match side if isinstance(side, tuple | list) else (side, side):
        case (int() | np.integer() as low, int() | np.integer() as high) if 1 <= low <= high:
            return int(low), int(high)
    raise ValueError(f"{name} is {side!r}, but must be a number or (least, most), from 1 up")
