"""`tilefall settle`."""

import json
from collections.abc import Iterator
from typing import Any

import click
import numpy as np
from numpy.typing import NDArray

import tilefall

from .. import _core
from .._text import format_board, read
from .files import file_argument, json_option, output_option, read_input, write_output

Trace = tuple[NDArray[np.uint8], NDArray[np.bool_], NDArray[np.uint8]]


@click.command()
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

    board, chains, cleared = tilefall.settle(
        document.board, k, garbage=garbage, hidden_rows=hidden_rows
    )
    trace = _core.trace(document.board, k, garbage, hidden_rows) if steps else None

    if as_json:
        result = {"board": board.tolist(), "chains": int(chains), "cleared": int(cleared)}
        text = json.dumps(result | _trace_json(trace) if trace else result)
    else:
        text = "\n\n".join(_trace_text(trace)) if trace else format_board(board)
    write_output(output, text)


def _trace_text(trace: Trace) -> Iterator[str]:
    start, vanished, boards = trace
    yield f"Start:\n{format_board(start)}"
    for number, (cells, board) in enumerate(zip(vanished, boards, strict=True), 1):
        yield f"Round {number}, {cells.sum()} vanished:\n{format_board(board)}"


def _trace_json(trace: Trace) -> dict[str, Any]:
    start, vanished, boards = trace
    rounds = [
        {"vanished": np.argwhere(cells).tolist(), "board": board.tolist()}
        for cells, board in zip(vanished, boards, strict=True)
    ]
    return {"start": start.tolist(), "rounds": rounds}
