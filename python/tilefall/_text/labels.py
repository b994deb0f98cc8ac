"""The column names and row numbers that pandas and spreadsheets add to a board."""

import re
from collections.abc import Mapping, Sequence
from string import ascii_uppercase
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from .cells import BLANK, is_cell, number, unquote
from .errors import ParseError
from .frames import is_bare
from .source import Line
from .tables import PACKED, split

_INDEX_NAME = re.compile(r"#|rows?|index|idx|id|unnamed: 0", re.IGNORECASE)
_NAME = re.compile(r"[^\W\d_][\w .:-]*")
_DIGIT = re.compile(r'[\s"]*[0-9]')
_WHOLE_THEN_FLOAT = re.compile(r"[0-9]+[,;\t][0-9]+\.0")


class Table(NamedTuple):
    rows: list[Line]
    labels: int
    """How many cells at the start of each row are its label: 0 or 1."""


def under_title(
    title: Line, rows: list[Line], separator: str, letters: Mapping[str, int]
) -> Table | None:
    """Return the table if a line of words names its columns, rather than being a title."""
    corner = [""] if separator == " " and _hangs_over(title, rows[0]) else []
    return _labelled([*corner, *_names(title, separator)], rows, separator, letters)


def under_first_line(
    lines: list[Line], separator: str, letters: Mapping[str, int], *, ruled_off: bool
) -> Table | None:
    """Return the rest of the table if its first line labels the columns."""
    top, *rows = lines
    if separator == " " and len(rows) > 1 and _INDEX_NAME.fullmatch(rows[0].text.strip()):
        rows = rows[1:]  # A print-out gives the name of the index a line to itself.
    if separator == PACKED or not rows:
        return None
    names, width = _names(top, separator), len(split(rows[0].text, separator))
    if len(names) == width - 1:  # A print-out leaves the corner out.
        return _labelled(["", *names], rows, separator, letters)
    table = _labelled(names, rows, separator, letters)
    if table or not ruled_off or len(names) != width:
        return table

    if _counts(names, 0) or _counts(names, 1):
        return Table(rows, 0)
    blanks = any(not cell.strip() for row in rows for cell in split(row.text, separator))
    if not any(names) and not (blanks and len(rows) == width - 1):
        return Table(rows, 0)  # Markdown has no table without a head.
    if not any(names) or not (blanks or all(names)):
        raise ParseError(
            "the table's head may be labels or a row; write 0 in its blanks", top.number
        )
    return None


def _labelled(
    names: list[str], rows: list[Line], separator: str, letters: Mapping[str, int]
) -> Table | None:
    if separator == PACKED or len(names) != len(split(rows[0].text, separator)):
        return None
    corner, *rest = names
    named = bool(_NAME.fullmatch(corner)) and not is_cell(corner, letters)
    if rest and (not corner or _INDEX_NAME.fullmatch(corner) or (named and _counts(rest, 0))):
        written = [row for row in rows if not is_bare(row.text)]
        index = [unquote(split(row.text, separator)[0]) for row in written]
        distinct = len(set(index) - {""}) == len(index) > 1
        counted = _counts(index, 0) or _counts(index, 1)
        if (_counts(rest, 0) or _are_names(rest, letters)) and (
            counted or (distinct and not corner)
        ):
            return Table(written, 1)
        # A board with blanks for its empty cells may well start with a short run from 1.
        if _counts(rest, 1) and counted and (len(rest) > 2 or named):
            return Table(written, 1)
        if not corner and separator != " " and len(index) > 2 and _counts(index, 0):
            cause = "the first column may be labels or tiles; remove it, or fill the blank above it"
            raise ParseError(cause, written[0].number)
    return Table(rows, 0) if _are_names(names, letters) else None


def _names(line: Line, separator: str) -> list[str]:
    return [] if separator == PACKED else [unquote(name) for name in split(line.text, separator)]


def _counts(labels: Sequence[str], start: int) -> bool:
    """Tell whether labels go up in ones, in any spelling of the numbers."""
    return bool(labels) and all(number(label) == n for n, label in enumerate(labels, start))


def _are_names(names: Sequence[str], letters: Mapping[str, int]) -> bool:
    """Tell `A B C` or `c0 c1` from a row, though B is a colour."""
    if len(set(names)) < len(names) or not all(map(_NAME.fullmatch, names)):
        return False
    alphabet = len(names) > 1 and ascii_uppercase.startswith("".join(names).upper())
    return alphabet or (len(names) > 1 and not any(is_cell(name, letters) for name in names))


def _hangs_over(top: Line, row: Line) -> bool:
    """Tell whether each word of `top` ends above a cell, leaving out the first cell."""
    ends = [[word.end() for word in re.finditer(r"\S+", line.text)] for line in (top, row)]
    return ends[0] == ends[1][1:]


def bare_labels(board: NDArray[np.int64], lines: Sequence[Line], separator: str) -> tuple[int, int]:
    """Count the rows and the columns of labels in a table that has no blank corner to show them.

    A first row or column of 0, 1, 2... is part of the board unless the rest speaks against it.
    """
    if separator == PACKED or min(board.shape) < 2:
        return 0, 0
    rest = board[1:]
    if (board[0, 1:] == BLANK).all() and rest.min() == 0 and len(rest) == board.shape[1] > 2:
        return 1, 0  # A title such as 2048, over a square board that leaves no cell blank.
    if not _DIGIT.match(lines[0].text):
        return 0, 0
    floats = ".0" in lines[1].text and "." not in lines[0].text
    if heads_tiles(board) or (floats and _starts_counting(board, 0)):
        return 1, 0
    if separator == " ":
        return 0, 0
    floats = all(_WHOLE_THEN_FLOAT.match(line.text) for line in lines)
    if heads_tiles(board.T) or (floats and _starts_counting(board.T, 0)):
        return 0, 1
    for name, cells in (("row", board), ("column", board.T)):
        if separator != "|" and len(cells) > 2 and len(cells[0]) > 3 and _starts_counting(cells, 0):
            cause = f"the first {name} may be labels or tiles; remove it, or separate with spaces"
            raise ParseError(cause, lines[0].number)
    return 0, 0


def heads_tiles(board: NDArray[np.integer[Any]]) -> bool:
    """Tell whether the first row counts, which no row of 2048 does, above a board of 2048."""
    rows, columns = board.shape
    if rows < 3 or columns < 3 or board[0, 1] != board[0, 0] + 1:
        return False
    rest = board[1:]
    if (rest & (rest - 1)).any() or (rest == 1).any():
        return False
    if _starts_counting(board, 1):
        return columns > 3 and bool(rest.max() >= 16)
    return _starts_counting(board, 0) and bool(rest.max() >= (8 if rows - 1 == columns else 16))


def _starts_counting(board: NDArray[np.integer[Any]], start: int) -> bool:
    return np.array_equal(board[0], np.arange(start, start + board.shape[1]))
