"""Boards pasted from Python: nested lists, lists of packed strings, print-outs of arrays, JSON."""

import json
import re
from bisect import bisect
from collections.abc import Sequence
from contextlib import suppress
from itertools import accumulate, islice

from .cells import Row, unquote
from .errors import ParseError
from .source import MAX_LINES, Line
from .tables import check_packed

_OPENING = re.compile(
    r"(?:Out\[[0-9]+\]:)?[^][]*[(=:]\s*(?=\[\s*(?:\[|$))"  # Anything may lead up to nested lists.
    r"|\s*(?:\w+\s*=\s*)?(?:(?:\w+\.)?(?:[aA]rray|[tT]ensor)\(\s*)?(?=\[(?![0-9]+ rows x))"
)
_CLOSING = re.compile(r"(?:,\s*\w+=[^][]*|[\s,)>;]*)")
_STRAY = re.compile(r"[^\s,]\S{0,19}")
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
    text = "\n".join(line.text for line in lines)[opening.end() :]
    line_ends = list(accumulate(len(line.text) + 1 for line in lines))

    def line_of(match: re.Match[str]) -> int:
        return lines[bisect(line_ends, opening.end() + match.start())].number

    if "tensor" in opening[0] and _ROUNDED.search(text):
        raise ParseError("the print-out rounds its cells; print tensor.tolist()", lines[0].number)
    end = text.rfind("]") + 1
    packed = text.count("[") == 1 and any(len(s[0]) > 3 for s in _STRING.finditer(text, 0, end))
    pattern = _STRING if packed else _INNERMOST
    items = list(islice(pattern.finditer(text, 0, end), MAX_LINES + 1))
    if len(items) > MAX_LINES:
        raise ParseError(f"the list is longer than the limit of {MAX_LINES:,} rows")
    if text.count("[") != text.count("]"):
        raise ParseError("the brackets do not match", lines[-1].number)
    if not _CLOSING.fullmatch(text, end) and (stray := _STRAY.search(text, end)):
        raise ParseError(f"unexpected {stray[0]!r} after the list", line_of(stray))

    # With the rows blanked out, only commas may be left within the outer brackets.
    gaps = pattern.sub(lambda item: " " * len(item[0]), text[:end])
    nested = packed or text[1:].lstrip().startswith("[")
    if stray := (_STRAY.search(gaps, 1, end - 1) if nested else _STRAY.search(gaps)):
        raise ParseError(f"unexpected {stray[0]!r} outside the rows of the list", line_of(stray))
    if not packed:
        return [_row(line_of(item), item[1]) for item in items]
    rows = [Row(line_of(item), unquote(item[0])) for item in items]
    check_packed(rows)
    return rows


def _row(line: int, text: str) -> Row:
    cells = text.strip().removesuffix(",").split("," if "," in text else None)
    if "..." in text:
        raise ParseError("the print-out leaves cells out ('...'); print array.tolist()", line)
    if not cells or not all(map(str.strip, cells)):
        raise ParseError("a cell is missing from the list", line)
    return Row(line, cells)
