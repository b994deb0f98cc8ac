"""`tilefall settle`."""

from __future__ import annotations

import json
from collections.abc import Iterator
from typing import Any

import click
import numpy as np

import tilefall
from tilefall._text import format_board, read

from .files import cells_located, file_argument, output_option, read_input, write_output
from .options import json_option


@click.command(short_help="Print a board once its cascade has ended.")
@file_argument
@click.option(
    "-k",
    type=click.IntRange(min=1),
    metavar="SIZE",
    help="The smallest group that vanishes. Overrides the header's K.",
)
@click.option(
    "--garbage",
    type=click.IntRange(1, 255),
    metavar="COLOUR",
    help="A colour that forms no group and vanishes beside one. # is 6.",
)
@click.option(
    "--hidden-rows",
    type=click.IntRange(min=0),
    default=0,
    metavar="COUNT",
    help="Top rows that fall, but neither connect nor vanish.",
)
@click.option("--steps", is_flag=True, help="Print every round.")
@output_option
@json_option
def settle(
    file: str,
    k: int | None,
    garbage: int | None,
    hidden_rows: int,
    steps: bool,
    output: str,
    as_json: bool,
) -> None:
    """Print a board once its groups have vanished and its tiles have fallen.

    FILE is in the format of USACO's Mooyo Mooyo, a line "N K" and then N rows of digits, or is -
    for standard input. A board with no such line needs -k.
    """
    document = read(read_input(file))
    k = k or document.k
    if k is None:
        raise click.UsageError("the board has no 'N K' header, so give the group size with -k")

    rules: dict[str, Any] = {"k": k, "garbage": garbage, "hidden_rows": hidden_rows}
    with cells_located(document):
        board, chains, cleared = settled = tilefall.settle(document.board, **rules)
    trace = tilefall.trace(document.board, **rules) if steps else None

    if as_json:
        result = {"board": board.tolist(), "chains": int(chains), "cleared": int(cleared)}
        text = json.dumps(result if trace is None else result | _trace_json(trace))
    else:
        text = format_board(board) if trace is None else "\n\n".join(_trace_text(trace))
    write_output(
        output,
        text,
        still=lambda: tilefall.show(trace or settled),
        film=lambda: tilefall.trace(document.board, **rules),
    )


def _trace_text(trace: tilefall.Trace) -> Iterator[str]:
    yield f"Start:\n{format_board(trace.start)}"
    for number, (cells, board) in enumerate(zip(trace.vanished, trace.boards, strict=True), 1):
        yield f"Round {number}, {cells.sum()} vanished:\n{format_board(board)}"


def _trace_json(trace: tilefall.Trace) -> dict[str, Any]:
    rounds = [
        {"vanished": np.argwhere(cells).tolist(), "board": board.tolist()}
        for cells, board in zip(trace.vanished, trace.boards, strict=True)
    ]
    return {"start": trace.start.tolist(), "rounds": rounds}
