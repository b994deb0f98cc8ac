"""What one cell may look like, and the array that rows of cells make."""

import re
from collections.abc import Mapping, Sequence
from functools import lru_cache
from reprlib import repr as brief
from statistics import mode
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from .errors import ParseError

Letters = Mapping[str, int]
"""The letters that stand for cells, in upper case, and their numbers."""

COLOURS: Letters = {letter: value for value, letter in enumerate("RGBYP#", 1)}
EMPTY_MARKS = (".", "-", "_")
ZEROS = {"0", "0.0", *EMPTY_MARKS}
BLANK = -1
"""Stands for nothing between two delimiters, until the whole board shows what that means."""

# "2.000" may be two thousand.
_WHOLE = re.compile(r"(0|[1-9][0-9]{0,18})(?:\.0{0,2}|\.0{4,}|,00?)?")
_GROUPED = re.compile(r"[1-9][0-9]{0,2}(?:[,'\u2019 \xa0\u202f][0-9]{3}){1,6}(?:\.00?)?")
_COLOUR = re.compile("[1-9A-Za-z]")
_POWER = re.compile(r"2\^([1-5]?[0-9]|6[0-2])")
_SCIENTIFIC = re.compile(r"[0-9](?:\.[0-9]*)?[eE]\+0[0-8]")  # NumPy prints larger ones rounded.


class Row(NamedTuple):
    line: int
    cells: Sequence[str]


def unquote(text: str) -> str:
    """Strip spaces, and one pair of quotes if they enclose all the rest."""
    text = text.strip()
    if len(text) > 1 and text[0] in "\"'" and text.find(text[0], 1) == len(text) - 1:
        return text[1:-1].strip()
    return text


def value(cell: str, letters: Letters) -> int | None:
    """Return the number that a cell stands for, or None if it is no cell."""
    cell = unquote(cell)
    if not cell:
        return BLANK
    if cell in EMPTY_MARKS or not cell.strip("_"):
        return 0
    if cell.upper() in letters:
        return letters[cell.upper()]
    whole = number(cell.strip("_"))
    return whole if whole is not None and whole < 2**63 else None


def number(cell: str) -> int | None:
    """Read a whole number in any of its spellings."""
    if whole := _WHOLE.fullmatch(cell):
        return int(whole[1])
    if power := _POWER.fullmatch(cell):
        return 1 << int(power[1])
    if _GROUPED.fullmatch(cell):
        joined = int("".join(filter(str.isdigit, cell.partition(".")[0])))
        # "1 024" is a tile, but "2 128" is two that have lost their separator.
        return None if " " in cell and joined.bit_count() > 1 else joined
    return int(float(cell)) if _SCIENTIFIC.fullmatch(cell) and float(cell).is_integer() else None


def is_cell(cell: str, letters: Letters) -> bool:
    return value(cell, letters) is not None


def to_array(rows: Sequence[Row], letters: Letters) -> NDArray[np.int64]:
    """Stack rows of one length, each cell as its `value`."""
    notations: set[str] = set()
    has_garbage = False

    @lru_cache(maxsize=1024)
    def lookup(cell: str) -> int:
        nonlocal has_garbage
        cell = unquote(cell)
        if cell == "#":
            has_garbage = True
        if colour := _COLOUR.match(cell):
            notations.add("letters" if colour[0].isalpha() else "numbers")
        if (found := value(cell, letters)) is not None:
            return found
        marks = " ".join([*EMPTY_MARKS, *letters])
        cause = f"is not a whole number from 0 to 2**63 - 1, nor one of {marks}"
        if re.fullmatch("0[0-9]+", cell):
            cause = "may be one cell or several; separate all cells or none"
        raise ParseError(f"{brief(cell)} {cause}", line)

    board: list[NDArray[np.int64]] = []
    for line, cells in rows:
        if isinstance(cells, str) and cells.isascii() and cells.isdigit():  # The largest boards.
            board.append(np.frombuffer(cells.encode(), np.uint8).astype(np.int64) - ord("0"))
            if cells.strip("0"):
                notations.add("numbers")
        else:
            board.append(np.fromiter(map(lookup, cells), np.int64, len(cells)))
        # R and 1 are one colour, so in a board with both, one is a slip (B for 8, say).
        if len(notations) > 1:
            raise ParseError("colours are written both as letters and as numbers", line)

    # A picture of Puyo with more than five colours has both, and they are different cells.
    if has_garbage and (sixes := [line for line, cells in rows if "6" in cells]):
        raise ParseError("6 and # would be one colour; write the garbage as a number", sixes[0])

    usual = mode(len(row.cells) for row in rows)
    model = next(row.line for row in rows if len(row.cells) == usual)
    for line, cells in rows:
        if len(cells) != usual:
            cause = f"the row's length is {len(cells)}, but line {model}'s is {usual}"
            raise ParseError(cause, line)
    return np.stack(board)
