"""Chains and placements, on one field or any batch of fields."""

from __future__ import annotations

from typing import Any, TypeVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

from tilefall import _core
from tilefall._results import Chain, Placed, Placements, PuyoResult, result

from ._pairs import as_pairs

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
