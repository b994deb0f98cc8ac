"""Puyo's actions, for code that names a placement by where it is."""

from tilefall import _core

placements = _core.puyo_placements
entry_column = _core.puyo_entry_column

CLOCKWISE = range(4)
"""The quarter turns that a pair can have made."""
_SIDES = "above", "right", "below", "left"


def in_words(action: int, columns: int) -> str:
    """Describe a placement as players do, with columns counted from 1.

    >>> in_words(14, 6)
    'column 3, child right'
    """
    column, turns = placements(columns)[action]
    return f"column {column + 1}, child {_SIDES[turns]}"
