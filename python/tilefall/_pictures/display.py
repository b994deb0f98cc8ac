"""A picture of anything that holds a board."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import Any

from tilefall import _core

from .cells import MAX_BOARDS, likely_kind
from .panel import Kind, one_line
from .picture import Picture, draw, side_by_side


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
    captions = None
    if caption is not None and not isinstance(caption, str):
        if not isinstance(caption, Iterable):
            raise TypeError(f"caption must be a string or a list, not {type(caption).__name__}")
        captions = [one_line(text) for text in caption]
    is_list = type(thing) in (list, tuple)  # A result is a tuple too.
    things = thing if is_list else [thing]
    if things and all(hasattr(each, "_compare") for each in things):
        if captions is not None and len(captions) != len(things):
            raise ValueError(f"caption has length {len(captions)}, but must have {len(things)}")
        picture: Picture = things[0]._compare(things, captions)
    else:
        if is_list and not _is_one_array(things):
            picture = _show_each(things, kind)
        elif (own := own_picture(thing)) is not None:
            picture = own
        else:
            picture = draw(thing, likely_kind([thing]) if kind is None else kind)
        if captions is not None:
            picture = picture._with_captions(captions)
    return picture._captioned(caption) if isinstance(caption, str) else picture


def own_picture(thing: Any) -> Picture | None:
    """Ask a result, an environment or a picture to show itself. A bare array cannot."""
    if not _shows_itself(thing):
        return None
    picture: Picture | None = getattr(thing, "unwrapped", thing)._picture()
    if picture is None:
        raise ValueError(f"this {type(thing).__name__} holds no boards or games to show")
    return picture


def _shows_itself(thing: object) -> bool:
    return hasattr(getattr(thing, "unwrapped", thing), "_picture")


def _show_each(things: Sequence[Any], kind: Kind | None) -> Picture:
    shown = things[:MAX_BOARDS]
    kind = kind or likely_kind(each for each in shown if not _shows_itself(each))
    return side_by_side([show(each, kind) for each in shown], len(things), "board")


def _is_one_array(things: Sequence[object]) -> bool:
    """Tell one array from a list of pictures, or of boards of several sizes."""
    if any(_shows_itself(each) for each in things):
        return False
    shapes = {_core.array_of(each, f"board[{n}]").shape for n, each in enumerate(things)}
    return len(shapes) < 2 or any(len(shape) < 2 for shape in shapes)
