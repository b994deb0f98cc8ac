"""The words round a board: titles, comments and score lines. None may swallow a row."""

import re
from collections.abc import Sequence
from itertools import groupby
from reprlib import repr as brief

from .cells import COLOURS, EMPTY_MARKS, Letters, is_cell
from .errors import ParseError
from .frames import is_filler
from .lists import opens_list
from .source import Line
from .tables import PACKED, split

_WORD = re.compile(r"\b[^\W\d_]{2,}\b")
_GAP = re.compile(r"[\s,;|]+")
_FIGURE = re.compile(
    r"\b(?:score|point|best|reward|chain|move|step|turn|round|level|group|board|game|puzzle|size"
    r"|start|tilefall|illegal|up|down|left|right)s?\b|^\s*[a-z]\w* ?= ?[0-9]+\s*$",
    re.IGNORECASE,
)
_MISSING = {"NAN", "NA", "NONE", "NULL", "NIL", "EMPTY"}
_COMMENT = re.compile(r"\s*(?:(//)|#+(\s)|#+(?=\w+(?:[ :]|$)))")  # Not "#REF!".


def peel(lines: Sequence[Line], letters: Letters) -> tuple[list[Line], list[Line], list[Line]]:
    """Drop the comments, and return the captions above, the lines between and those below."""
    lines = [line for line in lines if not _is_comment(line.text, letters)]
    above = _leading(lines, letters)
    if above:
        lines = lines[lines.index(above[-1]) + 1 :]
    below = _leading(lines[::-1], letters)
    if any(opens_list(line.text) for line in lines):  # Its last row may end in words.
        closing = max((line.number for line in lines if "]" in line.text), default=0)
        below = [line for line in below if line.number > closing]
    if below:
        lines = lines[: lines.index(below[-1])]
    return above, lines, below


def _leading(lines: Sequence[Line], letters: Letters) -> list[Line]:
    """Return the captions before the first row, looking past ruled lines and empty ones."""
    captions: list[Line] = []
    for line in lines:
        if is_filler(line.text):
            continue
        if not _is_wordy(line.text, letters) or opens_list(line.text):
            break
        captions.append(line)
    return captions


def no_rows(captions: Sequence[Line], letters: Letters) -> ParseError:
    """Explain a text that has nothing but captions, which may be meant as rows."""
    if not captions:
        return ParseError("found no rows of cells")
    cause = f"found no rows of cells: {_first_bad(captions[0].text, letters)} is not a cell"
    return ParseError(cause, captions[0].number)


def check_caption(
    caption: Line, separator: str, width: int, letters: Letters, *, above: bool
) -> None:
    """Refuse a wordy line that could also be a damaged row of the board."""
    text = caption.text.strip()
    if (above and _is_label(text, letters)) or _is_phrase(caption, separator, width, letters):
        return
    rest = _WORD.sub(lambda word: "" if _is_prose(word[0]) else word[0], text)
    marks = {*"0123456789", *EMPTY_MARKS, *letters}
    if separator != PACKED:
        filled = [bool(cell) for cell in split(caption, separator)]
        # A spreadsheet pads a title to the board's width, but keeps it in the first cell.
        fits = sum(filled) == width or (len(filled) == width and any(filled[1:]))
        cells = sum(cell.isdigit() or cell in marks for cell in _GAP.split(rest.upper()))
    else:
        mostly_marks = 2 * sum(mark in marks for mark in text.upper()) > len(text)
        fits = " " not in text and (len(text) == width or mostly_marks)
        cells = sum(mark in marks for mark in rest.upper())
    if fits or 2 * cells >= width:
        kind = "title" if above else "caption"
        cure = "end a title with a colon" if above else "remove it"
        cause = f"{_first_bad(text, letters)} is not a cell, so this may be a {kind} or a damaged"
        raise ParseError(f"{cause} row; mend the row, or {cure}", caption.number)


def _is_phrase(line: Line, separator: str, width: int, letters: Letters) -> bool:
    """Tell `score 12` or `A fine start` from a row, even one of the same length."""
    tokens = _GAP.split(line.text.strip().strip("|").strip())
    starts_packed = all(is_cell(mark, letters) for mark in set(tokens[0]))
    if separator == PACKED and starts_packed and len(tokens[0]) == width > 1:
        return False
    cells = [bool(token) and is_cell(token, letters) for token in tokens]
    run = max((len(list(group)) for cell, group in groupby(cells) if cell), default=0)
    if run >= max(2, width - 1):
        return False
    if _FIGURE.search(line.text):
        return True
    words = [token.upper() for token, cell in zip(tokens, cells, strict=True) if not cell]
    if len(set(words)) < len(words) or _MISSING.intersection(words):
        return False
    if separator not in (" ", PACKED):  # A spreadsheet keeps a phrase in its first cell.
        return not any(split(line, separator)[1:]) and len(words) > 1
    if separator == PACKED and width > 1:
        return False
    return run == 0 or (run == 1 and (len(words) > 1 or words[0].endswith((":", "="))))


def _first_bad(text: str, letters: Letters) -> str:
    return brief(next((t for t in _GAP.split(text) if not is_cell(t, letters)), text))


def _is_comment(text: str, letters: Letters) -> bool:
    """Tell `# floor` from a row that starts with garbage."""
    start = _COMMENT.match(text)
    if not start or start[1]:
        return bool(start)
    words = _WORD.findall(text.upper())
    if not start[2]:
        return bool(_WORD.match(text, start.end())) and _is_prose(words[0])
    foreign = any(3 * sum(mark not in letters for mark in word) >= len(word) for word in words)
    return foreign and not all(is_cell(token, letters) for token in text.split(maxsplit=3)[:3])


def _is_wordy(text: str, letters: Letters) -> bool:
    prose = any(_is_prose(word[0]) for word in _WORD.finditer(text))
    return prose or _is_label(text, letters) or bool(_FIGURE.search(text))


def _is_label(text: str, letters: Letters) -> bool:
    """Tell a word before a colon from a row of colour letters with a stray one."""
    words = _WORD.findall(text.upper())
    return text.rstrip().endswith(":") and any(set(word) - letters.keys() for word in words)


def _is_prose(word: str) -> bool:
    """Tell a word from a run of colour letters with a slip or two in it."""
    others = [letter for letter in word.upper() if letter not in COLOURS]
    return len(set(others)) > 1 and 2 * len(others) >= len(word)
