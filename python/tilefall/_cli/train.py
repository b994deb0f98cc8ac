"""`tilefall train`."""

import math
import re
import sys
import time
from pathlib import Path
from typing import Any

import click

from tilefall._ntuple import NTuple
from tilefall._ntuple.network import recent
from tilefall._ntuple.tuples import PRESETS, cell_lists
from tilefall._progress import progress_bar

from .options import seed_option
from .stops import stops_noted
from .variants import sides

_BUDGET = click.FloatRange(min=0, max=1e15)


@click.command()
@click.option(
    "-o",
    "--output",
    required=True,
    type=click.Path(dir_okay=False, writable=True),
    help="The network's file. If it exists, training goes on from it.",
)
@click.option("--moves", type=_BUDGET, metavar="COUNT", help="Stop after so many, such as 1e8.")
@click.option("--minutes", type=_BUDGET, metavar="NUMBER", help="Stop after so long.")
@click.option(
    "--tuples",
    metavar="TUPLES",
    help=f"{', '.join(PRESETS)}, or cells such as '0 1 2; 0 1 3 4'.  [default: 4x6]",
)
@click.option("--size", metavar="ROWSxCOLUMNS", help="One number for a square.  [default: 4x4]")
@seed_option(None, "With --moves and one thread, learn the same every time.")
@click.option("--threads", type=click.IntRange(min=1), metavar="COUNT", help="The most to use.")
def train(
    output: str,
    moves: float | None,
    minutes: float | None,
    tuples: str | None,
    size: str | None,
    seed: int | None,
    threads: int | None,
) -> None:
    """Train an n-tuple network to play 2048, and save it, after Ctrl-C too."""
    if moves is minutes is None or math.isnan((moves or 0) + (minutes or 0)):
        raise click.UsageError("give a number as --moves or --minutes")
    net, start, done = _network(output, tuples, sides(size)), time.monotonic(), 0
    games: list[Any] = []
    try:
        with progress_bar("Training", 1000) as bar:
            for done, ended in net._slices(
                sys.maxsize if moves is None else int(moves), seed, threads
            ):
                games = [*games[-8:], ended]
                spent = (done, moves), ((time.monotonic() - start) / 60, minutes)
                share = max(
                    used / budget if budget else 1 for used, budget in spent if budget is not None
                )
                if share >= 1:
                    break
                bar.set_postfix_str(recent(games), refresh=False)
                bar.update(1000 * share - bar.n)
    finally:
        seconds = time.monotonic() - start
        with stops_noted():  # A second Ctrl-C must not lose what the first has kept.
            net.save(output)
        report = f"Saved after at least {done:,} moves in {seconds:,.0f} s", recent(games)
        click.echo(", ".join(filter(None, report)))


def _network(output: str, tuples: str | None, size: dict[str, int]) -> NTuple:
    """Load the file, or make it, so that no training is lost to a path that cannot be written."""
    cells: Any = tuples
    if tuples is not None and re.fullmatch(r"[\d\s,;[\]]+", tuples):
        cells = [each.replace(",", " ").split() for each in re.split(r"[;[\]]", tuples)]
        cells = [[*map(int, each)] for each in cells if each]
    if not (Path(output).is_file() and Path(output).stat().st_size):
        net = NTuple("4x6" if cells is None else cells, **size)
        net.save(output)
        return net
    net = NTuple.load(output)
    same_size = not size or (*size.values(),) == net._shape
    if not same_size or (cells is not None and cell_lists(cells, *net._shape) != net._tuples):
        raise click.UsageError(f"{output} holds another kind of network: {net!r}")
    return net
