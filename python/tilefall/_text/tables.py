"""Boards written a row to a line, with the cells packed or separated."""

import re
from collections.abc import Mapping, Sequence
from statistics import mode

import numpy as np
from numpy.typing import NDArray

from .cells import BLANK, EMPTY_MARKS, Row, to_array, unquote
from .errors import ParseError
from .source import Line

PACKED = ""
_TILES = {str(2**exponent) for exponent in range(4, 18)}
_FRAMED_PACKED = re.compile(r"\s*\|([^\s|,;]{2,})\|\s*")
_LONE_CELL = re.compile(r"\S?|[1-9][0-9]{1,2}")


def unframe_packed(lines: Sequence[Line]) -> list[Line]:
    """Take the border off rows such as `|..RG..|`, which would else be one cell each."""
    framed = [(number, _FRAMED_PACKED.fullmatch(text)) for number, text in lines if text.strip()]
    inner = [Line(number, match[1]) for number, match in framed if match]
    return inner if inner and len(inner) == len(framed) else list(lines)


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
    for separator in "|;,":
        if separator in text:
            return separator
    if "\t" in text and not re.search(r"\S +\S", text):
        return "\t"
    return " " if len(text.split(maxsplit=1)) > 1 else PACKED


def split(text: str, separator: str) -> Sequence[str]:
    """Cut one line into cells."""
    if separator == PACKED:
        return unquote(text)
    if separator == " ":
        return unquote(text).split()
    return (text if separator == "\t" else unquote(text)).split(separator)


def could_be_tile_column(texts: Sequence[str]) -> bool:
    """Tell whether packed rows, such as 16 above 32, also read as one 2048 tile each."""
    return all(unquote(text) in _TILES for text in texts)


def check_packed(rows: Sequence[Row]) -> None:
    """Refuse packed rows that also read as one tile each."""
    if could_be_tile_column([str(row.cells) for row in rows]):
        cause = "this may be packed digits or a column of tiles; write 1 6 or [16]"
        raise ParseError(cause, rows[0].line)


def read_table(
    lines: Sequence[Line], separator: str, letters: Mapping[str, int]
) -> NDArray[np.int64]:
    """Return the board on these lines, `BLANK` cells included."""
    if separator == "|" and _is_framed(lines):
        lines = [Line(number, text.strip()[1:-1]) for number, text in lines]
    _check_dashes(lines, separator)
    rows = (_row(line, separator) for line in lines)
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


def _row(line: Line, separator: str) -> Row:
    if separator == PACKED and _separator(unquote(line.text)) != PACKED:
        raise ParseError("the row has a separator, but other rows are packed", line.number)
    return Row(line.number, split(line.text, separator))


def _is_framed(lines: Sequence[Line]) -> bool:
    """Tell whether the outer bars are a border, rather than the edges of two empty columns."""
    texts = [line.text.strip() for line in lines]
    if not all(len(text) > 1 and text[0] == text[-1] == "|" for text in texts):
        return False
    drawn = len(set(map(len, texts))) == 1 and not any("||" in text for text in texts)
    padded = all(text[0].isspace() and text[-1].isspace() for _, text in lines)
    if padded or (not drawn and any(re.search(r"\|\s*\|", text) for text in texts)):
        cause = "the outer bars may be a border or empty columns; write empty cells as 0"
        raise ParseError(cause, lines[0].number)
    return True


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
