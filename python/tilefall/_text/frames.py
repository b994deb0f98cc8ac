"""The lines drawn round a board and between its cells, in ASCII, box drawing or Markdown."""

import re
from collections.abc import Sequence
from itertools import groupby

from .errors import ParseError
from .source import Line, filled
from .tables import PACKED, find_separator, row_lines

_STROKES = re.compile(r"[-+=:_~|\s]*")
_CORNERED = re.compile(r"\s*[.'`*/\\o]-{3}[-+.'*o]*-[.'`*/\\o]\s*")
_BARE = re.compile(r"""[\s,;|"]*""")
_PACKED_INSIDE = re.compile(r"[^\s|,;]{2,}")
_NUMBERS = re.compile(r"\s*[0-9]+(?:[\s,;|]+[0-9]+)?[\s,;|]*")
_UNDERSCORES = re.compile(r"__|_[0-9]|[0-9]_")


def is_filler(text: str) -> bool:
    """Tell whether a line has only strokes or only separators."""
    return _is_drawn(text) or is_bare(text)


def is_bare(text: str) -> bool:
    return bool(_BARE.fullmatch(text))


def _is_drawn(text: str) -> bool:
    return bool(_STROKES.fullmatch(text) or _CORNERED.fullmatch(text))


def unrule(lines: list[Line]) -> tuple[list[Line], int | None]:
    """Drop the ruled lines, and the padding of cells that are several lines tall.

    If a rule sets the first line apart as a table's head, its number is returned too.
    """
    rules = _rules(filled(lines))
    if not rules:
        return lines, None
    runs = groupby(lines, lambda line: line.number in rules)
    bands = [band for is_rule, run in runs if not is_rule and filled(band := list(run))]
    written = [[line for line in band if not is_bare(line.text)] for band in bands]
    if len(bands) > 1 and len(set(map(len, bands))) == 1 and max(map(len, written)) == 1:
        bands = [rows or band[:1] for band, rows in zip(bands, written, strict=True)]
    # With one row under it, a head differs from a grid's first row by having no rule above.
    headed = len(bands) == 2 and len(bands[0]) == 1 and (len(bands[1]) > 1 or len(rules) == 1)
    return [line for band in bands for line in band], bands[0][0].number if headed else None


def _rules(lines: Sequence[Line]) -> set[int]:
    """Find the lines of strokes that cannot be rows of empty cells."""
    drawn = {number: text.strip() for number, text in lines if _is_drawn(text)}
    if not drawn:
        return set()
    rows = [line for line in lines if line.number not in drawn]
    if rows and rows[0] == lines[0] and _NUMBERS.fullmatch(rows[0].text):  # Perhaps a header.
        rows = rows[1:]
    rows = list(_without_plain_border(rows))
    packed = find_separator(rows) == PACKED
    width = max((len(row.text.strip()) for row in rows), default=0)
    dashed = any("-" in row.text for row in rows)
    underscored = any("_" in row.text and _UNDERSCORES.search(row.text) for row in rows)

    def is_rule(text: str) -> bool:
        if _CORNERED.fullmatch(text):
            return not (packed and len(text) == width and set(text) <= set("-.o"))
        if len(text) > 2 and set(text) & set("+=:~") and set(text) & set("-=~"):
            return True
        if not rows or not ("--" in text or ("__" in text and not underscored)):
            return False
        length = len(text.strip("|"))
        return not packed or length > width or (length < width and not dashed)

    return {number for number, text in drawn.items() if is_rule(text)}


def unborder(lines: Sequence[Line], *, ruled: bool) -> tuple[list[Line], str]:
    """Take off the bars that start and end every row, and tell what separates the cells."""
    lines = _without_plain_border(lines)
    separator = find_separator(lines)
    lines = row_lines(lines, separator)
    if not lines:
        raise ParseError("found no rows of cells")
    if separator != "|" or not all(_is_barred(line.text) for line in lines):
        return lines, separator
    texts = [line.text.strip() for line in lines]
    aligned = len(set(map(len, texts))) == 1 and not any("||" in text for text in texts)
    padded = all(text[0].isspace() and text[-1].isspace() for _, text in lines)
    if not ruled and (padded or (not aligned and any(re.search(r"\|\s*\|", t) for t in texts))):
        cause = "the outer bars may be a border or empty columns; write empty cells as 0"
        raise ParseError(cause, lines[0].number)
    return [inside(line) for line in lines], separator


def inside(line: Line) -> Line:
    """Return what is between a line's outer bars, or the line if it has none."""
    return Line(line.number, line.text.strip()[1:-1]) if _is_barred(line.text) else line


def _without_plain_border(lines: Sequence[Line]) -> Sequence[Line]:
    """Open rows such as `|..RG..|` or `| 2 16 |`, which would else be one cell each."""
    if not all(_is_barred(text) and text.count("|") == 2 for _, text in filled(lines)):
        return lines
    inner = [inside(line) for line in filled(lines)]
    packed = all(_PACKED_INSIDE.fullmatch(text) for _, text in inner)
    several = any(len(text.replace(",", " ").split(maxsplit=1)) > 1 for _, text in inner)
    return inner if inner and (packed or several) else lines


def _is_barred(text: str) -> bool:
    text = text.strip()
    return len(text) > 1 and text[0] == text[-1] == "|"
