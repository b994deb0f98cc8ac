"""The column names and row numbers that pandas and spreadsheets add to a board."""

import re
from collections.abc import Sequence
from string import ascii_uppercase

import numpy as np
from numpy.typing import NDArray

from .cells import BLANK, Letters, Row, is_cell, number
from .errors import ParseError
from .source import Line
from .tables import split

_INDEX_NAME = re.compile(r"#|rows?|index|idx|id|unnamed: 0", re.IGNORECASE)
_NAME = re.compile(r"[^\W\d_][\w .:-]*")


def title_as_names(title: Line, first: Line, separator: str) -> Sequence[str]:
    """Split a line of words, with a blank corner if they end above all cells but the first."""
    ends = [[word.end() for word in re.finditer(r"\S+", line.text)] for line in (title, first)]
    names = split(title, separator)
    return ["", *names] if separator == " " and ends[0] == ends[1][1:] else names


def under_first_row(
    rows: list[Row], separator: str, letters: Letters, *, ruled_off: bool
) -> list[Row] | None:
    """Return the rest of the table if its first row labels the columns."""
    line, names = rows[0]
    rows = rows[1:]
    if separator == " " and len(rows) > 1 and _INDEX_NAME.fullmatch(" ".join(rows[0].cells)):
        rows = rows[1:]  # A print-out gives the name of the index a line to itself.
    if not rows:
        return None
    width = len(rows[0].cells)
    if len(names) == width - 1:  # A print-out leaves the corner out.
        return under_names(["", *names], rows, separator, letters)
    body = under_names(names, rows, separator, letters)
    if body or not ruled_off or len(names) != width:
        return body

    if _counts(names, 0) or _counts(names, 1):
        return rows
    blanks = any("" in row.cells for row in rows)
    if not any(names) and not (blanks and len(rows) == width - 1):
        return rows  # Markdown has no table without a head.
    if not any(names) or not (blanks or all(names)):
        raise ParseError("the table's head may be labels or a row; write 0 in its blanks", line)
    return None


def under_names(
    names: Sequence[str], rows: list[Row], separator: str, letters: Letters
) -> list[Row] | None:
    """Return the rows, less any labels of their own, if `names` labels their columns."""
    if len(names) != len(rows[0].cells):
        return None
    corner, *rest = names
    named = bool(_NAME.fullmatch(corner)) and not is_cell(corner, letters)
    if rest and (not corner or _INDEX_NAME.fullmatch(corner) or (named and _counts(rest, 0))):
        written = [row for row in rows if any(row.cells)]
        index = [row.cells[0] for row in written]
        distinct = len(set(index) - {""}) == len(index) > 1
        counted = _counts(index, 0) or _counts(index, 1)
        labelled = _counts(rest, 0) or _are_names(rest, letters)
        # A board with blanks for its empty cells may well start with a short run from 1.
        numbered = _counts(rest, 1) and (len(rest) > 2 or named)
        if (counted and (labelled or numbered)) or (labelled and distinct and not corner):
            return [Row(line, cells[1:]) for line, cells in written]
        if not corner and separator != " " and len(index) > 2 and _counts(index, 0):
            cause = "the first column may be labels or tiles; remove it, or fill the blank above it"
            raise ParseError(cause, written[0].line)
    return rows if _are_names(names, letters) else None


def _counts(labels: Sequence[str], start: int) -> bool:
    """Tell whether labels go up in ones, in any spelling of the numbers."""
    return bool(labels) and all(number(label) == n for n, label in enumerate(labels, start))


def _are_names(names: Sequence[str], letters: Letters) -> bool:
    """Tell `A B C` or `c0 c1` from a row, though B is a colour."""
    if len(names) < 2 or len(set(names)) < len(names) or not all(map(_NAME.fullmatch, names)):
        return False
    alphabet = ascii_uppercase.startswith("".join(names).upper())
    return alphabet or not any(is_cell(name, letters) for name in names)


def without_bare_labels(
    board: NDArray[np.int64], rows: Sequence[Row], separator: str
) -> NDArray[np.int64]:
    """Take the first row or column of labels from a table with no blank corner to show them."""
    if min(board.shape) < 2:
        return board
    rest = board[1:]
    if (board[0, 1:] == BLANK).all() and rest.min() == 0 and len(rest) == board.shape[1] > 2:
        return rest  # Under a title such as 2048 is a square board that leaves no cell blank.
    if not rows[0].cells[0][:1].isdigit():
        return board
    if _heads_tiles(board) or _heads_floats(rows[0].cells, rows[1].cells):
        return rest
    first_column = [row.cells[0] for row in rows]
    second_column = [row.cells[1] for row in rows]
    if _heads_tiles(board.T) or _heads_floats(first_column, second_column):
        return board[:, 1:].copy()
    for name, cells in (("row", board), ("column", board.T)):
        if _may_be_labels(cells[0], separator):
            cure = "remove it, or put each row in [brackets]"
            raise ParseError(f"the first {name} may be labels or tiles; {cure}", rows[0].line)
    return board


def looks_labelled(board: NDArray[np.integer]) -> bool:
    """Tell whether a board would not read back if spaces separated its cells."""
    sides = (board, board.T) if min(board.shape) > 1 else ()
    return any(_heads_tiles(side) or _may_be_labels(side[0], " ") for side in sides)


def _may_be_labels(cells: NDArray[np.integer], separator: str) -> bool:
    """People type short runs such as `0 1 2 3` as tiles, but mostly programs write CSV."""
    shortest = 5 if separator in (" ", "|") else 3
    return len(cells) >= shortest and _is_run(cells, 0)


def _heads_floats(first: Sequence[str], second: Sequence[str]) -> bool:
    floats = any(".0" in cell for cell in second)
    return floats and all(map(str.isdigit, first)) and _counts(first, 0)


def _heads_tiles(board: NDArray[np.integer]) -> bool:
    """Tell whether the first row counts, which no row of 2048 does, above a board of 2048."""
    rows, columns = board.shape
    from_zero = _is_run(board[0], 0)
    if rows < 3 or columns < 3 or not (from_zero or (columns > 3 and _is_run(board[0], 1))):
        return False
    least = 8 if from_zero and rows - 1 == columns else 16
    return are_tiles(board[1:]) and board[1:].max() >= least


def are_tiles(cells: NDArray[np.integer]) -> bool:
    """Tell whether every cell is empty or a tile of 2048."""
    return not (cells & (cells - 1)).any() and not (cells == 1).any()


def _is_run(cells: NDArray[np.integer], start: int) -> bool:
    return cells[0] == start and np.array_equal(cells, np.arange(start, start + len(cells)))
