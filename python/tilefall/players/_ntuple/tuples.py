"""Tuples as users name them."""

import operator
from collections.abc import Iterable
from itertools import chain

PRESETS = {
    "5x4": "0123 4567 0145 1256 569a",
    "4x6": "012345 456789 012456 45689a",
    "8x6": "012345 456789 012456 234569 01259a 345678 134567 01489a",
}
"""Each digit is a cell of a 4x4 board. 4x6 is Yeh's, and 8x6 Matsuzaki's."""


def cell_lists(tuples: str | Iterable[Iterable[int]], rows: int, columns: int) -> list[list[int]]:
    """List the cells of each tuple. On a larger board, a preset keeps to the top left corner.

    >>> cell_lists("5x4", 5, 5)[2]
    [0, 1, 5, 6]
    """
    if not isinstance(tuples, str):
        try:
            lists = [[*map(operator.index, each)] for each in tuples]
        except TypeError:
            raise TypeError("tuples must be a preset's name, or lists of cell numbers") from None
        for cell in chain.from_iterable(lists):
            if not 0 <= cell < 2**32:
                raise ValueError(f"tuples has {cell}, but cells are numbered from 0, row by row")
        return lists
    if tuples not in PRESETS:
        raise ValueError(f"tuples is {tuples!r}, but must be lists of cells or one of {[*PRESETS]}")
    places = [[divmod(int(cell, 16), 4) for cell in each] for each in PRESETS[tuples].split()]
    if rows < 3 or columns < 4:
        raise ValueError(f"the {tuples} tuples do not fit a {rows}x{columns} board: list your own")
    return [[row * columns + column for row, column in each] for each in places]
