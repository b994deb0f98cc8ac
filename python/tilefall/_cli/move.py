"""`tilefall move`."""

import json
from functools import partial

import click

from tilefall import _kernels
from tilefall._pictures import Replay, show
from tilefall._pictures.panel import Kind
from tilefall._results import DIRECTIONS
from tilefall._text import format_board, read

from .files import cells_located, file_argument, output_option, read_input, write_output
from .options import json_option


@click.command()
@file_argument
@click.argument(
    "direction", type=click.Choice(DIRECTIONS, case_sensitive=False), metavar="DIRECTION"
)
@click.option("--chain-merges", is_flag=True, help="A tile that was just made can merge again.")
@click.option("--exponents", is_flag=True, help="Cells are 1, 2, 3 rather than 2, 4, 8.")
@output_option
@json_option
def move(
    file: str, direction: str, chain_merges: bool, exponents: bool, output: str, as_json: bool
) -> None:
    """Print a 2048 board after one move.

    FILE holds the board, or is - for standard input. DIRECTION is up, right, down or left.
    No new tile is added.
    """
    document = read(read_input(file), headed=False, letters={})
    with cells_located(document):
        board, reward, moved = result = _kernels.move(
            document.board, direction, chain_merges=chain_merges, exponents=exponents
        )

    if as_json:
        text = json.dumps({"board": board.tolist(), "reward": int(reward), "moved": bool(moved)})
    else:
        text = format_board(board, pack=False)
    frames = [document.board, result]
    kind: Kind = "exponents" if exponents else "values"
    write_output(output, text, partial(show, result), partial(Replay, frames, kind, fps=1))
