"""Boards pasted from Python: nested lists, lists of packed strings, print-outs of arrays, JSON."""

import json
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import islice
from reprlib import repr as brief

from .cells import Row, unquote
from .errors import ParseError
from .source import MAX_LINES, Line
from .tables import check_packed

_OPENING = re.compile(
    r"(?:Out\[[0-9]+\]:)?[^][]*[(=:]\s*(?=\[\s*(?:\[|$))"  # Anything may lead up to nested lists.
    r"|\s*(?:\w+\s*=\s*)?(?:(?:\w+\.)?(?:[aA]rray|[tT]ensor)\(\s*)?(?=\[(?![0-9]+ rows x))"
)
_CLOSING = re.compile(r"(?:,\s*\w+=[^][]*|[\s,)>;]*)")
_ROUNDED = re.compile(r"\.[0-9]{4}e\+0[5-9]")
_INNERMOST = re.compile(r"\[([^][]*)\]")
_STRING = re.compile(r"'[^']*'|\"[^\"]*\"")


def opens_list(text: str) -> bool:
    return "[" in text and bool(_OPENING.match(text))


def unwrap_json(lines: list[Line]) -> list[Line]:
    """Take the board out of an object such as `--json` prints. Pass any other text on."""
    if lines and lines[0].text.lstrip().startswith("{"):
        with suppress(ValueError, RecursionError):
            fields = json.loads("\n".join(line.text for line in lines))
            for name in ("board", "field", "grid"):
                if isinstance(fields.get(name), list):
                    return [Line(lines[0].number, json.dumps(fields[name]))]
    return lines


def list_rows(lines: Sequence[Line]) -> list[Row]:
    """Return the rows of a list whose first line `opens_list`. A row may span several lines."""
    opening = _OPENING.match(lines[0].text)
    assert opening
    text = "\n".join(line.text for line in lines)[opening.end() :].rstrip()
    end = text.rfind("]") + 1
    if end and _CLOSING.fullmatch(text, end):
        text = text[:end]
    if "tensor" in opening[0] and _ROUNDED.search(text):
        raise ParseError("the print-out rounds its cells; print tensor.tolist()", lines[0].number)
    packed = text.count("[") == 1 and any(len(item[0]) > 3 for item in _STRING.finditer(text))
    pattern = _STRING if packed else _INNERMOST
    if any(islice(pattern.finditer(text), MAX_LINES, None)):
        raise ParseError(f"the list is longer than the limit of {MAX_LINES:,} rows")
    if text.count("[") != text.count("]"):
        raise ParseError("the brackets do not match", lines[-1].number)

    if stray := text[end:].split()[:1]:
        line = lines[text.count("\n", 0, text.index(stray[0], end))].number
        raise ParseError(f"unexpected {brief(stray[0])} after the list", line)
    items = _items(pattern, text, lines)
    if not packed:
        return [_row(line, item[1]) for line, item in items]
    rows = [Row(line, unquote(item[0])) for line, item in items]
    check_packed(rows)
    return rows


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
