"""Time per board of each kernel, on random boards, with NumPy in and out."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

import tilefall

from . import labelling, machine, markdown
from .inputs import placements, random, values
from .loops import settle, twenty48
from .naive import Answer, Naive

SECONDS = 0.3
COLUMNS = ["tilefall", "Two threads", "numba", "cc3d", "Reference"]

Call = Callable[[], Sequence[Any]]
Times = dict[str, float]
"""The seconds in each column that a row has."""


class Row(NamedTuple):
    """One piece of work, and the ways to do it."""

    label: str
    count: int
    answer: Answer
    ours: Call
    two_threads: Call | None = None
    numba: Call | None = None
    cc3d: Call | None = None
    singly: bool = False
    """Whether a call returns a list with a result for each board."""
    units: int | None = None
    """What the time is divided by, if not the boards."""


def report(naive: Naive) -> tuple[str, dict[str, Times]]:
    """Return the table, and the times of each row that has a batch."""
    lines, batched = [], {}
    for group in _settles, _moves, _chains, _search:
        for row in group(naive):
            times = _measure(row)
            figures = [markdown.duration(times[name]) if name in times else "" for name in COLUMNS]
            lines.append([row.label, f"{1 if row.singly else row.count:,}", *figures])
            if not row.singly:
                batched[row.label] = times
    return markdown.table(["Time per board", "Boards a call", *COLUMNS], lines), batched


def _settles(naive: Naive) -> Iterator[Row]:
    for count, rows, columns, colours, k in [
        (1024, 100, 10, 4, 4),
        (1024, 100, 10, 2, 10),
        (1024, 100, 10, 2, 50),
        (1, 1000, 1000, 4, 4),
    ]:
        boards = random(1, colours, count, rows, columns)
        answer = naive.run("settle", [rows, columns, k], boards)
        label = f"Settle {rows}x{columns}, {colours} colours, k={k}"
        yield _batched(label, answer, tilefall.settle, boards, k)._replace(
            numba=partial(settle.settle, boards, k), cc3d=partial(labelling.settle, boards, k)
        )

    boards = random(1, 4, 256, 100, 10)
    each = list(boards)
    yield Row(
        "Settle 100x10, 4 colours, k=4",
        len(each),
        naive.run("settle", [100, 10, 4], boards),
        lambda: [tilefall.settle(board) for board in each],
        numba=lambda: [settle.settle(board[None], 4) for board in each],
        cc3d=lambda: [labelling.settle(board[None], 4) for board in each],
        singly=True,
    )


def _moves(naive: Naive) -> Iterator[Row]:
    count = 65536
    move = partial(tilefall.move, exponents=True)
    boards, large = random(0, 6, count, 4, 4), random(0, 6, count, 6, 6)
    directions = random(0, 3, count)

    answer = naive.run("move", [4, 4], boards, directions)
    row = _batched("Move 4x4, exponents", answer, move, boards, directions)
    yield row._replace(numba=partial(twenty48.move, boards, directions))
    answer = answer._replace(arrays=[values(answer.arrays[0]), *answer.arrays[1:]])
    yield _batched("Move 4x4, int64 tile values", answer, tilefall.move, values(boards), directions)

    answer = naive.run("move", [4, 4], boards[:256], directions[:256])
    each = list(zip(boards[:256], directions[:256].tolist(), strict=True))

    def singly() -> list[tilefall.Moved]:
        return [tilefall.move(board, direction, exponents=True) for board, direction in each]

    yield Row("Move 4x4, exponents", len(each), answer, singly, singly=True)

    answer = naive.run("move", [6, 6], large, directions)
    yield _batched("Move 6x6, exponents", answer, move, large, directions)
    answer = naive.run("afterstates", [4, 4], boards)
    yield _batched(
        "All four moves, 4x4, exponents", answer, tilefall.afterstates, boards, exponents=True
    )


def _chains(naive: Naive) -> Iterator[Row]:
    fields = random(1, 4, 16384, 13, 6)
    answer = naive.run("resolve", [13, 6], fields)
    yield _batched("Puyo chain with score, full field", answer, tilefall.puyo.resolve, fields)


def _search(naive: Naive) -> Iterator[Row]:
    boards, directions = random(0, 6, 65536, 4, 4), random(0, 3, 65536)
    answer, options = naive.run("step", [4, 4], boards, directions), {"seed": 0, "exponents": True}
    yield _batched("Step 4x4, exponents", answer, tilefall.step, boards, directions, **options)

    answer = naive.run("playouts", [4, 4, 100], boards[:64])
    label = "Playouts 4x4, 100 a board: time per move"
    row = _batched(label, answer, tilefall.playouts, boards[:64], 100, **options)
    loop = partial(twenty48.playouts, boards[:64], 100)
    yield row._replace(numba=loop, units=int(answer.arrays[1].sum()))

    fields, pairs, actions = placements(16384)
    answer = naive.run("place", [13, 6], fields, np.c_[pairs, actions])
    label = "Puyo placement, from random play"
    yield _batched(label, answer, tilefall.puyo.place, fields, pairs, actions)

    boards = random(1, 5, 4096, 15, 15)
    answer = naive.run("groups", [15, 15], boards)
    yield _batched("Groups 15x15, 5 colours", answer, tilefall.groups, boards)


def _batched(
    label: str,
    answer: Answer,
    kernel: Callable[..., Any],
    boards: NDArray[Any],
    *arguments: Any,
    **options: Any,
) -> Row:
    one, two = (partial(kernel, boards, *arguments, **options, threads=n) for n in (1, 2))
    return Row(
        label, len(boards), answer, one, two if min(len(boards), len(machine.CORES)) > 1 else None
    )


def _measure(row: Row) -> Times:
    units = row.units or row.count
    times = {"Reference": row.answer.seconds / units}
    for column, call in zip(
        COLUMNS, [row.ours, row.two_threads, row.numba, row.cc3d], strict=False
    ):
        if call is None:
            continue
        result = list(zip(*call(), strict=True)) if row.singly else call()
        row.answer.check(f"{row.label}: {column}", result)
        del result  # The timed calls can reuse its memory, as in a loop.
        with machine.cores(2 if call is row.two_threads else 1):
            times[column] = machine.seconds(call, SECONDS) / units
    return times
