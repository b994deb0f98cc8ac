"""`tilefall move`."""

import json

import click

import tilefall

from .._text import format_board, read
from .files import file_argument, json_option, output_option, read_input, write_output


@click.command()
@file_argument
@click.argument(
    "direction",
    type=click.Choice(["up", "right", "down", "left"], case_sensitive=False),
    metavar="DIRECTION",
)
@click.option("--exponents", is_flag=True, help="Cells are 1, 2, 3 rather than 2, 4, 8.")
@output_option
@json_option
def move(file: str, direction: str, exponents: bool, output: str, as_json: bool) -> None:
    """Print a 2048 board after one move.

    FILE holds the board, or is - for standard input. DIRECTION is up, right, down or left.
    No new tile is added.
    """
    start = read(read_input(file), headed=False, letters={}).board
    try:
        board, reward, moved = tilefall.move(start, direction, exponents=exponents)
    except ValueError as error:
        raise ValueError(str(error).replace("exponents=True", "--exponents")) from None

    if as_json:
        text = json.dumps({"board": board.tolist(), "reward": int(reward), "moved": bool(moved)})
    else:
        text = format_board(board, pack=False)
    write_output(output, text)
