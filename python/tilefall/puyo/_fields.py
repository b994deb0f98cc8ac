"""Chains and placements, on one field or any batch of fields."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

from tilefall import _core
from tilefall._pictures import Trace, draw
from tilefall._results import Chain, Placements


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

    >>> int(legal_placements(parse("......")).sum())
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

    >>> trace(parse("RR...."), [1, 1], 0).scores.tolist()
    [40]
    """
    if (pairs is None) != (action is None):
        raise TypeError("pairs and action must be given together")
    preview = None
    if pairs is not None and action is not None:
        dealt = np.atleast_2d(pairs)
        if dealt.shape[1:] != (2,) or not len(dealt):
            raise ValueError(f"pairs has shape {np.shape(pairs)}, but must have (2,) or (n, 2)")
        field, preview = _core.puyo_land(field, dealt[0], action), dealt[1:]
    links = _core.puyo_trace(field, colours, k)
    caption = "Start" if action is None else f"Action {action}"
    given = draw(field, "puyo", caption=caption, pairs=preview, garbage=max(colours, 5) + 1)
    return Trace(**links, _given=given._frame(), _hidden_rows=1)
