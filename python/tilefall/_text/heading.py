"""What may stand above a board: titles and the contest's `N K`. Neither may swallow a row."""

import re
from collections.abc import Mapping
from typing import NamedTuple

from .cells import COLOURS, EMPTY_MARKS, unquote
from .errors import ParseError
from .source import Line
from .tables import PACKED, split

_WORD = re.compile(r"\b[^\W\d_]{2,}\b")
_NUMBER = r"""["']?([0-9]{1,18})["']?"""
_HEADER = re.compile(rf"\s*{_NUMBER}(?:\s*[,;|]\s*|\s+){_NUMBER}[\s,;|]*")


class Header(NamedTuple):
    line: Line
    rows: int
    k: int


def as_header(line: Line) -> Header | None:
    """Read a line of two numbers, which a spreadsheet may have padded with separators."""
    match = _HEADER.fullmatch(line.text)
    return Header(line, int(match[1]), int(match[2])) if match else None


def is_wordy(text: str, letters: Mapping[str, int]) -> bool:
    """Tell whether a line could be a title."""
    return _is_label(text, letters) or any(_is_prose(word[0]) for word in _WORD.finditer(text))


def check_title(title: Line, separator: str, width: int, letters: Mapping[str, int]) -> None:
    """Refuse a wordy line that could also be a damaged row of the board below it."""
    text = title.text.strip()
    if _is_label(text, letters):
        return
    rest = _WORD.sub(lambda word: "" if _is_prose(word[0]) else word[0], text)
    marks = {*"0123456789", *EMPTY_MARKS, *letters}
    if separator != PACKED:
        filled = [bool(unquote(cell)) for cell in split(title.text, separator)]
        # A spreadsheet pads a title to the board's width, but keeps it in the first cell.
        fits = sum(filled) == width or (len(filled) == width and any(filled[1:]))
        cells = sum(cell.isdigit() or cell in marks for cell in re.split(r"[\s,;|]+", rest.upper()))
    else:
        mostly_marks = 2 * sum(mark in marks for mark in text.upper()) > len(text)
        fits = " " not in text and (len(text) == width or mostly_marks)
        cells = sum(mark in marks for mark in rest.upper())
    if fits or 2 * cells >= width:
        cause = "this may be a title or a damaged row; end a title with a colon"
        raise ParseError(cause, title.number)


def _is_label(text: str, letters: Mapping[str, int]) -> bool:
    """Tell a word before a colon from a row of colour letters with a stray one."""
    words = _WORD.findall(text.upper())
    return text.rstrip().endswith(":") and any(set(word) - letters.keys() for word in words)


def _is_prose(word: str) -> bool:
    """Tell a word from a run of colour letters with a slip or two in it."""
    others = [letter for letter in word.upper() if letter not in COLOURS]
    return len(set(others)) > 1 and 2 * len(others) >= len(word)
