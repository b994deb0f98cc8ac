"""Puyo fields that are typed out: in letters, in emoji, or as the strings of a program."""

import numpy as np
from numpy.typing import NDArray

from tilefall._text import COLOURS, ParseError, read

ROWS, COLUMNS = 13, 6
GARBAGE = COLOURS["#"]

_LETTERS = {**COLOURS, "O": GARBAGE, "@": GARBAGE}
_EMOJI = {"R": "🔴🟥❤", "G": "🟢🟩💚", "B": "🔵🟦💙", "Y": "🟡🟨💛", "P": "🟣🟪💜", ".": "・·"}
_FROM_EMOJI = {ord(each): mark for mark, emoji in _EMOJI.items() for each in emoji}
_FROM_EMOJI |= {0xFE0E: "", 0xFE0F: ""}  # These choose how the character before is drawn.
_BACKGROUNDS = "⬛⚫⬜"
_WHITE = "⚪"


def typed_field(text: str) -> NDArray[np.uint8]:
    """Of the black and white emoji, the commonest that leaves nothing afloat is empty."""
    text = text.translate(_FROM_EMOJI)
    garbage = dict.fromkeys(map(ord, _BACKGROUNDS + _WHITE), "#")
    backgrounds = sorted(filter(text.count, _BACKGROUNDS), key=text.count, reverse=True)
    fields = [_lettered_field(text.translate(garbage | {ord(mark): "."})) for mark in backgrounds]
    if fields:
        return next(filter(_stands, fields), fields[0])
    field = _lettered_field(text.translate(garbage))
    if _WHITE in text and field[field.any(axis=1)].all():
        other = _lettered_field(text.replace(_WHITE, "."))
        if _stands(other) and not np.array_equal(other, field):
            raise ParseError(f"{_WHITE} may be garbage or an empty cell; write # or . for it")
    return field


def _stands(field: NDArray[np.uint8]) -> bool:
    return not ((field[:-1] > 0) & (field[1:] == 0)).any()


def _lettered_field(text: str) -> NDArray[np.uint8]:
    board, _, lines, _ = read(text, headed=False, letters=_LETTERS, width=COLUMNS)
    rows, columns = board.shape
    if columns != COLUMNS:
        raise ParseError(f"a field has {COLUMNS} columns, not {columns}", lines[0])
    if rows > ROWS:
        raise ParseError(f"a field has at most {ROWS} rows, not {rows}", lines[ROWS])
    if board.max() > GARBAGE:
        row, column = np.argwhere(board > GARBAGE)[0]
        raise ParseError(f"cells are 0 to {GARBAGE}, not {board[row, column]}", lines[row])
    return np.pad(board.astype(np.uint8), ((ROWS - rows, 0), (0, 0)))
