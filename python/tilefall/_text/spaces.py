"""Rows of a known width, in which a space may be an empty cell."""

import re
from collections.abc import Sequence
from reprlib import repr as brief

from .cells import EMPTY_MARKS, Letters, Row
from .errors import ParseError
from .frames import inside
from .source import Line

_SPACED_OUT = re.compile(r"[A-Za-z#@ ]*")
_STRING_OR_COMMENT = re.compile(r"""(?<!\w)(["'])(.*?)(?:\\n)?\1|(?://|/\*|#[ \t]).*""")
_NOT_A_JOINT = re.compile(r"[^\s,+\\]\S*")
_LOOSE_QUOTE = re.compile(r"""(?<!\w)["']\S*|["'](?!\w)""")


def quoted_rows(lines: Sequence[Line], width: int, letters: Letters) -> list[Row]:
    """Return the rows that a program in any language writes as strings, or none if it has none.

    Code may lead up to them and follow them, but only commas, `+` and comments may part them.
    """
    marks = {*letters, *map(str.lower, letters), *EMPTY_MARKS, *"0123456789 "}
    rows: list[Row] = []
    code: list[tuple[int, Line]] = []  # What is outside the strings, after so many rows.
    for number, text in lines:
        end = 0
        for match in _STRING_OR_COMMENT.finditer(text):
            code.append((len(rows), Line(number, text[end : match.start()])))
            end = match.end()
            string = match[2] or ""
            if len(string) == width or 2 * sum(mark in marks for mark in string) > len(string):
                rows.append(Row(number, string.replace(" ", ".")))
            elif string:  # A name or a title.
                code.append((len(rows), Line(number, string)))
        code.append((len(rows), Line(number, text[end:])))
    if not any(len(cells) == width and marks.issuperset(cells) for _, cells in rows):
        return []

    for count, (number, text) in code:
        stray = (_NOT_A_JOINT if 0 < count < len(rows) else _LOOSE_QUOTE).search(text)
        if stray:
            raise ParseError(f"unexpected {brief(stray[0])} among the quoted rows", number)
        bare = text.strip(" ,")
        if marks.issuperset(bare) and (len(bare) == width or any(map(str.isalpha, bare))):
            raise ParseError("the row has no quotes, but other rows have", number)
    return rows


def fill_spaces(lines: list[Line], width: int) -> list[Line]:
    """Write `.` for the spaces in packed rows of letters, and for those trimmed off their ends."""
    rows = {n: text for n, text in map(inside, lines) if _SPACED_OUT.fullmatch(text)}
    if not rows or any(number not in rows for number, _ in lines[1:]):  # The first may be a size.
        return lines
    indent = max(0, max(len(text.rstrip()) for text in rows.values()) - width)
    if any(text[:indent].strip() for text in rows.values()):
        return lines
    if indent and not any(text[indent : indent + 1].strip() for text in rows.values()):
        cause = "the spaces before the rows may be an indent or empty cells; write those as ."
        raise ParseError(cause, lines[0].number)
    rows = {number: text[indent : indent + width] for number, text in rows.items()}
    separated = all(re.fullmatch(r"\S(?: \S)*", text) for text in rows.values())
    lengths = [len(text) for text in rows.values()]
    # Rows that are only one short may as well have lost a cell.
    trimmed = lengths == sorted(lengths) and lengths[0] + 1 < lengths[-1] == width
    if separated or not (trimmed or any(" " in text for text in rows.values())):
        return lines
    dotted = {number: text.ljust(width).replace(" ", ".") for number, text in rows.items()}
    return [Line(number, dotted.get(number, text)) for number, text in lines]
