"""`tilefall train`."""

import math
import re
import sys
from pathlib import Path
from time import monotonic
from typing import Any

import click

from tilefall._support.progress import progress_bar
from tilefall.players._ntuple import NTuple
from tilefall.players._ntuple.network import recent
from tilefall.players._ntuple.tuples import PRESETS, cell_lists

from .checkpoints import Checkpoints, reserved, save_somewhere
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
    """Train an n-tuple network to play 2048. It is saved as it learns, and after Ctrl-C too."""
    budgets = [budget for budget in (moves, minutes) if budget is not None]
    if not budgets or any(map(math.isnan, budgets)):
        raise click.UsageError("give a number as --moves or --minutes")
    with reserved(output):
        net = _network(output, tuples, sides(size))
        most_moves = sys.maxsize if moves is None else int(moves)
        checkpoints = Checkpoints(net, output, monotonic)
        start = monotonic()
        done = 0
        games: list[Any] = []
        try:
            with progress_bar("Training", 1000) as bar:
                for done, ended in net._slices(most_moves, seed, threads):
                    games = [*games[-8:], ended]
                    share = max(_share(done, moves), _share((monotonic() - start) / 60, minutes))
                    if share >= 1:
                        break
                    checkpoints.after_slice()
                    bar.set_postfix_str(recent(games), refresh=False)
                    bar.update(1000 * share - bar.n)
        finally:
            with stops_noted():  # A second Ctrl-C must not lose what the first has kept.
                report = f"Saved after at least {done:,} moves in {monotonic() - start:,.0f} s"
                # A run that is stopped before it has learned anything leaves no network.
                if games or net._network.weights().size:
                    save_somewhere(net, output)
                    click.echo(", ".join(filter(None, [report, recent(games)])))


def _share(used: float, budget: float | None) -> float:
    """Tell how much of a budget is gone, from 0 to 1 or more."""
    if budget is None:
        return 0
    return used / budget if budget else 1


def _network(output: str, tuples: str | None, size: dict[str, int]) -> NTuple:
    """Load the file's network, or make a new one if there is none."""
    cells = None if tuples is None else _parsed(tuples)
    path = Path(output)
    if not path.is_file() or path.stat().st_size == 0:
        return NTuple("4x6" if cells is None else cells, **size)
    net = NTuple.load(output)
    same_size = not size or tuple(size.values()) == net._shape
    if not same_size or (cells is not None and cell_lists(cells, *net._shape) != net._tuples):
        raise click.UsageError(f"{output} holds another kind of network: {net!r}")
    return net


def _parsed(tuples: str) -> str | list[list[int]]:
    """Read lists of cells, and pass anything else on as a preset's name."""
    if not re.fullmatch(r"[\d\s,;[\]]+", tuples):
        return tuples
    groups = [re.findall(r"\d+", group) for group in re.split(r"[;[\]]", tuples)]
    return [[int(cell) for cell in group] for group in groups if group]
