"""Puyo Puyo Tsu on batches of fields.

A field has shape `(13, 6)`, with the hidden row first. Its cells are 0 for empty, 1 to 5 for red,
green, blue, yellow and purple, and 6 for garbage. The 22 placements are 0-5 with the child above
the axis, 6-11 with it below, 12-16 with it to the right and 17-21 with it to the left.
"""

import numpy as np
from numpy.typing import ArrayLike, NDArray

from tilefall import _core
from tilefall._pictures import trace_puyo as trace
from tilefall._puyo_text import parse, parse_moves, to_url
from tilefall._results import Chain, Placements

__all__ = [
    "Chain",
    "Placements",
    "afterstates",
    "legal_placements",
    "parse",
    "parse_moves",
    "resolve",
    "to_url",
    "trace",
]


def resolve(fields: ArrayLike, *, threads: int | None = None) -> Chain:
    """Let floating puyos fall, and run each field's chain to its end.

    >>> chain = resolve(parse("G..... \\n RRRR.. \\n BGGG.."))
    >>> chain.chains, chain.score
    (1, 40)
    """
    return Chain(*_core.puyo_resolve(fields, threads))


def legal_placements(fields: ArrayLike) -> NDArray[np.bool_]:
    """Tell which placements a pair can reach, in an array of shape `(..., 22)`.

    Floating puyos count as fallen. A lost field has no legal placement.

    >>> int(legal_placements(np.zeros((13, 6))).sum())
    22
    """
    return _core.puyo_legal_placements(fields)


def afterstates(fields: ArrayLike, pairs: ArrayLike, *, threads: int | None = None) -> Placements:
    """Place a pair in all 22 ways. Each result has an axis of 22 after the batch axes.

    `pairs` has shape `(..., 2)`, axis colour first: a pair for each field, or one for all. An
    illegal placement leaves the field as it was, with no chain.

    >>> after = afterstates(parse("RR...."), [1, 1])
    >>> after.chains[:6].tolist()
    [1, 1, 1, 0, 0, 0]
    """
    return Placements(*_core.puyo_afterstates(fields, pairs, threads))
