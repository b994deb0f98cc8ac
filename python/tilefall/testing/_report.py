"""How boards and other values look in a report."""

import numpy as np

MAX_LETTERS_QUOTED = 300


def is_grid(value: object) -> bool:
    return np.asarray(value, object).ndim == 2


def shown(label: str, value: object) -> str:
    """Put a board under its label, and anything else beside it."""
    if not is_grid(value):
        return f"{label}: {str(value)[:MAX_LETTERS_QUOTED]}"
    rows = [[str(cell) for cell in row] for row in np.asarray(value, object)]
    width = max((len(cell) for row in rows for cell in row), default=0)
    lines = [" ".join(cell.rjust(width) for cell in row) for row in rows]
    return "\n  ".join([f"{label}:", *lines])
