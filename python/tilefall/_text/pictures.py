"""What tilefall's own pictures hold besides one whole board."""

import re
from collections.abc import Sequence

from .errors import ParseError
from .source import Line

_CROPPED = re.compile(r"\bbottom left [0-9]+ x [0-9]+ of [0-9]")
_SEVERAL = re.compile(
    r"(?<![0-9,])(?!1 )[0-9][0-9,]* (?:board|field|frame|image|possible spawn|legal placement)s\b"
)
_LABELS = {".", *(label for n in range(1, 63) for label in (str(2**n), f"2^{n}"))}
"""What a picture writes for a cell of 2048."""
_PREVIEWS = re.compile(r" {3,}\w(?: +\w){0,2} *")


def check_whole(titles: Sequence[Line], body: Sequence[Line]) -> None:
    """Refuse a picture whose title says that it is a corner of a board, or several boards."""
    for title in titles:
        if _CROPPED.search(title.text):
            raise ParseError("the picture shows only a corner of its board", title.number)
    set_apart = titles and body[0].number > titles[-1].number + 1 and " " in body[0].text.strip()
    if set_apart and _SEVERAL.search(titles[-1].text):
        raise ParseError("the picture shows several boards; keep one", titles[-1].number)


def field_alone(lines: list[Line]) -> list[Line]:
    """Take a Puyo field's next pairs from its right, and the `x` from its death cell."""
    if len(lines) < 2 or "_" not in (hidden := lines[0].text.rstrip()).split():
        return lines
    edge = len(hidden)
    rows = [line.text for line in lines[1:3]]
    if len(rows) == 2 and all(_PREVIEWS.fullmatch(row[edge:]) for row in rows):
        rows = [row[:edge] for row in rows]
    rows[0] = rows[0].replace(" x ", " . ", 1)
    cut = [Line(line.number, row) for line, row in zip(lines[1:], rows, strict=False)]
    return [lines[0], *cut, *lines[3:]]


def is_one_column(lines: Sequence[Line], *, captioned: bool) -> bool:
    """Tell a picture of a single column of tiles from packed rows."""
    texts = [line.text.strip() for line in lines]
    if not _LABELS.issuperset(texts):
        return False
    aligned = any(len({len(line.text.rstrip(end)) for line in lines}) == 1 for end in ("", " "))
    return aligned and (captioned or len(set(map(len, texts))) > 1 or "^" in texts[0])
