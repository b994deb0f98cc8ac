"""The order of Puyo's actions, for code that names a placement by where it is."""

Side = tuple[int, int]
"""Where the child is, as (rows down, columns right) from the axis."""

ABOVE, RIGHT, BELOW, LEFT = CLOCKWISE = (-1, 0), (0, 1), (1, 0), (0, -1)


def placements(columns: int) -> list[tuple[int, Side]]:
    """List the axis's column and the child's side for each action."""
    return [
        (column, side)
        for side in (ABOVE, BELOW, RIGHT, LEFT)
        for column in range(columns)
        if 0 <= column + side[1] < columns
    ]
