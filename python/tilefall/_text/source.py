"""From bytes to numbered lines, within the size limits."""

import json
import re
from collections.abc import Sequence
from typing import NamedTuple

from .errors import ParseError

MAX_SIZE = 64 * 2**20
MAX_LINES = 100_000

# Every break that str.splitlines knows, in a form that can stop at the line limit.
_LINE_BREAK = re.compile(r"\r\n|[\n\r\v\f\x1c-\x1e\x85\u2028\u2029]")
_NOTHING = re.compile(r"[^\S\t]*(?:```\w*\s*)?")  # Spaces, or a Markdown code fence.

# Only full-width forms are folded. NFKC would also read "2²" as 22 and "…" as three empty cells.
_TO_ASCII = {code + 0xFEE0: code for code in range(ord("!"), ord("~") + 1)} | {0x3000: ord(" ")}
_TO_ASCII |= dict.fromkeys(range(0x2500, 0x2580), ord("+"))  # Box drawing.
_TO_ASCII |= dict.fromkeys(map(ord, "─━═┄┅┈┉╌╍"), ord("="))  # A dash could be an empty cell.
_TO_ASCII |= dict.fromkeys(map(ord, "│┃║┆┇┊┋╎╏"), ord("|"))
_ANSI_COLOUR = re.compile(r"\x1b\[[0-9;]*m")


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
        text = text.decode(_encoding(text), errors="replace")
    text = text.removeprefix("\ufeff")
    text = _ANSI_COLOUR.sub("", text) if "\x1b" in text else text
    return text if text.isascii() else text.translate(_TO_ASCII)


def _encoding(data: bytes) -> str:
    """Go by the byte-order mark, or else by where the zero bytes are."""
    encoding = json.detect_encoding(data)
    if encoding != "utf-8" or b"\0" not in data:
        return encoding
    # That looks only at the first characters. In UTF-16, a full-width one has FF in place of 00.
    even, odd = (half.count(0) + half.count(0xFF) for half in (data[::2], data[1::2]))
    if 4 * max(even, odd) <= len(data):
        return encoding
    return "utf-16-be" if even > odd else "utf-16-le"


def split_lines(text: str) -> list[Line]:
    """Number the lines that hold something. Tabs count: they may delimit empty cells."""
    texts = _LINE_BREAK.split(text, maxsplit=MAX_LINES)
    if any(texts[MAX_LINES:]):
        raise ParseError(f"the text is longer than the limit of {MAX_LINES:,} lines")
    return [Line(n, line) for n, line in enumerate(texts, 1) if not _NOTHING.fullmatch(line)]


def filled(lines: Sequence[Line]) -> list[Line]:
    """Drop lines of only tabs, which are rows only where tabs separate the cells."""
    return [line for line in lines if not line.text.isspace()]
