"""Checks of a user's own function."""

from collections.abc import Callable

import numpy as np
from hypothesis import strategies as st

from tilefall import puyo
from tilefall._kernels import move, settle
from tilefall._pictures import trace
from tilefall._pictures.cascade import placement_in_words
from tilefall._results import DIRECTIONS

from ._compare import compare
from ._placements import COLOURS, placements
from ._report import shown
from ._strategies import Board, move_boards, settle_cases

_MAX_ROUNDS_DRAWN = 6
# Boards with no built cascade come first: they shrink tile by tile, and a cascade round by round.
_STAGES = False, True


def check_settle(
    function: Callable[[Board, int], object],
    boards: st.SearchStrategy[Board] | None = None,
    *,
    k: int | None = None,
    garbage: int | None = None,
    hidden_rows: int = 0,
    examples: int = 1000,
) -> None:
    """Raise `AssertionError`, with a shrunk case, unless `function(board, k)` settles correctly.

    Args:
        function: Gets a board that it may change. Returns the final board, or a tuple
            `(board, chains)` or `(board, chains, cleared)`.
        boards: The boards to try, by default `settle_boards()` with the garbage and the hidden
            rows in them.
        k: The one group size to try. By default it varies.
        garbage: As for `settle`, if `function` follows that rule.
        hidden_rows: Likewise.
        examples: The number of cases to try.

    >>> check_settle(lambda board, k: board, k=2)  # doctest: +ELLIPSIS
    Traceback (most recent call last):
    AssertionError: <lambda>([...], 2) is wrong...
    """
    # The engine refuses bad rules, before any cascade is built for them.
    settle([[0]], 1 if k is None else k, garbage=garbage)

    def rounds(board: Board, k: int) -> list[str]:
        after = trace(board, k, garbage=garbage, hidden_rows=hidden_rows).boards
        drawn = enumerate(after[:_MAX_ROUNDS_DRAWN], 1)
        pictures = [shown(f"after round {number}", each) for number, each in drawn]
        return [f"expected rounds: {len(after)}", *pictures]

    compare(
        function,
        lambda board, k: settle(board, k, garbage=garbage, hidden_rows=hidden_rows)._asdict(),
        rounds,
        [settle_cases(boards, k, garbage, hidden_rows, may_build) for may_build in _STAGES],
        examples,
    )


def check_move(
    function: Callable[[Board, int], object],
    boards: st.SearchStrategy[Board] | None = None,
    *,
    exponents: bool = False,
    examples: int = 1000,
) -> None:
    """Raise `AssertionError`, with a shrunk case, unless `function(board, direction)` is right.

    Args:
        function: Gets a board that it may change, and 0 up, 1 right, 2 down or 3 left. Returns the
            new board, or a tuple `(board, reward)` or `(board, reward, moved)`.
        boards: The boards to try, by default `move_boards(exponents=exponents)`.
        exponents: Cells hold 1, 2, 3 in place of 2, 4, 8, in and out.
        examples: The number of cases to try.

    >>> check_move(move, move_boards(rows=(1, 6)), examples=50)
    """
    if boards is None:
        boards = move_boards(exponents=exponents)
    compare(
        function,
        lambda board, direction: move(board, direction, exponents=exponents)._asdict(),
        lambda _, direction: [f"direction: {DIRECTIONS[direction]}"],
        [st.tuples(boards, st.integers(0, 3))],
        examples,
    )


def check_puyo(function: Callable[[Board, Board, int], object], *, examples: int = 1000) -> None:
    """Raise `AssertionError`, with a shrunk case, unless `function(field, pair, action)` is right.

    Args:
        function: Gets a standard field at rest, which it may change, the colours of the axis and
            the child, and a legal action. Returns the field after the chain, or a tuple
            `(field, chains)` or `(field, chains, score)`.
        examples: The number of cases to try.

    >>> check_puyo(lambda *turn: puyo.place(*turn, colours=5)[:3], examples=50)
    """

    def place(field: Board, pair: Board, action: int) -> dict[str, object]:
        placed = puyo.place(field, pair, action, colours=COLOURS)
        return {"field": placed.field, "chains": placed.chains, "score": placed.score}

    def placement(field: Board, pair: Board, action: int) -> list[str]:
        scores = puyo.trace(field, pair, action).scores
        return [
            f"placement: {placement_in_words(action, field.shape[1])}",
            f"expected score of each link: {np.asarray(scores).tolist()}",
        ]

    compare(function, place, placement, [placements(may_build) for may_build in _STAGES], examples)
