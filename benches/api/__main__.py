"""Print the tables of docs/performance.md, and draw its chart. Needs Linux."""

import argparse
from pathlib import Path

from . import chart, environments, kernels, machine, memory
from .naive import Naive


def main() -> None:
    """Run every benchmark on one core."""
    parser = argparse.ArgumentParser("python -m benches.api", description=__doc__)
    parser.add_argument("--naive", type=Path, required=True, help="the built `naive` example")
    parser.add_argument("--peers", type=Path, help="a folder of virtual environments, one a peer")
    parser.add_argument("--chart", type=Path, help="an SVG or PNG file to write")
    options = parser.parse_args()
    naive = Naive(options.naive)

    with machine.cores(1):
        print(machine.describe(), end="\n\n", flush=True)
        print("## Kernels", kernels.report(naive), sep="\n\n", end="\n\n", flush=True)
        text, curves = environments.report(naive, options.peers)
        print("## Environments", text, sep="\n\n", end="\n\n", flush=True)
        print("## Memory", memory.report(), sep="\n\n", flush=True)
    if options.chart:
        chart.draw(curves, options.chart)


if __name__ == "__main__":
    main()
