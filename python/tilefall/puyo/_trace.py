"""Chains, link by link, with their pictures."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike

from tilefall import _core
from tilefall._pictures import Trace, draw
from tilefall._pictures.cascade import placement_in_words

from ._fields import legal_placements
from ._pairs import as_pairs
from ._text import Game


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
    given = draw(field, "puyo", caption=caption, pairs=preview, garbage=_core.puyo_garbage(colours))
    return Trace(**links, _given=given._frame(), _hidden_rows=1)


def trace_moves(game: Game) -> Iterator[Trace]:
    """Trace each move of a link in turn."""
    field = game.field
    for turn, action in enumerate(game.actions.tolist()):
        where = placement_in_words(action, field.shape[1])
        if not legal_placements(field)[action]:
            raise ValueError(f"move {turn + 1} of the link cannot reach {where}")
        links = trace(field, game.pairs[turn : turn + 3], action)
        yield replace(links, _given=links._given._replace(caption=f"Move {turn + 1}: {where}"))
        field = links.board
