"""Puyo fields as players share them: typed out, or as a link to a simulator."""

import re
from collections.abc import Callable
from reprlib import repr as brief
from string import ascii_lowercase, ascii_uppercase, digits
from typing import Any, NamedTuple
from urllib.parse import parse_qsl, unquote

import numpy as np
from numpy.typing import ArrayLike, NDArray

from tilefall import _core
from tilefall._placements import CLOCKWISE, placements
from tilefall._text import COLOURS, ParseError, decode, read

from ._pairs import as_pairs

ROWS, COLUMNS = 13, 6
GARBAGE = COLOURS["#"]

_PUYOP = digits + ascii_lowercase + ascii_uppercase + "[]"
_ISHIKAWA = _PUYOP[:-2] + ".-"
_NEXUS = "0475681"
_MAX_LINK = 10_000
_LINK = re.compile(r"\s*(?:https?://|[a-z.]{3,30}\.(?:com|net|jp)/)", re.IGNORECASE)
_PUYOP_LINK = r"puyop\.com/s/(?P<field>[^_]*)(?:_(?P<moves>.*))?"
_ISHIKAWA_LINK = (
    r"(?:ishikawapuyo\.net|ips\.karou\.jp)/simu/p[senv]\.html\?(?P<field>[^_]*)(?:_.*)?"
)

_LETTERS = {**COLOURS, "O": GARBAGE, "@": GARBAGE}
_EMOJI = {"R": "🔴🟥❤", "G": "🟢🟩💚", "B": "🔵🟦💙", "Y": "🟡🟨💛", "P": "🟣🟪💜", ".": "・·"}
_FROM_EMOJI = {ord(each): mark for mark, emoji in _EMOJI.items() for each in emoji}
_FROM_EMOJI |= {0xFE0E: "", 0xFE0F: ""}  # These choose how the character before is drawn.
_BACKGROUNDS, _WHITE = "⬛⚫⬜", "⚪"

# Action numbers by puyop's code for a placement: 4 * column (from 1) + rotation (from up).
_PLACEMENTS = [4 * (column + 1) + CLOCKWISE.index(side) for column, side in placements(COLUMNS)]
_UNPLACED = 0


class Game(NamedTuple):
    """A starting field, the pairs dealt (axis colour first) and the actions taken so far."""

    field: NDArray[np.uint8]
    pairs: NDArray[np.uint8]
    actions: NDArray[np.int64]


def parse(text_or_url: str | bytes) -> NDArray[np.uint8]:
    r"""Read a (13, 6) field from typed rows or a link, with no use of the network.

    Typed rows stand on the floor and use `.RGBYP#` or emoji, with `O` and `@` also for garbage
    and spaces for empty cells. Links may be to puyop.com, ishikawapuyo.net, ips.karou.jp,
    pndsng.com, puyonexus.com or inosendo.com. A link with moves gives the field before them: see
    `parse_moves`. Anything else raises `ValueError`.

    >>> parse("G.....\nRRBO..")[-3:].tolist()
    [[0, 0, 0, 0, 0, 0], [2, 0, 0, 0, 0, 0], [1, 1, 3, 6, 0, 0]]
    >>> parse("https://www.puyop.com/s/g009u0")[-2:].tolist()
    [[2, 0, 0, 0, 0, 0], [1, 1, 3, 6, 0, 0]]
    """
    text = _uncommented(decode(text_or_url))
    if not is_link(text):
        return _typed_field(text)
    for pattern, cells in _SITES.items():
        if link := _match(pattern, text):
            return _field(cells(link["field"]))
    sites = (
        "puyop.com/s/, ishikawapuyo.net/simu/, ips.karou.jp/simu/, pndsng.com/puyo/, "
        "puyonexus.com/chainsim/ or inosendo.com/puyo/rensim/"
    )
    raise ParseError(f"{brief(text)} is not a link to a field on {sites}")


def _uncommented(text: str) -> str:
    """Drop the comment lines round a link. Any other text stays whole."""
    lines = [line for line in text[:_MAX_LINK].splitlines() if line.strip()[:1] not in ("", "#")]
    return lines[0] if len(text) <= _MAX_LINK and len(lines) == 1 and is_link(lines[0]) else text


def is_link(text: str) -> bool:
    return bool(_LINK.match(text))


