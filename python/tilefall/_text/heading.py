"""The numbers that judges put round a board: `N K` or a size above it, a direction below."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from .cells import ZEROS, unquote
from .errors import ParseError
from .frames import inside, is_bare
from .lists import opens_list
from .source import Line, filled
from .tables import PACKED, find_separator, split

_NUMBER = r"""["']?([0-9]{1,18})["']?"""
_HEADER = re.compile(rf"\s*{_NUMBER}(?:(?:\s*[,;|]\s*|\s+){_NUMBER})?[\s,;|]*")
_DIRECTIONS = {"0": "left", "1": "up", "2": "right", "3": "down"}  # As Kattis numbers them.


class Header(NamedTuple):
    line: Line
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
    """Take the first line if it is `N`, `R C` or, if the game `has_k`, `N K`."""
    first = filled(lines)[0]
    match = _HEADER.fullmatch(first.text)
    below = [line for line in lines if line.number > first.number]
    if not match or not below or not int(match[1]):
        return lines, None
    header = Header(first, int(match[1]), int(match[2]) if match[2] else None)
    if has_k and header.k is not None:
        return (below, header) if _is_header(header, below) else (lines, None)
    size = _as_size(header, below)
    return (below, size) if size else (lines, None)


def _is_header(header: Header, below: Sequence[Line]) -> bool:
    """Tell `N K` from a row of the board."""
    separator = find_separator(below)
    if separator == PACKED or any(opens_list(line.text) for line in below):
        return True
    below = below if separator == "\t" else filled(below)
    if _stands_apart(header.line, below, separator):
        return True
    if header.rows != len(below) or header.k == 0:
        return False
    cause = "this may be an 'N K' header or a row; pack the rows, or put each in [brackets]"
    raise ParseError(cause, header.line.number)


def _as_size(header: Header, below: Sequence[Line]) -> Header | None:
    """Return a line that is no row, and that gives the size of the board in either order."""
    if any(opens_list(line.text) for line in below):
        return header._replace(k=None)
    separator = find_separator(below)
    rows = below if separator == "\t" else filled(below)
    padded = unquote(header.line.text).startswith("0")
    if padded or not filled(rows) or not _stands_apart(header.line, rows, separator):
        return None
    width = len(split(inside(rows[0]), separator))
    sizes = [(len(rows), None), (len(rows), width), (width, len(rows))]
    return Header(header.line, len(rows), None) if (header.rows, header.k) in sizes else None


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
        raise ParseError(cause, header.line.number)
    if header.k == 0:
        raise ParseError("the header's K must be at least 1", header.line.number)
