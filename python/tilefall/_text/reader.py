"""A whole text, from the outside in: captions, rules, judges' numbers, labels, then the cells."""

import os
from pathlib import Path
from typing import IO, NamedTuple

import numpy as np
from numpy.typing import NDArray

from .captions import check_caption, no_rows, peel
from .cells import COLOURS, Letters, to_array
from .errors import ParseError
from .frames import inside, unborder, unrule
from .heading import Header, check_header, take_direction, take_header
from .labels import are_tiles, title_as_names, under_first_row, under_names, without_bare_labels
from .lists import list_rows, opens_list, unwrap_json
from .pictures import check_whole, field_alone, is_one_column
from .source import MAX_SIZE, decode, filled, split_lines
from .spaces import fill_spaces, quoted_rows
from .tables import PACKED, fill_blanks, split_rows, trim_margins

_DEFAULT_K = 4
"""The group size that `settle` and `trace` use when they are given a board alone."""


class Document(NamedTuple):
    """A board, the line on which each row starts, and the K or direction that came with it."""

    board: NDArray[np.int64]
    k: int | None
    lines: list[int]
    direction: str | None = None


class Puzzle(NamedTuple):
    """The result of `read_puzzle`, in the order that `settle` and `trace` take."""

    board: NDArray[np.int64]
    """The cells, as `load` gives them."""
    k: int
    """The smallest group that vanishes."""


def parse(text: str | bytes) -> NDArray[np.int64]:
    r"""Read a board from text, with the numbers as written and 0 for an empty cell.

    Cells may be packed or separated, digits or the colour letters `RGBYP#`, or a pasted list.
    Titles, captions, frames and labels are left out. Text that is wrong or ambiguous raises a
    `ValueError` that names the line and the cause. So does an `N K` header whose K is not the 4
    that `settle` assumes, above a board of colours: use `read_puzzle` for those.

    >>> parse(".1.\n122").tolist()
    [[0, 1, 0], [1, 2, 2]]
    >>> parse("2, , 128\n4, 16, 2").tolist()
    [[2, 0, 128], [4, 16, 2]]
    """
    document = read(text)
    can_settle = document.board.max() <= np.iinfo(np.uint8).max
    if can_settle and document.k not in (None, _DEFAULT_K):
        raise ParseError(
            f"the header gives K = {document.k}, which the board alone would lose; use "
            "read_puzzle, which takes a path or io.StringIO(text) and returns the board and K"
        )
    return document.board


def load(path: str | os.PathLike[str]) -> NDArray[np.int64]:
    """Read a board from a UTF-8 or UTF-16 file, as `parse` reads text.

    For a file with an `N K` header, use `read_puzzle`.

    >>> import pathlib, tempfile
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     path = pathlib.Path(folder, "board.txt")
    ...     _ = path.write_text("2 0 16", encoding="utf-16")
    ...     load(path).tolist()
    [[2, 0, 16]]
    """
    return parse(_contents(path))


def read_puzzle(path: str | os.PathLike[str] | IO[str] | IO[bytes]) -> Puzzle:
    r"""Read a board and the K of its `N K` header, from a path or an open file.

    `settle(*read_puzzle(path))` gives what `tilefall settle path` prints. A file with no header
    raises `ValueError`.

    >>> import io
    >>> board, k = read_puzzle(io.StringIO("2 3\n12\n11"))
    >>> board.tolist(), k
    ([[1, 2], [1, 1]], 3)
    """
    document = read(_contents(path))
    if document.k is None:
        raise ParseError("the board has no 'N K' header, so read it with load and give k yourself")
    return Puzzle(document.board, document.k)


def _contents(file: str | os.PathLike[str] | IO[str] | IO[bytes]) -> str | bytes:
    """Read no more than shows that a file is past the size limit."""
    if hasattr(file, "read"):
        return file.read(MAX_SIZE + 1)
    with Path(file).open("rb") as opened:
        return opened.read(MAX_SIZE + 1)


def read(
    text: str | bytes, *, headed: bool = True, letters: Letters = COLOURS, width: int | None = None
) -> Document:
    """Read a board that may use `letters` and, if `headed`, may have an `N K` header.

    If its `width` is known, spaces may stand for empty cells.
    """
    lines = unwrap_json(split_lines(decode(text)))
    if width and (rows := quoted_rows(lines, width, letters)):
        return Document(to_array(rows, letters), None, [row.line for row in rows])

    # Each of these takes off one layer.
    titles, body, captions = peel(lines, letters)
    lines, head = unrule(body)
    ruled = len(lines) < len(body)
    if not filled(lines):
        raise no_rows(titles, letters)
    check_whole(titles, lines)
    lines, direction = take_direction(field_alone(lines))
    lines, header = take_header(fill_spaces(lines, width) if width else lines, has_k=headed)

    # What is left is a pasted list, or a row to a line.
    if any(opens_list(line.text) for line in filled(lines)[:1]):
        rows = list_rows(filled(lines))
        separator = ","
        titles = [title for title in titles if "]" in title.text]  # Brackets mark each row.
        captions = []
        only_cells = True
    else:
        lines, separator = unborder(lines, ruled=ruled)
        if separator == PACKED and is_one_column(lines, captioned=bool(captions)):
            separator = " "
        rows = split_rows(lines, separator)
        only_cells = separator == PACKED or (header is not None and header.rows == len(rows))

    # A spreadsheet or pandas may have added margins, and labels in a row or in the last title.
    labelled = None
    if not only_cells:
        rows = trim_margins(rows, titled=bool(titles))
        labelled = under_first_row(rows, separator, letters, ruled_off=rows[0].line == head)
        if titles and not labelled and not header:
            names = title_as_names(inside(titles[-1]), lines[0], separator)
            if labelled := under_names(names, rows, separator, letters):
                titles.pop()
    rows = labelled or rows
    board = to_array(rows, letters)
    if not (only_cells or labelled or header):
        board = without_bare_labels(board, rows, separator)
    numbers = [row.line for row in rows[-len(board) :]]
    if not board.size:
        raise ParseError("the row has no cells", numbers[0])
    board = fill_blanks(board, numbers)

    if header:  # Its count shows that no row was taken for a caption.
        check_header(header, len(board))
    else:
        for line in titles + captions:
            check_caption(line, separator, board.shape[1], letters, above=line.number < numbers[0])
    return Document(board, _group_size(header, board), numbers, direction)


def _group_size(header: Header | None, board: NDArray[np.int64]) -> int | None:
    """Return the header's K, unless its two numbers are the size of a board of 2048 tiles."""
    if header is None:
        return None
    is_size = header.k == board.shape[1] and are_tiles(board) and board.max() >= 16
    return None if is_size else header.k
