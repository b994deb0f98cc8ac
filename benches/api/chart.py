"""Steps per second against batch size, in colours that suit both light and dark pages."""

import math
from pathlib import Path

import matplotlib
from matplotlib.figure import Figure

from . import markdown
from .contenders import BATCHES, LOOPS, OURS, PEERS

INK = "#777f89"
COLOURS = ["#e5591c", "#bd8400", "#db4a8c", "#b5654f", "#3584e4", "#1a9c78", "#9470e0", INK]
STYLE = {
    "font.family": "sans-serif",
    "font.sans-serif": ["Helvetica", "Arial", "DejaVu Sans"],
    "font.size": 10,
    "axes.labelcolor": INK,
    "xtick.labelcolor": INK,
    "ytick.labelcolor": INK,
    "svg.fonttype": "none",
    "svg.hashsalt": "tilefall",
}
# The least distance between two names, as a share of the plot's height.
NAME_GAP = 0.045


def draw(curves: dict[str, list[float]], path: Path) -> None:
    """Write the chart, with each curve's name at its end."""
    rates = [rate for curve in curves.values() for rate in curve]
    low, high = min(rates) / 2, max(rates) * 2
    colours = dict(zip(OURS | PEERS, COLOURS, strict=True))
    colours |= {name: colours[name.replace("numba", "tilefall")] for name in LOOPS}

    with matplotlib.rc_context(STYLE):
        figure = Figure((6.6, 4.4))
        axes = figure.add_subplot(xscale="log", yscale="log")
        axes.set(xlabel="Batch size", ylabel="Steps per second, one core", ylim=(low, high))
        axes.set_xticks(BATCHES, [f"{batch:,}" for batch in BATCHES])
        axes.yaxis.set_major_formatter(lambda rate, _: markdown.amount(rate))
        axes.tick_params(which="both", length=0, pad=6)
        axes.grid(color=INK, alpha=0.25, linewidth=0.6)
        axes.spines[:].set_visible(False)
        axes.margins(x=0.02)

        height = 0.0
        for name, curve in sorted(curves.items(), key=lambda item: item[1][-1]):
            batches = BATCHES[: len(curve)]
            ours = name in OURS
            colour = colours[name]
            style = "o--" if name in LOOPS else "o-"
            axes.plot(batches, curve, style, color=colour, linewidth=2.2 if ours else 1.3, ms=3.5)
            height = max(curve[-1], height * math.pow(high / low, NAME_GAP))
            weight = "bold" if ours else "normal"
            axes.text(batches[-1] * 1.3, height, name, color=colour, weight=weight, va="center")
        figure.savefig(path, transparent=True, bbox_inches="tight", metadata={"Date": None})