def parse_moves(url: str) -> Game:
    """Read a puyop.com link as its starting field, its (n, 2) pairs and their actions.

    If the link ends in pairs that are not yet placed, there are fewer actions than pairs.

    >>> field, pairs, actions = parse_moves("https://www.puyop.com/s/_1kkq")
    >>> pairs.tolist(), actions.tolist()
    ([[1, 2], [5, 1]], [7, 14])
    """
    link = _match(_PUYOP_LINK, _uncommented(decode(url)))
    if not link:
        raise ParseError(f"{brief(url)} is not a puyop.com/s/ link, and only those give moves")
    sextets = _indices(link["moves"] or "", _PUYOP)
    if len(sextets) % 2:
        raise ParseError("the link ends in the middle of a move")

    pairs: list[tuple[int, int]] = []
    actions: list[int] = []
    for number, (low, high) in enumerate(zip(sextets[::2], sextets[1::2], strict=True), 1):
        placement, colours = divmod(low | high << 6, 1 << 7)
        if colours >= 25 or placement not in (_UNPLACED, *_PLACEMENTS):
            raise ParseError(f"move {number} of the link is not a pair placed inside the field")
        if placement != _UNPLACED:
            if len(actions) < len(pairs):
                raise ParseError(f"move {number} of the link follows a pair that is not placed")
            actions.append(_PLACEMENTS.index(placement))
        pairs.append(divmod(colours, 5))
    return Game(
        _field(_paired_cells(link["field"], _PUYOP)),
        np.array(pairs, np.uint8).reshape(-1, 2) + np.uint8(1),
        np.array(actions, np.int64),
    )


def read_game(text: str | bytes) -> Game:
    """Read a typed field or any link, with its moves if it gives some."""
    text = _uncommented(decode(text))
    if is_link(text) and _match(_PUYOP_LINK, text):
        return parse_moves(text)
    return Game(parse(text), np.zeros((0, 2), np.uint8), np.zeros(0, np.int64))


def to_url(field: ArrayLike, pairs: ArrayLike = (), actions: ArrayLike = ()) -> str:
    r"""Write a (13, 6) field as a puyop.com link, with moves as `parse_moves` returns them.

    >>> to_url(parse("G.....\nRRBO.."))
    'https://www.puyop.com/s/g009u0'
    >>> to_url(parse("......"), "RG PR", [7, 14])
    'https://www.puyop.com/s/_1kkq'
    """
    cells = _core.array_of(field, "field")
    _check("field", cells, range(GARBAGE + 1))
    if cells.shape != (ROWS, COLUMNS):
        raise ValueError(f"field must have shape {ROWS, COLUMNS}, not {cells.shape}")
    code = "".join(_PUYOP[8 * left + right] for left, right in cells.astype(int).reshape(-1, 2))
    moves = _move_codes(
        _core.array_of(as_pairs(pairs), "pairs"), np.atleast_1d(_core.array_of(actions, "actions"))
    )
    return f"https://www.puyop.com/s/{code.lstrip('0')}{'_' * bool(moves)}{moves}"


def _move_codes(pairs: NDArray[Any], actions: NDArray[Any]) -> str:
    if pairs.size and (pairs.ndim > 2 or pairs.shape[-1:] != (2,)):
        raise ValueError(f"pairs has shape {pairs.shape}, but must have (2,) or (n, 2)")
    pairs = pairs.reshape(-1, 2)
    if actions.ndim > 1 or len(actions) > len(pairs):
        raise ValueError(f"actions has shape {actions.shape}, but there are {len(pairs)} pairs")
    _check("pairs", pairs, range(1, GARBAGE))
    _check("actions", actions, range(len(_PLACEMENTS)))
    places = np.full(len(pairs), _UNPLACED)
    places[: len(actions)] = np.take(_PLACEMENTS, actions.astype(int))
    codes = (pairs.astype(int) - 1) @ [5, 1] | places << 7
    return "".join(_PUYOP[code & 63] + _PUYOP[code >> 6] for code in codes)


def _check(name: str, array: NDArray[Any], allowed: range) -> None:
    if array.dtype.kind not in "iuf":
        raise TypeError(f"{name} must hold integers, not {array.dtype}")
    for index in np.argwhere(~np.isin(array, allowed)).tolist():
        rule = f"a whole number from {allowed[0]} to {allowed[-1]}"
        raise ValueError(f"{name}{index} is {array[tuple(index)]}, but must be {rule}")


def _typed_field(text: str) -> NDArray[np.uint8]:
    """Of the black and white emoji, the commonest that leaves nothing afloat is empty."""
    if text.isascii():
        return _lettered_field(text)
    text = text.translate(_FROM_EMOJI)
    garbage = dict.fromkeys(map(ord, _BACKGROUNDS + _WHITE), "#")
    backgrounds = sorted(filter(text.count, _BACKGROUNDS), key=text.count, reverse=True)
    fields = [_lettered_field(text.translate(garbage | {ord(mark): "."})) for mark in backgrounds]
    if fields:
        return next(filter(_stands, fields), fields[0])
    field = _lettered_field(text.translate(garbage))
    if _WHITE in text and field[field.any(axis=1)].all():
        other = _lettered_field(text.replace(_WHITE, "."))
        if _stands(other) and not np.array_equal(other, field):
            raise ParseError(f"{_WHITE} may be garbage or an empty cell; write # or . for it")
    return field


