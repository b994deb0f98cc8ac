"""`tilefall endgames`."""

import click

from tilefall import _core
from tilefall._games.twenty48.endgames import Endgames

from .files import check_output


@click.command()
@click.option(
    "-o",
    "--output",
    required=True,
    type=click.Path(dir_okay=False, readable=False),
    help="The tables' file.",
)
@click.option(
    "--width",
    default=_core.ENDGAMES_WIDTH,
    show_default=True,
    metavar="COUNT",
    help="How many positions to keep for each sum of tiles.",
)
@click.option("--threads", type=click.IntRange(min=1), metavar="COUNT", help="The most to use.")
def endgames(output: str, width: int, threads: int | None) -> None:
    """Build the tables of the strongest 2048 player.

    That takes a few minutes and a few gigabytes. 'tilefall evaluate', 'tilefall review' and
    'tilefall play' take the file.
    """
    check_output(output)
    tables = Endgames.build(width, threads=threads)
    tables.save(output)
    click.echo(tables)
