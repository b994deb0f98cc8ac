"""Reading what Puyo players share, be it a typed field or a link to a simulator."""

from reprlib import repr as brief
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tilefall._text import ParseError, decode

from ._links import Link, find_link, to_url
from ._pairs import MAX_TEXT
from ._typed import GARBAGE, typed_field

__all__ = ["GARBAGE", "Game", "parse", "parse_moves", "read_game", "read_link", "to_url"]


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
    link = read_link(text_or_url)
    return link.field() if link else typed_field(decode(text_or_url))


def parse_moves(url: str) -> Game:
    """Read a link as its starting field, its (n, 2) pairs and their actions.

    If the link ends in pairs that are not yet placed, as a puzzle does, there are fewer actions
    than pairs.

    >>> field, pairs, actions = parse_moves("https://www.puyop.com/s/_1kkq")
    >>> pairs.tolist(), actions.tolist()
    ([[1, 2], [5, 1]], [7, 14])
    """
    link = read_link(url)
    if not link:
        raise ParseError(f"{brief(url)} is not a link, and only links give moves")
    return Game(link.field(), *link.moves())


def read_game(text: str | bytes) -> Game:
    """Read a typed field or a link, with its moves if it gives some."""
    if link := read_link(text):
        return Game(link.field(), *link.moves())
    return Game(parse(text), np.zeros((0, 2), np.uint8), np.zeros(0, np.int64))


def read_link(text: str | bytes) -> Link | None:
    """Return the link that a text holds, if any. Every reader starts here, for the size limit."""
    return find_link(decode(text, limit=MAX_TEXT))
