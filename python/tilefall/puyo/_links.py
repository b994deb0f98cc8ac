"""The links of Puyo simulators. Cells run left to right, and end at the bottom right."""

from __future__ import annotations

import re
from collections.abc import Callable
from reprlib import repr as brief
from string import ascii_lowercase, ascii_uppercase, digits
from typing import Any, NamedTuple
from urllib.parse import parse_qsl, unquote

import numpy as np
from numpy.typing import ArrayLike, NDArray

from tilefall import _core
from tilefall._text import ParseError, is_link

from ._pairs import as_pairs
from ._typed import COLUMNS, GARBAGE, ROWS

_MAX_LINK = 10_000
_PUYOP = digits + ascii_lowercase + ascii_uppercase + "[]"
_ISHIKAWA = _PUYOP[:-2] + ".-"
_NEXUS_SIZE = {"w": "6", "h": "12", "hr": "1"}

_PLACEMENTS = _core.puyo_placements(COLUMNS)
"""Each action's column, and its quarter turns clockwise from a child above the axis."""


class _Move(NamedTuple):
    """A pair's colours, counted from 0, and its column and turns if it is placed."""

    axis: int
    child: int
    placement: tuple[int, int] | None


class _Site(NamedTuple):
    address: str
    pattern: str
    """Matches a link, with the group `field`, and `moves` and `goal` if the site has those."""
    cells: Callable[[str], list[int]]
    move: Callable[[str], _Move] | None = None


class Link(NamedTuple):
    """A link, cut into parts that are still in its site's code."""

    site: _Site
    field_code: str
    moves_code: str
    goal_code: str

    def field(self) -> NDArray[np.uint8]:
        """Return the field before any move."""
        cells = self.site.cells(self.field_code)
        missing = ROWS * COLUMNS - len(cells)
        if missing < 0:
            raise ParseError(f"the link has {len(cells)} cells, but a field has {ROWS * COLUMNS}")
        if max(cells, default=0) > GARBAGE:
            cause = "the link has a cell that is not empty, one of five colours or garbage"
            raise ParseError(cause)
        return np.array([0] * missing + cells, np.uint8).reshape(ROWS, COLUMNS)

    def moves(self) -> tuple[NDArray[np.uint8], NDArray[np.int64]]:
        """Return the pairs, and the actions of those that are placed."""
        if len(self.moves_code) % 2:
            raise ParseError("the link ends in the middle of a move")
        pairs: list[tuple[int, int]] = []
        actions: list[int] = []
        for number, code in enumerate(re.findall("..", self.moves_code), 1):
            assert self.site.move
            axis, child, placement = self.site.move(code)
            if max(axis, child) >= 5:
                raise ParseError(f"move {number} of the link drops something other than a pair")
            if placement is not None:
                if placement not in _PLACEMENTS:
                    raise ParseError(f"move {number} of the link is not placed inside the field")
                if len(actions) < len(pairs):
                    raise ParseError(f"move {number} of the link follows a pair that is not placed")
                actions.append(_PLACEMENTS.index(placement))
            pairs.append((axis + 1, child + 1))
        return np.array(pairs, np.uint8).reshape(-1, 2), np.array(actions, np.int64)


def find_link(text: str) -> Link | None:
    """Return the link if the text starts with one. Only comment lines may stand round it."""
    lines = [line.strip() for line in text.splitlines()]
    lines = [line for line in lines if line and not line.startswith(("#", "//", "```"))]
    if not lines or not is_link(lines[0]):
        return None
    url, *rest = " ".join(lines).split()
    if rest:
        raise ParseError(f"unexpected {brief(rest[0])} after the link")
    if len(url) > _MAX_LINK:
        raise ParseError(f"the link is longer than the limit of {_MAX_LINK:,} characters")
    for site in _SITES:
        pattern = rf"(?:https?://)?(?:www\.)?{site.pattern}"
        if match := re.fullmatch(pattern, unquote(url), re.IGNORECASE):
            parts = match.groupdict("")
            return Link(site, parts["field"], parts.get("moves", ""), parts.get("goal", ""))
    addresses = ", ".join(site.address for site in _SITES)
    raise ParseError(f"{brief(url)} is not a link to a field on one of {addresses}")


def _indices(code: str, alphabet: str) -> list[int]:
    if unknown := [character for character in code if character not in alphabet]:
        raise ParseError(f"the link has the unknown character {unknown[0]!r}")
    return [alphabet.index(character) for character in code]


def _paired_cells(code: str, alphabet: str) -> list[int]:
    """Each character is 8 * left cell + right cell."""
    return [cell for index in _indices(code, alphabet) for cell in divmod(index, 8)]


def _puyop_cells(code: str) -> list[int]:
    """After `=`, each digit is a cell."""
    return _indices(code[1:], digits) if code.startswith("=") else _paired_cells(code, _PUYOP)


def _ishikawa_cells(code: str) -> list[int]:
    """After `~`, each digit is a cell, and `.` leaves the rest of its row empty."""
    if not code.startswith("~"):
        return _paired_cells(code, _ISHIKAWA)
    rows = [row for run in code[1:].split(".") for row in re.findall(".{1,6}", run) or [""]]
    return _indices("".join(row.ljust(COLUMNS, "0") for row in rows), digits)


