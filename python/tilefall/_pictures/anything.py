"""A picture of anything that holds a board."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace
from math import prod
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from .panel import VALUES, Kind, corner, one_line
from .picture import MAX_BOARDS, Picture, as_boards, batch_index, draw, side_by_side


def show(
    thing: Any, kind: Kind | None = None, *, caption: str | Sequence[str] | None = None
) -> Picture:
    """Take a picture of a board, a batch, a result or an environment, or of a list of them.

    A notebook displays the picture, `print` writes it as text, and `save` to a file. A batch shows
    its first few boards, and a huge board its bottom left corner. Evaluations are compared.

    Args:
        thing: What to show. The picture keeps its own copy.
        kind: What a bare array holds: "colours", "puyo", "numbers", or for 2048 "values" or
            "exponents". By default, each tile is labelled with the number in its cell.
        caption: Text to go with the picture, in place of its own, or a list with one for each
            board or evaluation.

    >>> show([[0, 1], [1, 11]])
     .  1
     1 11
    >>> show([[0, 1], [1, 11]], "exponents", caption="A win")
       .    2
       2 2048
    A win
    """
    captions = None if caption is None or isinstance(caption, str) else _each(caption)
    listed = thing if type(thing) in (list, tuple) else [thing]
    if listed and all(hasattr(each, "_compare") for each in listed):
        picture: Picture = listed[0]._compare(listed, _one_each(captions, len(listed)))
    elif listed is thing and _is_mixed(listed):
        first = listed[:MAX_BOARDS]
        kind = kind or likely_kind(each for each in first if not _shows_itself(each))
        picture = side_by_side([show(each, kind) for each in first], len(listed), "board")
        picture = _relabelled(picture, captions)
    else:
        picture = own_picture(thing) or draw(thing, likely_kind([thing]) if kind is None else kind)
        picture = _relabelled(picture, captions)
    return picture._captioned(caption) if isinstance(caption, str) else picture


def _each(captions: Any) -> list[str]:
    if not isinstance(captions, Iterable):
        raise TypeError(f"caption must be a string or a list, not {type(captions).__name__}")
    return list(map(one_line, captions))


def _one_each(captions: list[str] | None, count: int) -> list[str] | None:
    if captions is not None and len(captions) != count:
        raise ValueError(f"caption has length {len(captions)}, but must have {count}")
    return captions


def _relabelled(picture: Picture, captions: list[str] | None) -> Picture:
    if captions is None:
        return picture
    # The note says how many boards there are, if not all are shown.
    total = re.match(r"\d+ of ([\d,]+) ", picture._note)
    if len(captions) != len(picture._panels):
        _one_each(captions, int(total[1].replace(",", "")) if total else len(picture._panels))
    panels = (
        panel._replace(caption=text) for panel, text in zip(picture._panels, captions, strict=False)
    )
    return replace(picture, _panels=tuple(panels))


def _is_mixed(things: Sequence[Any]) -> bool:
    """Tell a list of pictures, or of boards of several sizes, from one array."""
    if any(map(_shows_itself, things)):
        return True
    try:
        return len({as_boards(each).shape for each in things}) > 1
    except (TypeError, ValueError):
        return False


def _shows_itself(thing: Any) -> bool:
    return hasattr(getattr(thing, "unwrapped", thing), "_picture")


def own_picture(thing: Any) -> Picture | None:
    """Ask a result, an environment or a picture to show itself."""
    return getattr(thing, "unwrapped", thing)._picture() if _shows_itself(thing) else None


def likely_kind(arrays: Iterable[ArrayLike]) -> Kind:
    """Choose among the kinds that label a cell with its own number, so that none misleads."""
    numbers: set[float] = set()
    for boards in map(as_boards, arrays):
        for number in range(min(MAX_BOARDS, prod(boards.shape[:-2]))):
            numbers.update(np.unique(corner(boards[batch_index(boards, number)])).tolist())
    largest = max(numbers, default=0)
    if largest >= 8 and numbers <= set(VALUES):
        return "values"
    return "numbers" if largest > 255 else "colours"
