"""A picture of anything that holds a board."""

from collections.abc import Iterable
from math import prod
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from .panel import VALUES, Kind, corner
from .picture import MAX_BOARDS, Picture, as_boards, batch_index, draw


def show(thing: Any, kind: Kind | None = None, *, caption: str | None = None) -> Picture:
    """Take a picture of a board, a batch, a result or an environment, which may be wrapped.

    A notebook displays the picture as SVG, and `print` writes it as text. A batch shows its first
    few boards, and a huge board its bottom left corner.

    Args:
        thing: What to show. The picture keeps its own copy.
        kind: What a bare array holds: "colours", "puyo", or for 2048 "values" or "exponents".
            By default, each tile is labelled with the number in its cell.
        caption: Text to go with the picture, in place of its own.

    >>> show([[0, 1], [1, 11]])
     .  1
     1 11
    >>> show([[0, 1], [1, 11]], "exponents", caption="A win")
       .    2
       2 2048
    A win
    """
    picture = own_picture(thing) or draw(thing, likely_kind([thing]) if kind is None else kind)
    return picture if caption is None else picture._captioned(caption)


def own_picture(thing: Any) -> Picture | None:
    """Ask a result, an environment or a picture to show itself."""
    source = getattr(thing, "unwrapped", thing)
    return source._picture() if hasattr(source, "_picture") else None


def likely_kind(arrays: Iterable[ArrayLike]) -> Kind:
    """Choose between the two kinds that label a cell with its own number, so neither misleads."""
    numbers: set[float] = set()
    for boards in map(as_boards, arrays):
        for number in range(min(MAX_BOARDS, prod(boards.shape[:-2]))):
            numbers.update(np.unique(corner(boards[batch_index(boards, number)])).tolist())
    largest = max(numbers, default=0)
    return "values" if largest > 255 or (largest >= 8 and numbers <= set(VALUES)) else "colours"