def _puyop_move(code: str) -> _Move:
    """The low 7 bits are 5 * axis + child. The rest are 4 * column (from 1) + turns, or 0."""
    low, high = _indices(code, _PUYOP)
    place, colours = divmod(low | high << 6, 1 << 7)
    axis, child = divmod(colours, 5)
    column, turns = divmod(place, 4)
    return _Move(axis, child, (column - 1, turns) if place else None)


def _ishikawa_move(code: str) -> _Move:
    """The characters are 2 * (axis + 6 * child), then 2 * (column + 6 * turns), or 1."""
    colours, place = _indices(code, _ISHIKAWA)
    child, axis = divmod(colours // 2, 6)
    turns, column = divmod(place // 2, 6)
    if axis < 5 and (colours % 2 or (place % 2 and place != 1)):  # An axis of 5 drops garbage.
        raise ParseError(f"the link has the unknown move {code!r}")
    return _Move(axis, child, None if place == 1 else (column, turns))


def _pndsng_cells(code: str) -> list[int]:
    """Each letter is a cell, repeated if a number follows."""
    spelt = re.sub("([a-g])([1-9][0-9]?)", lambda run: run[1] * int(run[2]), code)
    cells = _indices(spelt, "abecdfg")
    if spelt.startswith("a") and len(cells) < ROWS * COLUMNS:
        raise ParseError(f"the link is cut short: it has {len(cells)} of {ROWS * COLUMNS} cells")
    return cells


def _nexus_cells(query: str) -> list[int]:
    """Each digit of `chain` is a cell. The older form of the query is `?(w,h)chain`."""
    if older := re.fullmatch(r"\??(?:\((?P<w>\d+),(?P<h>\d+)\))?(?P<chain>[^=]*)", query):
        options = [(name, value) for name, value in older.groupdict().items() if value is not None]
    else:
        options = parse_qsl(query, keep_blank_values=True)
    for name, value in options:
        if value != _NEXUS_SIZE.get(name, value):
            raise ParseError(f"the link has {name}={brief(value)}, not {name}={_NEXUS_SIZE[name]}")
    chains = [value for name, value in options if name == "chain"]
    if not chains:
        raise ParseError("the link has no chain=, so its field is stored only on the site")
    if len(chains) > 1:
        raise ParseError("the link has chain= more than once")
    return _indices(chains[0], "0475681")


_SITES = [
    _Site(
        "puyop.com/s/",
        r"puyop\.com/s/(?P<field>[^_]*)(?:_(?P<moves>.*))?",
        _puyop_cells,
        _puyop_move,
    ),
    _Site(
        "ishikawapuyo.net/simu/, ips.karou.jp/simu/",
        r"(?:ishikawapuyo\.net|ips\.karou\.jp)/simu/p[senv]\.html\?"
        r"(?P<field>[^_]*)(?:_(?P<moves>[^_]*)(?:_+(?P<goal>.*))?)?",
        _ishikawa_cells,
        _ishikawa_move,
    ),
    _Site("pndsng.com/puyo/", r"pndsng\.com/puyo/(?:index\.html)?\?(?P<field>.*)", _pndsng_cells),
    _Site(
        "puyonexus.com/chainsim/, inosendo.com/puyo/rensim/",
        r"(?:puyonexus\.com/chainsim|inosendo\.com/puyo/rensim)/?(?:index\.html)?\?(?P<field>.*)",
        _nexus_cells,
    ),
]


def to_url(field: ArrayLike, pairs: ArrayLike = (), actions: ArrayLike = ()) -> str:
    r"""Write a (13, 6) field as a puyop.com link, with moves as `parse_moves` returns them.

    >>> from tilefall.puyo import parse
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
    url = f"https://www.puyop.com/s/{code.lstrip('0')}"
    moves = _puyop_moves(
        _core.array_of(as_pairs(pairs), "pairs"), np.atleast_1d(_core.array_of(actions, "actions"))
    )
    return f"{url}_{moves}" if moves else url


def _puyop_moves(pairs: NDArray[Any], actions: NDArray[Any]) -> str:
    if pairs.size and (pairs.ndim > 2 or pairs.shape[-1:] != (2,)):
        raise ValueError(f"pairs has shape {pairs.shape}, but must have (2,) or (n, 2)")
    pairs = pairs.reshape(-1, 2)
    if actions.ndim > 1 or len(actions) > len(pairs):
        raise ValueError(f"actions has shape {actions.shape}, but there are {len(pairs)} pairs")
    _check("pairs", pairs, range(1, GARBAGE))
    _check("actions", actions, range(len(_PLACEMENTS)))
    places = np.array([4 * (column + 1) + turns for column, turns in _PLACEMENTS])
    codes = (pairs.astype(int) - 1) @ [5, 1]
    codes[: len(actions)] |= places[actions.astype(int)] << 7
    return "".join(_PUYOP[code & 63] + _PUYOP[code >> 6] for code in codes)


def _check(name: str, array: NDArray[Any], allowed: range) -> None:
    if array.dtype.kind not in "iuf":
        raise TypeError(f"{name} must hold integers, not {array.dtype}")
    if wrong := np.argwhere(~np.isin(array, allowed)).tolist():
        rule = f"a whole number from {allowed[0]} to {allowed[-1]}"
        raise ValueError(f"{name}{wrong[0]} is {array[tuple(wrong[0])]}, but must be {rule}")
