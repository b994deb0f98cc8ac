"""Audit steps logged from any implementation of 2048."""

from __future__ import annotations

from itertools import permutations
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from tilefall._kernels import legal_moves, move
from tilefall._results import DIRECTIONS, Moved
from tilefall._support.errors import ArgumentError

from ._report import shown
from ._spawns import Spawns, biases

_Array = NDArray[Any]
_LOG_NAMES = {"boards": "before", "direction": "actions"}


def check_transitions(
    before: ArrayLike,
    actions: ArrayLike,
    after: ArrayLike,
    *,
    rewards: ArrayLike | None = None,
    terminated: ArrayLike | None = None,
    masks: ArrayLike | None = None,
    four_probability: float = 0.1,
    exponents: bool = False,
) -> None:
    """Raise `AssertionError` unless a log of steps follows the rules of 2048.

    The error shows the first wrong step, or the counts of new tiles that are off. A right log fails
    once in a million calls at most.

    Args:
        before: The board before each step, in shape `(..., rows, columns)`.
        actions: 0 up, 1 right, 2 down or 3 left for each step, in shape `(...)`.
        after: The board after the move and its new tile, and before any reset.
        rewards: The sum of the tiles that each move made.
        terminated: Whether `after` has no legal move.
        masks: The legal moves of `after`, in shape `(..., 4)`.
        four_probability: The chance that a new tile is a 4.
        exponents: Cells hold 1, 2, 3 in place of 2, 4, 8.

    >>> check_transitions([[[2, 2]]], [3], [[[4, 2]]], rewards=[4], terminated=[True])
    >>> check_transitions([[[2, 2]]], [3], [[[4, 0]]])  # doctest: +ELLIPSIS
    Traceback (most recent call last):
    AssertionError: step 0 is wrong: no tile appeared...
    """
    before = np.asarray(before)
    if before.ndim < 2 or not before.size:
        raise ArgumentError("before", f"has shape {before.shape}, but must hold at least one board")
    if not 0 <= four_probability <= 1:
        raise ArgumentError("four_probability", f"is {four_probability}, but must be from 0 to 1")
    batch = before.shape[:-2]
    before = _logged("before", before, before.shape)
    actions = _logged("actions", actions, batch)
    after = _logged("after", after, before.shape)

    try:
        slid = move(before, actions, exponents=exponents)
    except ArgumentError as error:
        if hint := _better_reading(before, actions, after, exponents, actions.size):
            raise AssertionError(hint) from error
        name = _LOG_NAMES.get(error.name, error.name)
        raise ArgumentError(name, error.problem, error.index) from None

    faults = _board_faults(slid, after, exponents)
    misfits = np.any(list(faults.values()), axis=0)
    is_new = after != slid.board
    is_four = (is_new & (after == _new_tiles(exponents)[1])).any(axis=(-2, -1))
    chance = np.where(is_four, four_probability, 1 - four_probability)
    faults["four_probability rules out the new tile"] = slid.moved & (chance == 0)

    # A wrong board may hold what the engine would refuse.
    legal = legal_moves(np.where(misfits[..., None, None], 0, after), exponents=exponents)
    details: dict[str, dict[str, _Array]] = {}
    for name, logged, expected in [
        ("rewards", rewards, np.asarray(slid.reward)),
        ("terminated", terminated, np.asarray(~legal.any(axis=-1))),
        ("masks", masks, legal),
    ]:
        if logged is not None:
            logged = _logged(name, logged, np.shape(expected))
            fault = f"its entry in {name} differs"
            faults[fault] = (logged != expected).reshape(*batch, -1).any(axis=-1)
            details[fault] = {"expected": expected, "logged": logged}

    wrong = np.any(list(faults.values()), axis=0)
    if wrong.any():
        step = np.unravel_index(wrong.argmax(), batch)
        fault = next(fault for fault, steps in faults.items() if steps[step])
        report = [
            f"step {', '.join(map(str, step)) or 0} is wrong: {fault}",
            shown("before", before[step]),
            shown("direction", DIRECTIONS[int(actions[step])]),
            shown("after the move alone", slid.board[step]),
            shown("after", after[step]),
            *(shown(label, values[step]) for label, values in details.get(fault, {}).items()),
            f"wrong steps: {wrong.sum():,} of {wrong.size:,}",
            _better_reading(before, actions, after, exponents, int(misfits.sum())),
        ]
        raise AssertionError("\n".join(report).rstrip())

    moved = np.asarray(slid.moved)
    cell = is_new.reshape(*batch, -1).argmax(axis=-1)
    spawns = Spawns(slid.board[moved] == 0, cell[moved], is_four[moved], actions[moved])
    if counts := biases(spawns, four_probability):
        raise AssertionError("\n  ".join([f"the {moved.sum():,} new tiles are biased:", *counts]))


def _logged(name: str, values: ArrayLike, shape: tuple[int, ...]) -> _Array:
    array = np.asarray(values)
    if array.shape != shape:
        raise ArgumentError(name, f"has shape {array.shape}, but must have {shape}")
    if array.dtype.kind not in "biuf":
        raise ArgumentError(name, f"has dtype {array.dtype}, but must hold numbers")
    return array


def _new_tiles(exponents: bool) -> tuple[int, int]:
    return (1, 2) if exponents else (2, 4)


def _board_faults(slid: Moved, after: _Array, exponents: bool) -> dict[str, _Array]:
    """Tell, for each way in which `after` can be wrong, at which steps it is."""
    is_new = after != slid.board
    moved = np.asarray(slid.moved)
    new_tiles = is_new.sum(axis=(-2, -1))
    overwritten = is_new & (slid.board != 0)
    strange = is_new & ~np.isin(after, _new_tiles(exponents))
    return {
        "the tiles are not where the move leaves them": overwritten.any(axis=(-2, -1)),
        "a tile appeared after a move that changes nothing": (new_tiles > 0) & ~moved,
        "no tile appeared": (new_tiles == 0) & moved,
        "more than one tile appeared": new_tiles > 1,
        "the new tile is neither a 2 nor a 4": strange.any(axis=(-2, -1)),
    }


def _better_reading(
    before: _Array, actions: _Array, after: _Array, exponents: bool, misfits: int
) -> str:
    """Name the directions and the kind of cell that explain over 90% of the misfits, if any do."""
    codes = np.unique(actions).tolist()
    readings = []
    for as_exponents in exponents, not exponents:
        try:
            slides = [move(before, name, exponents=as_exponents) for name in DIRECTIONS]
        except ArgumentError:
            continue
        wrong = [
            np.any(list(_board_faults(slid, after, as_exponents).values()), axis=0)
            for slid in slides
        ]
        for directions in permutations(range(4), len(codes)):
            meaning = dict(zip(codes, directions, strict=True))
            left = sum(int((wrong[d] & (actions == code)).sum()) for code, d in meaning.items())
            changes = []
            if list(directions) != codes:
                names = ", ".join(f"{code} is {DIRECTIONS[d]}" for code, d in meaning.items())
                changes.append(f"another numbering of the directions ({names})")
            if as_exponents != exponents:
                cells = "exponents" if as_exponents else "tile values"
                changes.append(f"{cells} in the cells (pass exponents={as_exponents})")
            readings.append((left, len(changes), " and ".join(changes)))
    left, _, change = min(readings, default=(misfits, 0, ""))
    if not change or 10 * left >= misfits:
        return ""
    return f"the boards of {actions.size - left:,} of {actions.size:,} steps fit {change}"
