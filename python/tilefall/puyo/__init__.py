"""Puyo Puyo Tsu on batches of fields.

A standard field has shape `(13, 6)`, with the hidden row first. Its cells are 0 for empty, 1 to 5
for red, green, blue, yellow and purple, and 6 for garbage. The 22 placements are 0-5 with the child
above the axis, 6-11 with it below, 12-16 with it to the right and 17-21 with it to the left.

A pair is two colours, axis first: `[1, 2]` or `"RG"`. Several are an array, or `"RG BB"`.

Fields may have any size that the environment takes, and `k` and `colours` are its options. With
more than five colours, garbage is `colours + 1`.
"""

from tilefall._results import Chain, Placed, Placements
from tilefall._support.formats import publish

from ._fields import afterstates, legal_placements, place, resolve
from ._text import parse, parse_moves, to_url
from ._trace import trace

__all__ = [
    "Chain",
    "Placed",
    "Placements",
    "afterstates",
    "legal_placements",
    "parse",
    "parse_moves",
    "place",
    "resolve",
    "to_url",
    "trace",
]

publish(__name__)
