"""Pairs as people write them."""

from reprlib import repr as brief
from typing import Any

import numpy as np

from tilefall._text import COLOURS

MAX_TEXT = 100_000
"""The longest text that is read as pairs, a field or a link."""

_NUMBERS = {letter: COLOURS[letter] for letter in "RGBYP"} | {str(n): n for n in range(1, 10)}


def as_pairs(pairs: Any) -> Any:
    """Turn any text among some pairs into numbers, and leave the rest for the engine to check.

    >>> as_pairs("RG"), as_pairs("rg, BB"), as_pairs([[1, 2], "Y7"])
    ([1, 2], [[1, 2], [3, 3]], [[1, 2], [4, 7]])
    """
    if type(pairs) in (list, tuple) and len(pairs) == 2 and type(pairs[0]) is type(pairs[1]) is int:
        return pairs  # The rest would take as long as a placement.
    if isinstance(pairs, np.ndarray) and pairs.dtype.kind in "UTO":
        pairs = pairs.tolist()
    if isinstance(pairs, list | tuple):
        return [as_pairs(each) for each in pairs]
    if not isinstance(pairs, str):
        return pairs
    if len(pairs) > MAX_TEXT:
        raise ValueError(f"pairs is longer than the limit of {MAX_TEXT:,} characters; use an array")
    words = pairs.upper().replace(",", " ").split()
    if not words or any(len(word) != 2 or not _NUMBERS.keys() >= set(word) for word in words):
        raise ValueError(
            f"pairs has {brief(pairs)}, but must have two of RGBYP or 1 to 9 for a pair, like 'RG'"
        )
    numbers = [[_NUMBERS[letter] for letter in word] for word in words]
    return numbers if len(words) > 1 else numbers[0]
