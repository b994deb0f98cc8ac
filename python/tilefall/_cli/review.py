"""`tilefall review`."""

import json

import click

from tilefall._games.twenty48 import review as reviews

from .files import output_option, write_output
from .options import json_option


@click.command()
@click.argument("game", type=click.Path(dir_okay=False))
@click.argument("player", type=click.Path(dir_okay=False))
@click.option("--depth", type=int, metavar="COUNT", help="How far a search looks ahead.")
@json_option
@output_option
def review(game: str, player: str, depth: int | None, as_json: bool, output: str) -> None:
    """Show what the moves of a game of 2048 lost, and the worst of them.

    GAME is a file from the -o of 'tilefall play' or 'tilefall evaluate'. PLAYER is a file from
    'tilefall solve', 'endgames' or 'train'.
    """
    result = reviews.review(game, player, depth=depth)
    figures = {"lost": result.lost.tolist(), "best": result.best.tolist()}
    text = json.dumps(figures) if as_json else str(result)
    write_output(output, text, result._picture, result._picture)
