"""The numbers that judges put round a board: `N K` or a size above it, a direction below."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from .cells import ZEROS, unquote
from .errors import ParseError
from .frames import inside, is_bare
from .lists import opens_list
from .source import Line, filled
from .tables import PACKED, find_separator, row_lines, split

_NUMBER = r"""["']?([0-9]{1,18})["']?"""
_HEADER = re.compile(rf"\s*{_NUMBER}(?:(?:\s*[,;|]\s*|\s+){_NUMBER})?[\s,;|]*")
_DIRECTIONS = {"0": "left", "1": "up", "2": "right", "3": "down"}  # As Kattis numbers them.


class Header(NamedTuple):
    line: int
    rows: int
    k: int | None


def take_direction(lines: list[Line]) -> tuple[list[Line], str | None]:
    """Take a lone digit from under a square board. Under any other, it is a row cut short."""
    *rows, last = filled(lines)
    direction = _DIRECTIONS.get(unquote(last.text))
    if not direction or not rows or "\t" in last.text:
        return lines, None
    separator = find_separator(rows[-2:])
    width = len(split(inside(rows[-1]), separator))
    if len(split(inside(rows[0]), separator)) != width:
        rows = rows[1:]  # That is the board's size.
    if separator == PACKED or width < 2 or len(rows) != width:
        return lines, None
    return [line for line in lines if line.number < last.number], direction


def take_header(lines: list[Line], *, has_k: bool) -> tuple[list[Line], Header | None]:
    """Take the first line if it is `N`, `R C` in either order or, if the game `has_k`, `N K`."""
    first = filled(lines)[0]
    match = _HEADER.fullmatch(first.text)
    below = [line for line in lines if line.number > first.number]
    if not match or not below or not int(match[1]):
        return lines, None
    count = int(match[1])
    second = int(match[2]) if match[2] else None
    k = second if has_k else None
    header = Header(first.number, count, k)
    separator = find_separator(below)
    if any(opens_list(line.text) for line in below) or (k is not None and separator == PACKED):
        return below, header

    rows = row_lines(below, separator)
    if not rows or not _stands_apart(first, rows, separator):
        if k and count == len(rows):
            cause = "this may be an 'N K' header or a row; pack the rows, or put each in [brackets]"
            raise ParseError(cause, first.number)
        return lines, None
    if k is not None:
        return below, header
    width = len(split(inside(rows[0]), separator))
    is_size = (count, second) in [(len(rows), None), (len(rows), width), (width, len(rows))]
    if is_size and filled(rows) and not unquote(first.text).startswith("0"):
        return below, header._replace(rows=len(rows))
    return lines, None


def _stands_apart(line: Line, rows: Sequence[Line], separator: str) -> bool:
    """Tell whether a line of numbers cannot be one more of these rows."""
    cells = split(line, separator)
    if len(cells) != len(split(rows[0], separator)):
        return True
    if separator == PACKED:
        return not str(cells).isdigit()
    if len(cells) < 3:
        return False
    # A spreadsheet's padding is no row of a board that writes its empty cells.
    marks = set[str]().union(*(split(row, separator) for row in rows if not is_bare(row.text)))
    return "" not in marks and not marks.isdisjoint(ZEROS)


def check_header(header: Header, rows: int) -> None:
    if header.rows != rows:
        name = "a size" if header.k is None else "an 'N K' header"
        cause = f"as {name} this gives N = {header.rows}, but the row count is {rows}"
        raise ParseError(cause, header.line)
    if header.k == 0:
        raise ParseError("the header's K must be at least 1", header.line)
