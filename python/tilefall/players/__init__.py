"""Built-in players: a baseline to beat, a teacher to imitate and a source of hints."""

from __future__ import annotations

import math
from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from tilefall import _core
from tilefall._results import Curve, PerBoard
from tilefall._support.errors import ArgumentError
from tilefall._support.formats import publish
from tilefall._support.seeds import seed_bits
from tilefall.players._ntuple import NTuple
from tilefall.players._ntuple.network import floats
from tilefall.puyo._pairs import as_pairs

__all__ = ["Choice", "Curve", "NTuple", "beam", "expectimax", "greedy"]


class Choice(NamedTuple):
    """What a player makes of each position."""

    action: PerBoard
    """The first action with the highest value (int64), or 0 if none is legal."""
    values: NDArray[np.float64]
    """The value of each action, on a last axis: finite if it is legal, else minus infinity."""


def expectimax(
    boards: ArrayLike,
    *,
    value: NTuple | Callable[[NDArray[np.uint8]], ArrayLike] | None = None,
    depth: int | None = None,
    prune: float = _core.EXPECTIMAX_PRUNE,
    lost: float | None = None,
    downgrade: bool | None = None,
    exponents: bool = False,
    threads: int | None = None,
    **options: Any,
) -> Choice:
    """Choose a 2048 move for each board, by searching the moves and spawns that may follow.

    With no `value`, a legal move is worth the expected health of the board where the search ends:
    0 if every line is lost by then, and 1 for a win. That ranks the moves of one position, and does
    not predict the score. A board with no legal move gets action 0 and four of minus infinity.

    Args:
        boards: Shape `(..., rows, columns)`, with 0 for an empty cell.
        value: A network, or a function from uint8 exponents `(n, rows, columns)` to `n` numbers. A
            move is then worth its reward and the value of its afterstate. Above depth 1, that is
            the average over spawns of the best move's worth.
        depth: The most moves to look ahead, from 1 to 12. By default it is picked for each board
            by how crowded that is: from 3 to 10 on a 4x4 board, down to 1 on a very large one.
            With a `value` it is at most 3.
        prune: Runs of spawns less likely than this are cut short, and poor-looking moves on the
            way to them are skipped. Lower is slower and stronger. 0 turns pruning off, and then
            only a small `depth` ends soon.
        lost: What a lost board is worth under a `value`. By default it is 0 if the search meets no
            negative value, and else below them all.
        downgrade: Search a board that has a tile of 8192 or more as an earlier one, whose values
            are then returned: while a tile of 1024 or more is missing, those above it are halved.
            By default that is done for a network, unless `depth=1`, `prune=0` or a tile wins.
        exponents: Cells hold 1, 2, 3 in place of 2, 4, 8.
        threads: The most threads to share the boards among. By default the amount of work decides.
        options: The rules to plan with, as the environment takes them: `rules`, `four_probability`,
            `spawn_on_noop`, `win_tile`, `lose_when_full` and `chain_merges`.

    >>> action, (up, right, down, left) = expectimax([[32, 16, 8], [0, 2, 8]])
    >>> action, float(right), float(left)  # Up is best, right is illegal and left is fatal.
    (0, -inf, 0.0)
    """
    if not (value is None or isinstance(value, NTuple) or callable(value)):
        raise TypeError(f"value is {value!r}, but must be an NTuple, a function or None")
    rules = default_rules(options)
    for name in options:
        if name not in rules:
            raise TypeError(f"expectimax() got an unexpected keyword argument {name!r}")
    rules |= options
    search = search_settings(value, rules["win_tile"], depth, prune, downgrade)
    rate: _core.Network | Callable[[NDArray[np.uint8]], NDArray[np.float64]] | None = None
    if isinstance(value, NTuple):
        rate = value._network
    elif value is not None:
        rate = partial(_values, value)
    settings = rules | search | {"lost": lost}
    return Choice(*_core.expectimax(boards, rate, settings, exponents, threads))


