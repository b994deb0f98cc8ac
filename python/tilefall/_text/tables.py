"""Boards written a row to a line, with the cells packed or separated."""

import csv
import re
from collections.abc import Iterable, Sequence
from functools import lru_cache
from statistics import mode

import numpy as np
from numpy.typing import NDArray

from .cells import BLANK, ZEROS, Row, unquote
from .errors import ParseError
from .source import Line, filled

PACKED = ""
_TILES = {str(2**exponent) for exponent in range(4, 18)}
_LONE_CELL = re.compile(r"\S?|[1-9][0-9]{1,2}")
_THOUSANDS = re.compile(r"(?<=[0-9]),(?=[0-9]{3}(?![0-9]))")
_PADDED_QUOTE = re.compile(r'"[^\S\t]+')
_DASHES = re.compile("-*")
_unquote_cell = lru_cache(maxsize=1024)(unquote)  # Equal cells then share their memory.


def find_separator(lines: Sequence[Line]) -> str:
    """Return what most rows put between their cells."""
    texts = [unquote(line.text) for line in lines]
    separators = [_separator(text) for text in texts if text] or [PACKED]
    usual = mode(separators)
    if usual in (" ", "\t"):
        return " " if " " in separators else "\t"
    # A sparse board from a spreadsheet may have its tabs only at the ends of its rows.
    tabs = {line.text.count("\t") for line in lines}
    sparse = "\t" in separators or all(t in _TILES or _LONE_CELL.fullmatch(t) for t in texts)
    return "\t" if usual == PACKED and sparse and len(tabs) == 1 and tabs != {0} else usual


def row_lines(lines: Sequence[Line], separator: str) -> list[Line]:
    """Drop lines of only tabs, unless tabs separate the cells, which makes them empty rows."""
    return list(lines) if separator == "\t" else filled(lines)


def _separator(text: str) -> str:
    for separator in "|;":
        if separator in text:
            return separator
    if "," in text and not _only_thousands(text):
        return ","
    if "\t" in text and not (" " in text and re.search(r"\S +\S", text)):
        return "\t"
    return " " if len(text.split(maxsplit=1)) > 1 else PACKED


def _only_thousands(text: str) -> bool:
    """Tell whether the commas are inside cells that spaces separate, as in `2 1,024`."""
    return len(text.split(maxsplit=1)) > 1 and "," not in _THOUSANDS.sub("", text)


def split(line: Line, separator: str, *, strict: bool = False) -> Sequence[str]:
    """Cut a line into cells, without their quotes and padding. `strict` refuses a stray quote."""
    text = line.text if separator == "\t" else unquote(line.text)
    if separator == PACKED:
        return text
    if separator != " ":
        text = _PADDED_QUOTE.sub('"', text)
    elif not text.isprintable():  # It has tabs or other kinds of space.
        text = " ".join(text.split())
    try:
        [cells] = csv.reader([text], delimiter=separator, skipinitialspace=True, strict=strict)
    except csv.Error as error:
        raise ParseError(f"the row is not valid CSV: {error}", line.number) from None
    return list(map(_unquote_cell, cells)) or [""]


def split_rows(lines: Sequence[Line], separator: str) -> list[Row]:
    """Cut the lines of a board into cells."""
    for number, text in lines:
        if separator == PACKED and _separator(unquote(text)) != PACKED:
            raise ParseError("the row has a separator, but other rows are packed", number)
    rows = [Row(line.number, split(line, separator, strict=True)) for line in lines]
    if separator not in (",", ";"):
        _check_dashes(rows)
    if separator == PACKED:
        check_packed(rows)
    return rows


def could_be_tile_column(texts: Sequence[str]) -> bool:
    """Tell whether packed rows, such as 16 above 32, also read as one 2048 tile each."""
    return all(unquote(text) in _TILES for text in texts)


def check_packed(rows: Sequence[Row]) -> None:
    """Refuse packed rows that also read as one tile each."""
    if could_be_tile_column([str(row.cells) for row in rows]):
        cause = "this may be packed digits or a column of tiles; write 1 6 or [16]"
        raise ParseError(cause, rows[0].line)


def _check_dashes(rows: Sequence[Row]) -> None:
    """Refuse a row of dashes, unless the board writes its empty cells in no other way."""
    dashes = [line for line, cells in rows if all(map(_DASHES.fullmatch, cells)) and any(cells)]
    if dashes and any(ZEROS.intersection(cells) - {"-"} for _, cells in rows):
        cause = "the dashes may be a ruled line or an empty row; remove them, or write 0 for each"
        raise ParseError(cause, dashes[0])


def trim_margins(rows: list[Row], *, titled: bool) -> list[Row]:
    """Cut a spreadsheet's blank rows and columns from round a board that writes its empty cells.

    A blank column could be the board's own, so it goes only from a square or labelled one.
    Under a title, a blank row also goes if that leaves a full and square board.
    """
    used = [n for n, row in enumerate(rows) if any(row.cells)]
    if not used:
        return rows
    left = min(_leading_blanks(rows[n].cells) for n in used)
    right = min(_leading_blanks(reversed(rows[n].cells)) for n in used)
    if len(used) == len(rows) and not left and not right:
        return rows
    inner = rows[used[0] : used[-1] + 1]
    inner = [Row(line, cells[left : len(cells) - right]) for line, cells in inner]
    corner, *top = inner[0].cells  # The corner is blank in a table with labels.
    marks = set(top).union(*(cells for _, cells in inner[1:] if any(cells)))
    width = len(inner[0].cells)
    whole = len(used) == len(inner) and width > 2 and (width == len(inner) or not corner)
    if "" in marks or ((left or right) and not whole):
        return rows
    if ZEROS & {corner, *marks}:
        return inner
    square = len(rows) - used[0] == len(inner) == width > 2
    return inner if titled and square and corner and not left and not right else rows


def _leading_blanks(cells: Iterable[str]) -> int:
    return next(n for n, cell in enumerate(cells) if cell)


def fill_blanks(board: NDArray[np.int64], lines: Sequence[int]) -> NDArray[np.int64]:
    """Make blank cells empty, unless they could as well be stray separators."""
    blank = board == BLANK
    if not blank.any():
        return board
    zeros = (board == 0).any()
    for edge, verb in ((-1, "ends"), (0, "starts")):
        if blank[:, edge].all() and (zeros or blank.sum() == len(board)):
            cause = f"every row {verb} with a separator; remove it, or write empty cells as 0"
            raise ParseError(cause, lines[0])
    bare = blank.all(axis=1)
    if zeros and bare.any():
        cause = "the row has only separators; remove it, or write its empty cells as 0"
        raise ParseError(cause, lines[bare.argmax()])
    board[blank] = 0
    return board
