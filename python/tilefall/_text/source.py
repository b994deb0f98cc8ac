"""From bytes to numbered lines, within the size limits."""

import json
import re
from collections.abc import Sequence
from typing import NamedTuple

from .errors import ParseError

MAX_SIZE = 64 * 2**20
MAX_LINES = 100_000

_LINE_BREAKS = "\n\r\v\f\x1c\x1d\x1e\x85\u2028\u2029"  # Those that str.splitlines knows.
_NOTHING = re.compile(r"[^\S\t]*(?:```\w*\s*)?")  # Spaces, or a Markdown code fence.

# Only full-width forms are folded. NFKC would also read "2²" as 22 and "…" as three empty cells.
_TO_ASCII = {code + 0xFEE0: code for code in range(ord("!"), ord("~") + 1)} | {0x3000: ord(" ")}
_TO_ASCII |= dict.fromkeys(range(0x2500, 0x2580), ord("+"))  # Box drawing.
_TO_ASCII |= dict.fromkeys(map(ord, "─━═┄┅┈┉╌╍"), ord("="))  # A dash could be an empty cell.
_TO_ASCII |= dict.fromkeys(map(ord, "│┃║┆┇┊┋╎╏"), ord("|"))
_ANSI_COLOUR = re.compile(r"\x1b\[[0-9;]*m")
_LINK = re.compile(r"\s*(?:https?://|[a-z.]{3,30}\.(?:com|net|jp)/)", re.IGNORECASE)


class Line(NamedTuple):
    number: int
    text: str


def decode(text: str | bytes, limit: int = MAX_SIZE) -> str:
    """Return the text with no byte-order mark or ANSI colours, and its look-alikes as ASCII."""
    if not isinstance(text, str | bytes):
        raise TypeError(f"text must be str or bytes, not {type(text).__name__}")
    if len(text) > limit:
        size = f"{limit >> 20} MiB" if limit >> 20 else f"{limit:,} characters"
        raise ParseError(f"the text is larger than the limit of {size}")
    if isinstance(text, bytes):
        # A byte that does not decode is harmless in a title, and an unknown cell in a row.
        text = text.decode(json.detect_encoding(text), errors="replace")
    if "\0" in text:
        raise ParseError("the text has a zero byte; save it as UTF-8, or as UTF-16 with a BOM")
    return _ANSI_COLOUR.sub("", text.removeprefix("\ufeff")).translate(_TO_ASCII)


def is_link(text: str) -> bool:
    return bool(_LINK.match(text))


def split_lines(text: str) -> list[Line]:
    """Number the lines that hold something. Tabs count: they may delimit empty cells."""
    # The breaks are counted first, as a list of millions of lines would be large.
    breaks = max((text.count(mark) for mark in _LINE_BREAKS if mark in text), default=0)
    if breaks > MAX_LINES or len(texts := text.splitlines()) > MAX_LINES:
        raise ParseError(f"the text is longer than the limit of {MAX_LINES:,} lines")
    return [Line(n, line) for n, line in enumerate(texts, 1) if not _NOTHING.fullmatch(line)]


def filled(lines: Sequence[Line]) -> list[Line]:
    """Drop lines of only tabs."""
    return [line for line in lines if not line.text.isspace()]
