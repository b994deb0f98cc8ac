"""Time per board of each kernel, on random boards, with NumPy in and out."""

import statistics
import time
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from importlib.metadata import version
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

import tilefall

from . import machine, markdown
from .naive import Answer, Naive

try:
    from . import labelling
except ImportError as error:
    labelling, CC3D_NOTE = None, f"Skipped cc3d: {error}."
else:
    CC3D_NOTE = f"cc3d {version('connected-components-3d')} labels a whole batch at once."

SECONDS = 0.3

Call = Callable[[], Sequence[Any]]


class Row(NamedTuple):
    """One piece of work, and the ways to do it."""

    label: str
    count: int
    answer: Answer
    ours: Call
    two_threads: Call | None = None
    cc3d: Call | None = None
    singly: bool = False
    """Whether a call returns a list with a result for each board."""
    units: int | None = None
    """What the time is divided by, if not the boards."""


def report(naive: Naive) -> str:
    """Measure every row, and return the table."""
    heading = ["Time per board", "Boards a call", "tilefall", "Two threads", "Reference", "cc3d"]
    rows = [_measure(row) for rows in (_settles, _moves, _chains, _search) for row in rows(naive)]
    return f"{markdown.table(heading, rows)}\n\nThe reference is timed inside Rust. {CC3D_NOTE}"


def _settles(naive: Naive) -> Iterator[Row]:
    for count, rows, columns, colours, k in [
        (1024, 100, 10, 4, 4),
        (1024, 100, 10, 2, 10),
        (1, 1000, 1000, 4, 4),
    ]:
        boards = _random(1, colours, count, rows, columns)
        answer = naive.run("settle", [rows, columns, k], boards)
        label = f"Settle {rows}x{columns}, {colours} colours, k={k}"
        row = _batched(label, answer, tilefall.settle, boards, k)
        yield row._replace(cc3d=labelling and partial(labelling.settle, boards, k))

    boards = _random(1, 4, 256, 100, 10)
    answer, label = naive.run("settle", [100, 10, 4], boards), "Settle 100x10, 4 colours, k=4"
    yield _batched(f"{label}, int64", answer, tilefall.settle, boards.astype(np.int64), 4)
    each = list(boards)
    row = Row(label, len(each), answer, lambda: [tilefall.settle(b) for b in each], singly=True)
    yield row._replace(cc3d=labelling and (lambda: [labelling.settle(b[None], 4) for b in each]))


def _moves(naive: Naive) -> Iterator[Row]:
    count = 65536
    move = partial(tilefall.move, exponents=True)
    boards, large = _random(0, 6, count, 4, 4), _random(0, 6, count, 6, 6)
    directions = _random(0, 3, count)

    answer = naive.run("move", [4, 4], boards, directions)
    yield _batched("Move 4x4, exponents", answer, move, boards, directions)
    answer = answer._replace(arrays=[_values(answer.arrays[0]), *answer.arrays[1:]])
    yield _batched(
        "Move 4x4, int64 tile values", answer, tilefall.move, _values(boards), directions
    )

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
    fields = _random(1, 4, 16384, 13, 6)
    answer = naive.run("resolve", [13, 6], fields)
    yield _batched("Puyo chain with score, full field", answer, tilefall.puyo.resolve, fields)


def _search(naive: Naive) -> Iterator[Row]:
    boards, directions = _random(0, 6, 65536, 4, 4), _random(0, 3, 65536)
    answer, options = naive.run("step", [4, 4], boards, directions), {"seed": 0, "exponents": True}
    yield _batched("Step 4x4, exponents", answer, tilefall.step, boards, directions, **options)

    answer = naive.run("playouts", [4, 4, 100], boards[:64])
    label = "Playouts 4x4, 100 a board: time per move"
    row = _batched(label, answer, tilefall.playouts, boards[:64], 100, **options)
    yield row._replace(units=int(answer.arrays[1].sum()))

    envs, turns = tilefall.envs.VectorEnv("puyo", 16384), _random(0, 21, 100, 16384)
    envs.reset(seed=0)
    for actions in turns[1:]:
        seen, *_ = envs.step(actions)
    fields, pairs, actions = seen["field"], seen["pairs"][:, 0].copy(), turns[0]
    answer = naive.run("place", [13, 6], fields, np.c_[pairs, actions])
    label = "Puyo placement, from random play"
    yield _batched(label, answer, tilefall.puyo.place, fields, pairs, actions)

    boards = _random(1, 5, 4096, 15, 15)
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


def _measure(row: Row) -> list[str]:
    def cell(who: str, call: Call | None) -> str:
        if call is None:
            return ""
        result = list(zip(*call(), strict=True)) if row.singly else call()
        row.answer.check(f"{row.label}: {who}", result)
        del result  # The timed calls can reuse its memory, as in a loop.
        return markdown.duration(_seconds(call) / (row.units or row.count))

    ours, cc3d = cell("tilefall", row.ours), cell("cc3d", row.cc3d)
    with machine.cores(2):
        two_threads = cell("tilefall on two threads", row.two_threads)
    reference = markdown.duration(row.answer.seconds / (row.units or row.count))
    return [row.label, f"{1 if row.singly else row.count:,}", ours, two_threads, reference, cc3d]


def _seconds(call: Call) -> float:
    samples, deadline = [], time.perf_counter() + SECONDS
    while (start := time.perf_counter()) < deadline or not samples:
        call()
        samples.append(time.perf_counter() - start)
    return statistics.median(samples)


def _random(low: int, high: int, *shape: int) -> NDArray[np.uint8]:
    return np.random.default_rng(shape).integers(low, high, shape, np.uint8, endpoint=True)


def _values(exponents: NDArray[Any]) -> NDArray[np.int64]:
    return np.where(exponents > 0, 2 ** exponents.astype(np.int64), 0)
