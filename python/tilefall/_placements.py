"""The order of Puyo's actions, for code that names a placement by where it is."""

Side = tuple[int, int]
"""Where the child is, as (rows down, columns right) from the axis."""

ABOVE, RIGHT, BELOW, LEFT = CLOCKWISE = (-1, 0), (0, 1), (1, 0), (0, -1)
_WORDS = {ABOVE: "above", RIGHT: "right", BELOW: "below", LEFT: "left"}


def placements(columns: int) -> list[tuple[int, Side]]:
    """List the axis's column and the child's side for each action."""
    return [
        (column, side)
        for side in (ABOVE, BELOW, RIGHT, LEFT)
        for column in range(columns)
        if 0 <= column + side[1] < columns
    ]


def entry_column(columns: int) -> int:
    """Find where pairs come in. The game is lost once that column is full."""
    return (columns - 1) // 2


def in_words(action: int, columns: int) -> str:
    """Describe a placement as players do, with columns counted from 1.

    >>> in_words(14, 6)
    'column 3, child right'
    """
    column, side = placements(columns)[action]
    return f"column {column + 1}, child {_WORDS[side]}"
