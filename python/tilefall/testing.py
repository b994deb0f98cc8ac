"""Hold your own settle or move function to the engine, with Hypothesis.

Install it with `pip install "tilefall[testing]"`.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from tilefall._kernels import move, settle
from tilefall._pictures import trace
from tilefall._results import DIRECTIONS

try:
    import hypothesis
    from hypothesis import strategies as st
except ImportError as error:
    raise ImportError(
        'tilefall.testing needs Hypothesis: pip install "tilefall[testing]"', name="hypothesis"
    ) from error

__all__ = ["check_move", "check_settle", "move_boards", "settle_boards"]

_Board = NDArray[np.int64]
_Side = int | tuple[int, int]
_COLOURS = 9
_MAX_ROUNDS_DRAWN = 6
_MAX_LETTERS_QUOTED = 300


def settle_boards(
    *,
    rows: _Side = (1, 12),
    columns: _Side = (1, 10),
    colours: int = _COLOURS,
    floating: bool = True,
) -> st.SearchStrategy[_Board]:
    """Draw int64 boards for `settle`. Most have few colours, and so have chains.

    Args:
        rows: A number of rows, or the least and the most.
        columns: The same for columns.
        colours: The highest colour.
        floating: Whether a tile may have an empty cell below it.

    >>> hypothesis.find(settle_boards(rows=2, columns=2, floating=False), np.any).tolist()
    [[0, 0], [0, 1]]
    """
    if colours not in range(1, 256):
        raise ValueError(f"colours is {colours!r}, but must be from 1 to 255")
    boards = _boards(rows, columns, st.integers(1, colours))
    return boards if floating else boards.map(_fall)


def move_boards(
    *, rows: _Side = 4, columns: _Side = 4, max_tile: int = 2**17, exponents: bool = False
) -> st.SearchStrategy[_Board]:
    """Draw int64 boards for `move`. Most have few different tiles, and so have merges.

    Args:
        rows: A number of rows, or the least and the most.
        columns: The same for columns.
        max_tile: The value of the largest tile.
        exponents: Cells hold 1, 2, 3 in place of 2, 4, 8.

    >>> hypothesis.find(move_boards(rows=1), np.any).tolist()
    [[0, 0, 0, 2]]
    """
    tiles = [n if exponents else 2**n for n in range(1, 49) if 2**n <= max_tile]
    if max_tile != 2 ** len(tiles) or not tiles:
        raise ValueError(f"max_tile is {max_tile!r}, but must be a power of two from 2 to 2**48")
    return _boards(rows, columns, st.sampled_from(tiles))


def check_settle(
    function: Callable[[_Board, int], object],
    boards: st.SearchStrategy[_Board] | None = None,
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
    sizes = st.integers(2, 5) | st.integers(1, 30) if k is None else st.just(k)

    def rounds(board: _Board, k: int) -> list[str]:
        after = trace(board, k, garbage=garbage, hidden_rows=hidden_rows).boards
        drawn = enumerate(after[:_MAX_ROUNDS_DRAWN], 1)
        shown = [_shown(f"after round {number}", each) for number, each in drawn]
        return [f"expected rounds: {len(after)}", *shown]

    _check(
        function,
        lambda board, k: settle(board, k, garbage=garbage, hidden_rows=hidden_rows),
        rounds,
        st.tuples(_boards_for(garbage, hidden_rows) if boards is None else boards, sizes),
        examples,
    )


def check_move(
    function: Callable[[_Board, int], object],
    boards: st.SearchStrategy[_Board] | None = None,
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
    _check(
        function,
        lambda board, direction: move(board, direction, exponents=exponents),
        lambda _, direction: [f"direction: {DIRECTIONS[direction]}"],
        st.tuples(
            move_boards(exponents=exponents) if boards is None else boards, st.integers(0, 3)
        ),
        examples,
    )


def _boards_for(garbage: int | None, hidden_rows: int) -> st.SearchStrategy[_Board]:
    """Fit the default boards to the rules, which would else be refused or go untested."""
    least = max(hidden_rows, 1)
    boards = settle_boards(rows=(least, least + 11))
    if garbage is None or garbage <= _COLOURS:
        return boards
    return boards.map(lambda board: np.where(board == 1, garbage, board))


def _boards(
    rows: _Side, columns: _Side, tiles: st.SearchStrategy[int]
) -> st.SearchStrategy[_Board]:
    low, high = _bounds("rows", rows)
    widths = st.integers(*_bounds("columns", columns))

    @st.composite
    def boards(draw: st.DrawFn) -> _Board:
        # Cells come from a small palette. Its repeats make some tiles common and some rare.
        cells = st.sampled_from([0, *draw(st.lists(tiles, min_size=1, max_size=8))])
        width = draw(widths)
        row = st.lists(cells, min_size=width, max_size=width)
        return np.array(draw(st.lists(row, min_size=low, max_size=high)), np.int64)

    return boards()


def _bounds(name: str, side: _Side) -> tuple[int, int]:
    match side if isinstance(side, tuple | list) else (side, side):
        case (int() | np.integer() as low, int() | np.integer() as high) if 1 <= low <= high:
            return int(low), int(high)
    raise ValueError(f"{name} is {side!r}, but must be a number or (least, most), from 1 up")


def _fall(board: _Board) -> _Board:
    return settle(board, board.size + 1).board.astype(np.int64)


def _check(
    function: Callable[[_Board, int], object],
    engine: Callable[[_Board, int], NamedTuple],
    explain: Callable[[_Board, int], list[str]],
    cases: st.SearchStrategy[tuple[_Board, int]],
    examples: int,
) -> None:
    failures: list[tuple[str, Exception | None]] = []

    def fails(case: tuple[_Board, int]) -> bool:
        board, argument = case
        expected = engine(board, argument)._asdict()
        cause = None
        try:
            answer = function(board.copy(), argument)
        except Exception as error:
            cause = error
            faults = [f"raised {repr(error)[:_MAX_LETTERS_QUOTED]}"]
        else:
            faults = _faults(answer, expected)
        if faults:
            call = f"{getattr(function, '__name__', 'function')}({board.tolist()}, {argument})"
            report = [f"{call} is wrong", _shown("given", board), *explain(board, argument)]
            failures.append(("\n".join(report + faults), cause))
        return bool(faults)

    phases = [hypothesis.Phase.generate, hypothesis.Phase.shrink]
    settings = hypothesis.settings(
        max_examples=examples, phases=phases, deadline=None, database=None, derandomize=True
    )
    try:
        hypothesis.find(cases, fails, settings=settings)
    except hypothesis.errors.NoSuchExample:
        return
    except hypothesis.errors.Flaky:
        pass  # A function with state was still wrong once.
    report, cause = failures[-1]
    raise AssertionError(report) from cause


def _faults(answer: object, expected: dict[str, Any]) -> list[str]:
    """Describe each part of the answer that differs from its field of the engine's result."""
    parts = answer if isinstance(answer, tuple) and answer and _is_grid(answer[0]) else (answer,)
    if len(parts) > len(expected):
        return [f"returned {len(parts)} values, but may return only {', '.join(expected)}"]
    return [
        f"{_shown(f'expected {name}', right)}\n{_shown(f'returned {name}', part)}"
        for (name, right), part in zip(expected.items(), parts, strict=False)
        if not np.array_equal(np.asarray(part, object), right)
    ]


def _is_grid(value: object) -> bool:
    return np.asarray(value, object).ndim == 2


def _shown(label: str, value: object) -> str:
    if not _is_grid(value):
        return f"{label}: {str(value)[:_MAX_LETTERS_QUOTED]}"
    rows = [[str(cell) for cell in row] for row in np.asarray(value, object)]
    width = max((len(cell) for row in rows for cell in row), default=0)
    return "\n  ".join([f"{label}:", *(" ".join(c.rjust(width) for c in row) for row in rows)])
