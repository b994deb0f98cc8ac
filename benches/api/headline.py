"""The README's table, picked from the others."""

from . import markdown
from .contenders import BATCHES, PEERS
from .kernels import Times

GAMES = 4096
SETTLE = "Settle 100x10, 4 colours, k=4"
KERNELS = {
    "Settle a 100x10 board, in a batch": SETTLE,
    "A 4x4 move, in a batch": "Move 4x4, exponents",
    "A move of a random 2048 playout": "Playouts 4x4, 100 a board: time per move",
}
ENVIRONMENTS = {
    f"2048 steps a second, with {GAMES:,} games": "2048",
    "The same, with one-hot observations": "2048, one-hot",
    f"Puyo steps a second, with {GAMES:,} games": "Puyo",
}


def report(kernels: dict[str, Times], curves: dict[str, list[float]]) -> str:
    """Set tilefall beside the numba loops, and then name the fastest other packages."""
    at = BATCHES.index(GAMES)
    rates = {name: curve[at] for name, curve in curves.items() if at < len(curve)}
    rows = []
    for label, name in KERNELS.items():
        ours, loop = kernels[name]["tilefall"], kernels[name]["numba"]
        rows.append([label, *map(markdown.duration, [ours, loop]), f"{loop / ours:.1f}"])
    for label, name in ENVIRONMENTS.items():
        ours, loop = rates[f"tilefall {name}"], rates[f"numba {name}"]
        rows.append([label, *map(markdown.amount, [ours, loop]), f"{ours / loop:.1f}"])
    table = markdown.table(["Work", "tilefall", "A tuned loop in numba", "Times as fast"], rows)

    others = f"NumPy with cc3d settles that board in {markdown.duration(kernels[SETTLE]['cc3d'])}."
    if peers := [name for name in rates if name in PEERS]:
        best = max(peers, key=rates.__getitem__)
        rate = markdown.amount(rates[best])
        others += (
            f"\nThe fastest other 2048 environment timed ({best}) makes {rate} steps a second."
        )
    return f"{table}\n\n{others}"