def default_rules(given: dict[str, Any]) -> dict[str, Any]:
    """Return the options of 2048, but for its size, as the `rules` that were given have them."""
    rules = given.get("rules", "classic")
    names = list(_core.RULES_2048)
    if rules not in names:
        raise ArgumentError("rules", f"is {rules!r}, but must be {' or '.join(map(repr, names))}")
    return {"rules": rules, **_core.RULES_2048[str(rules)]}


def search_settings(
    value: object, win_tile: int | None, depth: int | None, prune: float, downgrade: bool | None
) -> dict[str, Any]:
    """Fill in the settings of `expectimax` that a network has defaults of its own for."""
    is_network = isinstance(value, NTuple)
    if isinstance(value, NTuple) and depth is None:
        depth = _core.value_depth(math.prod(value._shape))
    if downgrade is None:
        downgrade = bool(is_network and depth != 1 and prune != 0 and win_tile is None)
    return {"depth": depth, "prune": prune, "downgrade": downgrade}


def _values(
    function: Callable[[NDArray[np.uint8]], ArrayLike], boards: NDArray[np.uint8]
) -> NDArray[np.float64]:
    count = len(boards)
    values: NDArray[np.float64] = floats(function(boards), "the value function's result")
    if values.shape not in ((count,), (count, 1)):
        raise ValueError(
            f"the value function returned shape {values.shape}, but must return shape ({count},): "
            "a number for each board"
        )
    return values.ravel()


def beam(
    fields: ArrayLike,
    pairs: ArrayLike,
    *,
    width: int = _core.BEAM_WIDTH,
    depth: int = _core.BEAM_DEPTH,
    score: int | None = None,
    seed: int | None = None,
    threads: int | None = None,
) -> Choice:
    """Choose a Puyo placement for each field, so as to build a long chain and fire it.

    The value of a legal placement is roughly the number of links that it should lead to, with a
    bonus for firing what it aims at. It ranks the placements on one field, and does not predict
    the score. A lost field gets action 0 and 22 values of minus infinity.

    Args:
        fields: Shape `(..., 13, 6)`, as in `tilefall.puyo`. Floating puyos count as fallen.
        pairs: The pair to place and up to two that follow, axis colour first, as the environment
            shows them: shape `(..., 3, 2)`, or fewer than 3. One preview may serve all fields.
        width: How many fields to follow in each imagined future, from 1 to 1000. Wider is slower
            in proportion, and builds longer chains.
        depth: How many pairs to look ahead, those in sight included, from 1 to 64.
        score: Aim at one chain of so many points, and not at ten links. The imagined pairs are
            then fixed. A long chain needs a `depth` of 12 or more.
        seed: Picks the pairs that are imagined past those in sight. With a seed, the answer for a
            field does not depend on the rest of the batch. By default it is fresh entropy.
        threads: The most threads to share the fields among. By default the amount of work decides.

    >>> action, values = beam(np.zeros((13, 6)), [[1, 2], [1, 1], [3, 2]], seed=0)
    >>> values.shape, action == int(values.argmax())
    ((22,), True)
    """
    pairs = as_pairs(pairs)
    return Choice(*_core.beam(fields, pairs, (width, depth, score), seed_bits(seed), threads, []))


def greedy(fields: ArrayLike, pairs: ArrayLike, *, k: int = 4, colours: int = 4) -> Choice:
    """Choose for each field the Puyo placement that scores most at once, and does not lose.

    Among equals it joins colours and keeps the field low. The value of a legal placement is the
    number of others that it beats. A lost field gets action 0, and every value is minus infinity.

    Args:
        fields: Shape `(..., rows, columns)`, as in `tilefall.puyo`.
        pairs: The pair to place, shape `(..., 2)`. Its batch axes broadcast against the fields'.
        k: Groups of this many puyos or more vanish.
        colours: The number of colours. With more than five, garbage is the next number.

    >>> greedy([[0, 0, 0], [0, 0, 0], [0, 0, 0], [1, 1, 0]], "RR").action
    0
    """
    values = _core.greedy_values(fields, as_pairs(pairs), (k, colours))
    actions = values.argmax(axis=-1)
    return Choice(actions if actions.ndim else int(actions), values)


publish(__name__)
