"""Print the tables of docs/performance.md and the README, and draw the chart. Needs Linux."""

import argparse
import re
from pathlib import Path

from . import chart, environments, headline, kernels, machine, memory, survey
from .naive import Naive

# A page holds each part between two such comments.
PART = re.compile(r"(<!-- make bench: (\w+) -->\n\n).*?(\n\n<!-- end -->)", re.DOTALL)


def main() -> None:
    """Run every benchmark on one core."""
    parser = argparse.ArgumentParser("python -m benches.api", description=__doc__)
    parser.add_argument("--naive", type=Path, required=True, help="the built `naive` example")
    parser.add_argument("--peers", type=Path, help="a folder of virtual environments, one a peer")
    parser.add_argument("--chart", type=Path, help="an SVG or PNG file to write")
    parser.add_argument("--pages", type=Path, nargs="+", default=[], help="pages to update")
    options = parser.parse_args()
    naive = Naive(options.naive)
    parts = {}

    def add(name: str, text: str) -> None:
        print(text, end="\n\n", flush=True)
        parts[name] = text

    with machine.cores(1):
        add("machine", machine.describe())
        table, times = kernels.report(naive)
        add("kernels", table)
        table, curves = environments.report(naive, options.peers)
        add("environments", table)
        add("survey", survey.report())
        add("memory", memory.report())
    add("headline", headline.report(times, curves))

    for page in options.pages:
        text = PART.sub(lambda old: old[1] + parts[old[2]] + old[3], page.read_text("utf-8"))
        page.write_text(text, "utf-8")
    if options.chart:
        chart.draw(curves, options.chart)


if __name__ == "__main__":
    main()
