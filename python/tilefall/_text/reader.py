"""A whole text: titles, then an optional header, then the board."""

import os
from collections.abc import Mapping, Sequence
from itertools import takewhile
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from .cells import COLOURS, EMPTY_MARKS, to_array, unquote
from .errors import ParseError
from .heading import Header, as_header, check_title, is_wordy
from .lists import OPENING, list_rows
from .source import MAX_SIZE, Line, decode, split_lines
from .tables import PACKED, fill_blanks, find_separator, read_table, split, unframe_packed


class Document(NamedTuple):
    """A board, the K of its header if it has one, and the line on which each row starts."""

    board: NDArray[np.int64]
    k: int | None
    lines: list[int]


def parse(text: str | bytes) -> NDArray[np.int64]:
    r"""Read a board from text, with the numbers as written and 0 for an empty cell.

    Cells may be packed or separated, digits or the colour letters `RGBYP#`, under a title or an
    `N K` header, or a pasted list. Text that is wrong or ambiguous raises a `ValueError` that
    names the line and the cause.

    >>> parse("2 3\n.1.\n122").tolist()
    [[0, 1, 0], [1, 2, 2]]
    >>> parse("2, , 128\n4, 16, 2").tolist()
    [[2, 0, 128], [4, 16, 2]]
    """
    return read(text).board


def load(path: str | os.PathLike[str]) -> NDArray[np.int64]:
    """Read a board from a UTF-8 or UTF-16 file, as `parse` reads text.

    >>> import pathlib, tempfile
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     path = pathlib.Path(folder, "board.txt")
    ...     _ = path.write_text("2 0 16", encoding="utf-16")
    ...     load(path).tolist()
    [[2, 0, 16]]
    """
    with Path(path).open("rb") as file:
        return parse(file.read(MAX_SIZE + 1))


def read(
    text: str | bytes, *, headed: bool = True, letters: Mapping[str, int] = COLOURS
) -> Document:
    """Read a board that may use `letters` and, if `headed`, may have an `N K` header."""
    lines = split_lines(decode(text))
    titles = list(takewhile(lambda line: _could_be_title(line, letters), _filled(lines)))
    if titles:
        lines = _below(titles[-1], lines)
    if not _filled(lines):
        raise ParseError("found no rows of cells", titles[0].number if titles else None)

    header = _find_header(lines) if headed else None
    if header:
        lines = _below(header.line, lines)

    if any(OPENING.match(line.text) for line in _filled(lines)[:1]):
        rows = list_rows(_filled(lines))
        separator, numbers = ",", [row.line for row in rows]
        board = to_array(rows, letters)
    else:
        lines = unframe_packed(lines)
        separator = find_separator(lines)
        lines = lines if separator == "\t" else _filled(lines)
        if not lines:
            raise ParseError("found no rows of cells")
        numbers = [line.number for line in lines]
        board = read_table(lines, separator, letters)
    if not board.size:
        raise ParseError("the row has no cells", numbers[0])
    board = fill_blanks(board, numbers)

    if header:
        _check_header(header, len(board))
    else:
        for title in titles:
            check_title(title, separator, board.shape[1], letters)
    return Document(board, header.k if header else None, numbers)


def _filled(lines: Sequence[Line]) -> list[Line]:
    """Drop lines of only tabs, which are rows only where tabs separate the cells."""
    return [line for line in lines if line.text.strip()]


def _below(top: Line, lines: Sequence[Line]) -> list[Line]:
    return [line for line in lines if line.number > top.number]


def _could_be_title(line: Line, letters: Mapping[str, int]) -> bool:
    return is_wordy(line.text, letters) and not OPENING.match(line.text)


def _find_header(lines: Sequence[Line]) -> Header | None:
    """Return the first line as a header, unless it is a row of the board."""
    first = _filled(lines)[0]
    header, below = as_header(first), _below(first, lines)
    if not header or not below:
        return None
    separator = find_separator(below)
    if separator == PACKED or any(OPENING.match(line.text) for line in below):
        return header
    below = below if separator == "\t" else _filled(below)
    width = len(split(first.text, separator))
    if width != len(split(below[0].text, separator)):
        return header
    # Padding to the board's width is no row of a board that writes its empty cells.
    cells = {unquote(cell) for line in below for cell in split(line.text, separator)}
    if width > 2 and "" not in cells and not cells.isdisjoint({"0", *EMPTY_MARKS}):
        return header
    if header.rows != len(below) or header.k == 0:
        return None
    cause = "this may be an 'N K' header or a row; pack the rows, or put each in [brackets]"
    raise ParseError(cause, first.number)


def _check_header(header: Header, rows: int) -> None:
    if header.rows != rows:
        cause = f"as an 'N K' header this gives N = {header.rows}, but the row count is {rows}"
        raise ParseError(cause, header.line.number)
    if header.k == 0:
        raise ParseError("the header's K must be at least 1", header.line.number)