def _stands(field: NDArray[np.uint8]) -> bool:
    return not ((field[:-1] > 0) & (field[1:] == 0)).any()


def _lettered_field(text: str) -> NDArray[np.uint8]:
    board, _, lines, _ = read(text, headed=False, letters=_LETTERS, width=COLUMNS)
    rows, columns = board.shape
    if columns != COLUMNS:
        raise ParseError(f"a field has {COLUMNS} columns, not {columns}", lines[0])
    if rows > ROWS:
        raise ParseError(f"a field has at most {ROWS} rows, not {rows}", lines[ROWS])
    for row, column in np.argwhere(board > GARBAGE)[:1]:
        raise ParseError(f"cells are 0 to {GARBAGE}, not {board[row, column]}", lines[row])
    return _field(board.ravel().tolist())


def _field(cells: list[int]) -> NDArray[np.uint8]:
    """Align cells to the bottom right."""
    missing = ROWS * COLUMNS - len(cells)
    if missing < 0:
        raise ParseError(f"the link has {len(cells)} cells, but a field has {ROWS * COLUMNS}")
    if max(cells, default=0) > GARBAGE:
        raise ParseError("the link has a cell that is not empty, one of five colours or garbage")
    return np.array([0] * missing + cells, np.uint8).reshape(ROWS, COLUMNS)


def _match(pattern: str, url: str) -> re.Match[str] | None:
    if len(url) > _MAX_LINK:
        raise ParseError(f"the link is longer than the limit of {_MAX_LINK:,} characters")
    return re.fullmatch(rf"(?:https?://)?(?:www\.)?{pattern}", unquote(url.strip()), re.IGNORECASE)


def _indices(code: str, alphabet: str) -> list[int]:
    if unknown := [character for character in code if character not in alphabet]:
        raise ParseError(f"the link has the unknown character {unknown[0]!r}")
    return [alphabet.index(character) for character in code]


def _paired_cells(code: str, alphabet: str) -> list[int]:
    """Each character is 8 * left cell + right cell."""
    return [cell for index in _indices(code, alphabet) for cell in divmod(index, 8)]


def _ishikawa_cells(code: str) -> list[int]:
    """After `~`, each digit is a cell, and `.` leaves the rest of its row empty."""
    if not code.startswith("~"):
        return _paired_cells(code, _ISHIKAWA)
    runs = [_indices(run, "0123456") for run in code[1:].split(".")]
    return [cell for run in runs for cell in (run + [0] * (-len(run) % COLUMNS) or [0] * COLUMNS)]


def _pndsng_cells(code: str) -> list[int]:
    """Each letter is a cell, repeated if a number follows."""
    spelt = re.sub("([a-g])([1-9][0-9]?)", lambda run: run[1] * int(run[2]), code)
    cells = _indices(spelt, "abecdfg")
    if spelt.startswith("a") and len(cells) < ROWS * COLUMNS:
        raise ParseError(f"the link is cut short: it has {len(cells)} of {ROWS * COLUMNS} cells")
    return cells


def _nexus_cells(query: str) -> list[int]:
    """Each digit of `chain` is a cell."""
    options = dict(parse_qsl(query, keep_blank_values=True))
    for name, standard in {"w": "6", "h": "12", "hr": "1"}.items():
        if options.get(name, standard) != standard:
            raise ParseError(f"the link has {name}={brief(options[name])}, not {name}={standard}")
    if "chain" not in options:
        raise ParseError("the link has no chain=, so its field is stored only on the site")
    return _indices(options["chain"], _NEXUS)


_SITES: dict[str, Callable[[str], list[int]]] = {
    _PUYOP_LINK: lambda code: _paired_cells(code, _PUYOP),
    _ISHIKAWA_LINK: _ishikawa_cells,
    r"inosendo\.com/puyo/rensim/(?:index\.html)?\?\??(?P<field>.*)": lambda code: _indices(
        code, _NEXUS
    ),
    r"pndsng\.com/puyo/(?:index\.html)?\?(?P<field>.*)": _pndsng_cells,
    r"puyonexus\.com/chainsim/?\?(?P<field>.*)": _nexus_cells,
}
