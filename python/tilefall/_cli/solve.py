"""`tilefall solve`."""

import click

from tilefall._games.twenty48 import solution

from .files import check_output
from .variants import sides


@click.command()
@click.argument("size")
@click.option(
    "-o",
    "--output",
    required=True,
    type=click.Path(dir_okay=False, readable=False),
    help="The solution's file.",
)
@click.option("--goal", type=int, metavar="TILE", help="Play for the best chance to make this.")
@click.option("--threads", type=click.IntRange(min=1), metavar="COUNT", help="The most to use.")
def solve(size: str, output: str, goal: int | None, threads: int | None) -> None:
    """Find perfect play of 2048 on a small board.

    SIZE is like 2x4, or one number for a square, and has at most nine cells.
    """
    shape = sides(size, "SIZE")
    check_output(output)
    solved = solution.solve(shape["rows"], shape["columns"], goal=goal, threads=threads)
    solved.save(output)
    click.echo(solved)
