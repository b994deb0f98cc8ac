"""Chains and placements, on one field or any batch of fields."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from typing import Any, TypeVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

from tilefall import _core
from tilefall._pictures import Trace, draw
from tilefall._pictures.panel import puyo_garbage
from tilefall._placements import in_words
from tilefall._results import Chain, Placed, Placements, PuyoResult, result

from ._pairs import as_pairs
from ._text import Game

_R = TypeVar("_R", bound=PuyoResult)


def _result(kind: type[_R], parts: tuple[Any, ...], colours: int) -> _R:
    made = result(kind, parts)
    if colours > made._colours:
        made._colours = int(colours)
    return made


def resolve(
    fields: ArrayLike, *, k: int = 4, colours: int = 4, threads: int | None = None
) -> Chain:
    """Let floating puyos fall, and run each field's chain to its end.

    >>> chain = resolve(parse("G..... \\n RRRR.. \\n BGGG.."))
    >>> chain.chains, chain.score
    (1, 40)
    """
    return _result(Chain, _core.puyo_resolve(fields, (k, colours), threads), colours)


def legal_placements(fields: ArrayLike, *, k: int = 4, colours: int = 4) -> NDArray[np.bool_]:
    """Tell which placements a pair can reach, on an axis after the batch axes.

    Floating puyos count as fallen. A lost field has no legal placement.

    >>> int(legal_placements(parse("......")).sum())
    22
    """
    return _core.puyo_legal_placements(fields, (k, colours))


def place(
    fields: ArrayLike,
    pairs: ArrayLike,
    actions: ArrayLike,
    *,
    k: int = 4,
    colours: int = 4,
    threads: int | None = None,
) -> Placed:
    """Drop one pair on each field, and run the chain.

    The batch axes of `fields`, of `pairs` and all those of `actions` broadcast against each other.
    An illegal placement leaves the field as it was, with no chain.

    >>> field, chains, score, legal, mask = place(parse("RRRG.."), "RG", [0, 5])
    >>> chains.tolist(), score.tolist(), field.shape, mask.shape
    ([1, 0], [40, 0], (2, 13, 6), (2, 22))
    """
    parts = _core.puyo_place(fields, as_pairs(pairs), actions, (k, colours), threads)
    return _result(Placed, parts, colours)


def afterstates(
    fields: ArrayLike, pairs: ArrayLike, *, k: int = 4, colours: int = 4, threads: int | None = None
) -> Placements:
    """Place a pair in every way, as `place` does, on an axis of actions after the batch axes.

    >>> after = afterstates(parse("RR...."), "RR")
    >>> after.chains[:6].tolist()
    [1, 1, 1, 0, 0, 0]
    """
    parts = _core.puyo_afterstates(fields, as_pairs(pairs), (k, colours), threads)
    return _result(Placements, parts, colours)


def trace(
    field: ArrayLike,
    pairs: ArrayLike | None = None,
    action: int | None = None,
    *,
    colours: int = 5,
    k: int = 4,
) -> Trace:
    """Resolve one Puyo field, and keep every link with its score.

    Args:
        field: The field, with its hidden row on top.
        pairs: A pair to land first, axis colour first. If there are more, in an array of shape
            `(n, 2)`, the rest are drawn as the preview.
        action: Where the pair lands. An illegal placement raises `ValueError`.
        colours: The number of colours, if more than five. Garbage is the next number.
        k: Groups of this many puyos or more vanish.

    >>> trace(parse("RR...."), "RR", 0).scores.tolist()
    [40]
    """
    if (pairs is None) != (action is None):
        raise TypeError("pairs and action must be given together")
    preview = None
    if pairs is not None and action is not None:
        given_pairs = _core.array_of(as_pairs(pairs), "pairs")
        dealt = np.atleast_2d(given_pairs)
        if dealt.shape[1:] != (2,) or not len(dealt):
            raise ValueError(f"pairs has shape {given_pairs.shape}, but must have (2,) or (n, 2)")
        field = _core.puyo_land(field, dealt[0], action, (k, colours))
        preview = dealt[1:]
    links = _core.puyo_trace(field, (k, colours))
    caption = "Start" if action is None else f"Action {action}"
    given = draw(
        field, "puyo", caption=caption, pairs=preview, garbage=puyo_garbage(int(colours))
    )
    return Trace(**links, _given=given._frame(), _hidden_rows=1)


def trace_moves(game: Game) -> Iterator[Trace]:
    """Trace each move of a link in turn."""
    field = game.field
    for turn, action in enumerate(game.actions.tolist()):
        where = in_words(action, field.shape[1])
        if not legal_placements(field)[action]:
            raise ValueError(f"move {turn + 1} of the link cannot reach {where}")
        links = trace(field, game.pairs[turn : turn + 3], action)
        yield replace(links, _given=links._given._replace(caption=f"Move {turn + 1}: {where}"))
        field = links.board
