"""Boards written a row to a line, with the cells packed or separated."""

import csv
import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from statistics import mode

import numpy as np
from numpy.typing import NDArray

from .cells import BLANK, EMPTY_MARKS, Row, to_array, unquote
from .errors import ParseError
from .source import Line

PACKED = ""
_TILES = {str(2**exponent) for exponent in range(4, 18)}
_LONE_CELL = re.compile(r"\S?|[1-9][0-9]{1,2}")
_THOUSANDS = re.compile(r"(?<=[0-9]),(?=[0-9]{3}(?![0-9]))")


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


def split(text: str, separator: str) -> Sequence[str]:
    """Cut one line into cells."""
    if separator == PACKED:
        return unquote(text)
    if separator == " ":
        return unquote(text).split()
    text = text if separator == "\t" else unquote(text)
    if '"' in text:
        with suppress(csv.Error):  # A stray quote stays in its cell, which is then named.
            return next(csv.reader([text], delimiter=separator, skipinitialspace=True, strict=True))
    return text.split(separator)


def is_tile(text: str) -> bool:
    """Tell whether a text is a 2048 tile, as a picture labels it."""
    if text.isdecimal() and len(text) < 20 and text[0] != "0":
        return int(text) > 1 and int(text).bit_count() == 1
    return text.startswith("2^")


def could_be_tile_column(texts: Sequence[str]) -> bool:
    """Tell whether packed rows, such as 16 above 32, also read as one 2048 tile each."""
    return all(unquote(text) in _TILES for text in texts)


def check_packed(rows: Sequence[Row]) -> None:
    """Refuse packed rows that also read as one tile each."""
    if could_be_tile_column([str(row.cells) for row in rows]):
        cause = "this may be packed digits or a column of tiles; write 1 6 or [16]"
        raise ParseError(cause, rows[0].line)


def read_table(
    lines: Sequence[Line], separator: str, letters: Mapping[str, int], labels: int
) -> NDArray[np.int64]:
    """Return the board on these lines, with `BLANK` cells and without the first `labels`."""
    _check_dashes(lines, separator)
    rows = (_row(line, separator, labels) for line in lines)
    if separator != PACKED:
        return to_array(rows, letters)  # Row by row: a list of every cell would be large.
    packed = list(rows)
    check_packed(packed)
    return to_array(packed, letters)


def _check_dashes(lines: Sequence[Line], separator: str) -> None:
    """Refuse a row of dashes, unless the board writes its empty cells in no other way."""
    dashes = next((line for line in lines if re.fullmatch(r"[\s|]*-[-\s|]*", line.text)), None)
    if dashes is None:
        return
    cells = (unquote(cell) for line in lines for cell in set(split(line.text, separator)))
    if not {"0", *EMPTY_MARKS}.intersection(cells) <= {"-"}:
        cause = "the dashes may be a ruled line or an empty row; remove them, or write 0 for each"
        raise ParseError(cause, dashes.number)


def _row(line: Line, separator: str, labels: int) -> Row:
    if separator == PACKED and _separator(unquote(line.text)) != PACKED:
        raise ParseError("the row has a separator, but other rows are packed", line.number)
    cells = split(line.text, separator)
    return Row(line.number, cells[labels:] if labels else cells)


def trim_margins(lines: list[Line], separator: str, *, titled: bool) -> list[Line]:
    """Cut a spreadsheet's blank rows and columns from round a board that writes its empty cells.

    A blank column could be the board's own, so it goes only from a square or labelled one.
    Under a title, a blank row also goes if that leaves a full and square board.
    """
    used = [n for n, line in enumerate(lines) if line.text.strip(f'{separator} "')]
    if separator in (PACKED, " ") or not used:
        return lines
    rows = lines[used[0] : used[-1] + 1]
    texts = [lines[n].text.strip(" ") for n in used]
    left = min(len(text) - len(text.lstrip(separator)) for text in texts)
    right = min(len(text) - len(text.rstrip(separator)) for text in texts)
    if len(rows) == len(lines) and not left and not right:
        return lines
    texts = [text[left : len(text) - right] for text in texts]
    top = split(texts[0], separator)
    # The corner is blank in a table with labels.
    cells = (top[1:] or top, *(split(text, separator) for text in texts[1:]))
    marks = {unquote(cell) for row in cells for cell in set(row)}
    zeros = not {*marks, unquote(top[0])}.isdisjoint({"0", "0.0", *EMPTY_MARKS})
    whole = len(texts) == len(rows) and len(top) > 2 and (len(top) == len(rows) or not top[0])
    if "" in marks or ((left or right) and not whole):
        return lines
    if zeros:
        cut = {lines[n].number: text for n, text in zip(used, texts, strict=True)}
        return [Line(number, cut.get(number, text)) for number, text in rows]
    square = len(lines) - used[0] == len(rows) == len(top) > 2 and bool(unquote(top[0]))
    return rows if titled and square else lines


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
