"""Inputs within the contest's limits: making them, and making a failing one smaller."""

from collections.abc import Callable, Iterator
from typing import NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

from tilefall._cascades import cascades
from tilefall._kernels import fall, settle
from tilefall._text import format_board

MAX_ROWS = 100
COLUMNS = 10
COLOURS = 9

T = TypeVar("T")


class Case(NamedTuple):
    board: NDArray[np.uint8]
    k: int

    @classmethod
    def legal(cls, board: NDArray[np.integer], k: int) -> "Case":
        """The nearest case that the contest allows: no tile floats, and K is from 1 to 10N."""
        return cls(fall(board), min(max(k, 1), board.size))

    def question(self) -> str:
        return f"{len(self.board)} {self.k}\n{format_board(self.board)}\n"

    def answer(self) -> list[str]:
        return format_board(settle(self.board, self.k).board).splitlines()


def generate(count: int, seed: int) -> Iterator[Case]:
    """Yield cases that grow from one row, so that the first to fail is already small."""
    rng = np.random.default_rng(seed)
    patterns = [_scattered, _blobs, _cascade, _serpent, _relay, _scattered]
    patterns += [_cascade, _blobs, _solid, _relay]
    for i in range(count):
        rows = round(MAX_ROWS ** min(1, 1.25 * i / count))
        paint = np.array([0, *rng.permutation(COLOURS) + 1])
        board, k = patterns[i % len(patterns)](rng, rows)
        yield Case.legal(paint[board], int(k))


def _scattered(rng: np.random.Generator, rows: int) -> tuple[NDArray[np.integer], int]:
    """Columns of uneven height, with the small groups that make chains."""
    colours = int(rng.choice([2, 3, 4, 5, COLOURS]))
    board = rng.integers(colours + 1, size=(rows, COLUMNS))
    return board, int(rng.integers(1, 7))


def _blobs(rng: np.random.Generator, rows: int) -> tuple[NDArray[np.integer], int]:
    """Large groups, with K at the largest one's size, one more, or anything less."""
    board = rng.choice([1, 2, 3], (rows, COLUMNS), p=[0.55, 0.35, 0.1])
    largest = next(k for k in range(board.size, 0, -1) if settle(board, k).chains)
    return board, int(rng.choice([largest, largest + 1, int(rng.integers(largest)) + 1]))


def _serpent(rng: np.random.Generator, rows: int) -> tuple[NDArray[np.integer], int]:
    """One thin group of exactly K that winds across the board, or up and down it."""
    upright = rng.random() < 0.5
    board = rng.integers(2, COLOURS + 1, (rows, COLUMNS))
    lines = board.T if upright else board
    lines[::2] = lines[1::4, -1] = lines[3::4, 0] = 1
    return board, int((board == 1).sum())


def _cascade(rng: np.random.Generator, rows: int) -> tuple[NDArray[np.integer], int]:
    """A built cascade, which on a tall board stands on a chequerboard of two other colours."""
    k = int(rng.choice([2, 2, 3, 4, 5, 8]))
    shape = min(rows, 12), COLUMNS
    *_, longest = cascades(rng, shape, range(1, COLOURS - 1), k)
    stack = COLOURS - np.indices((rows - shape[0], COLUMNS)).sum(axis=0) % 2
    return np.vstack([longest[0], stack]), k


def _relay(rng: np.random.Generator, rows: int) -> tuple[NDArray[np.integer], int]:
    """One pair a round, for about 3 rounds a row: each column in turn vanishes from its middle.

    A plug parts the halves of a palindrome. The tile on top of the column before sinks, as that
    vanishes, to just the plug's height, and takes the plug out.
    """
    half = (rows - 2) // 3
    board = np.zeros((rows, COLUMNS), int)
    for column in range(COLUMNS if rows > 1 else 0):
        pattern = 1 + np.arange(half + 1) % 2 + column % 2 * 2
        lower = pattern[:half]
        plug = [5 + column % 3] if column else []
        tiles = [*lower, *plug, *lower[::-1], *pattern[1:], 5 + (column + 1) % 3]
        board[: len(tiles), column] = tiles
    return board[::-1, :: rng.choice([1, -1])], 2


def _solid(rng: np.random.Generator, rows: int) -> tuple[NDArray[np.integer], int]:
    """The largest group and the largest K that there can be."""
    return np.ones((rows, COLUMNS), int), rows * COLUMNS - int(rng.integers(2))


def shrink(case: Case, fault: Callable[[Case], T | None]) -> Iterator[tuple[Case, T | None]]:
    """Try ever simpler cases, and yield each with its fault. The last with one is smallest."""
    tried = {case.question()}
    improved = True
    while improved:
        improved = False
        options = list(_simpler(case))
        at = 0
        while at < len(options):
            option = Case.legal(*options[at])
            if _weight(option) >= _weight(case) or option.question() in tried:
                at += 1
                continue
            tried.add(option.question())
            found = fault(option)
            yield option, found
            if found:  # Carry on from `at`: what was tried before would mostly pass again.
                improved = True
                case = option
                options = list(_simpler(case))


def _weight(case: Case) -> tuple[int, int, int, bytes]:
    return len(case.board), int(np.count_nonzero(case.board)), case.k, case.board.tobytes()


def _simpler(case: Case) -> Iterator[Case]:
    """Yield changes to a case, the boldest first."""
    board, k = case
    for rows in _spans(len(board)):
        if len(rest := np.delete(board, rows, axis=0)):
            yield Case(rest, k)
    for columns in _spans(COLUMNS):
        rest = np.delete(board, columns, axis=1)
        yield Case(np.pad(rest, [(0, 0), (COLUMNS - rest.shape[1], 0)]), k)
    for smaller in [1, 2, k // 2, k - 1]:
        yield Case(board, smaller)
    for colour in range(1, COLOURS + 1):
        unused = min(set(range(1, COLOURS + 2)) - set(board.flat))
        for new in [0, min(unused, colour)]:
            yield Case(np.where(board == colour, np.uint8(new), board), k)
    tiles = np.flatnonzero(board)
    for span in _spans(len(tiles)):
        rest = board.copy()
        rest.flat[tiles[span]] = 0
        yield Case(rest, k)
        yield Case(rest, k - len(tiles[span]))


def _spans(length: int) -> Iterator[slice]:
    """Yield the halves of a range, then its quarters, and so on down to its items."""
    size = max(length // 2, 1)
    while size:
        yield from (slice(start, start + size) for start in range(0, length, size))
        size //= 2
