"""`tilefall move`."""

import json

import click

import tilefall
from tilefall._results import DIRECTIONS
from tilefall._text import format_board, read

from .files import cells_located, file_argument, output_option, read_input, write_output
from .options import json_option


@click.command()
@file_argument
@click.argument(
    "direction",
    type=click.Choice(DIRECTIONS, case_sensitive=False),
    metavar="[DIRECTION]",
    required=False,
)
@click.option("--chain-merges", is_flag=True, help="A tile that was just made can merge again.")
@click.option("--exponents", is_flag=True, help="Cells are 1, 2, 3 rather than 2, 4, 8.")
@output_option
@json_option
def move(
    file: str,
    direction: str | None,
    chain_merges: bool,
    exponents: bool,
    output: str,
    as_json: bool,
) -> None:
    """Print a 2048 board after one move.

    FILE holds the board, or is - for standard input. DIRECTION is up, right, down or left.
    Without it, the file's last line gives it, as on Kattis: 0 left, 1 up, 2 right or 3 down.
    No new tile is added.
    """
    document = read(read_input(file), headed=False, letters={})
    direction = direction or document.direction
    if direction is None:
        choices = ", ".join(DIRECTIONS)
        raise click.UsageError(f"the board has no direction under it, so give one of {choices}")
    with cells_located(document):
        board, reward, moved = result = tilefall.move(
            document.board, direction, chain_merges=chain_merges, exponents=exponents
        )

    if as_json:
        text = json.dumps({"board": board.tolist(), "reward": int(reward), "moved": bool(moved)})
    else:
        text = format_board(board, pack=False)
    frames = [document.board, result]
    write_output(
        output,
        text,
        still=lambda: tilefall.show(result),
        film=lambda: tilefall.Replay(frames, "exponents" if exponents else "values", fps=1),
    )
