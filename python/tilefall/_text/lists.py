"""Boards pasted from Python: nested lists, lists of packed strings and NumPy print-outs."""

import re
from collections.abc import Iterator, Sequence

from .cells import Row, unquote
from .errors import ParseError
from .source import MAX_LINES, Line
from .tables import check_packed

OPENING = re.compile(r"\s*(?:\w+\s*=\s*)?(?:(?:np\.|numpy\.)?array\(\s*)?(?=\[)")
_CLOSING = re.compile(r"(?:,\s*dtype=[\w.'\"<>]+\s*)?\)\Z")
_INNERMOST = re.compile(r"\[([^][]*)\]")
_STRING = re.compile(r"'[^']*'|\"[^\"]*\"")


def list_rows(lines: Sequence[Line]) -> list[Row]:
    """Return the rows of a list that starts with `OPENING`. A row may span several lines."""
    text = "\n".join(line.text for line in lines).rstrip()
    text = _CLOSING.sub("", text[text.index("[") :]).rstrip()
    if text.count("[") > MAX_LINES + 1:
        raise ParseError(f"the list is longer than the limit of {MAX_LINES:,} rows")
    if text.count("[") != text.count("]"):
        raise ParseError("the brackets do not match", lines[-1].number)

    if text.count("[") == 1 and any(len(string) > 3 for string in _STRING.findall(text)):
        rows = [Row(line, unquote(item[0])) for line, item in _items(_STRING, text, lines)]
        check_packed(rows)
        return rows
    return [_row(line, item[1]) for line, item in _items(_INNERMOST, text, lines)]


def _items(
    pattern: re.Pattern[str], text: str, lines: Sequence[Line]
) -> Iterator[tuple[int, re.Match[str]]]:
    """Yield each match with its line, and allow only commas and one pair of brackets round them."""
    if text.endswith("]") and (pattern is _STRING or text[1:].lstrip().startswith("[")):
        text = text[1:-1]
    index = end = 0
    for item in [*pattern.finditer(text), None]:
        gap = text[end : item.start() if item else None]
        if stray := re.search(r"[^\s,]\S{0,19}", gap):
            line = lines[index + gap.count("\n", 0, stray.start())].number
            raise ParseError(f"unexpected {stray[0]!r} outside the rows of the list", line)
        if item:
            index += gap.count("\n")
            yield lines[index].number, item
            index += item[0].count("\n")
            end = item.end()


def _row(line: int, text: str) -> Row:
    cells = text.strip().removesuffix(",").split("," if "," in text else None)
    if "..." in text:
        raise ParseError("the print-out leaves cells out ('...'); print array.tolist()", line)
    if not cells or not all(map(str.strip, cells)):
        raise ParseError("a cell is missing from the list", line)
    return Row(line, cells)
