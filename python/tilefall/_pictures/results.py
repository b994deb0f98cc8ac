"""How results show themselves: as SVG in a notebook, and as aligned text elsewhere."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from tilefall._results import Chain, Moved, Outcomes, Placements, Settled

from .panel import Kind
from .picture import Picture, draw

_Result = TypeVar("_Result")


def _shows(result: type[_Result]) -> Callable[[Callable[[_Result], Picture]], None]:
    """Display a named tuple as a function draws it, or as usual if it holds no boards to draw."""
    usual: Callable[[Any], str] = result.__repr__

    def picture(self: Any) -> Any:
        with suppress(TypeError, ValueError, IndexError):
            return self._picture()

    def text(self: Any) -> str:
        return str(picture(self) or usual(self))

    def svg(self: Any) -> str | None:
        return drawn.svg() if (drawn := picture(self)) else None

    def attach(drawing: Callable[[_Result], Picture]) -> None:
        for name, method in {"_picture": drawing, "__repr__": text, "_repr_svg_": svg}.items():
            setattr(result, name, method)

    return attach


def _figures(**columns: Any) -> Callable[[int], str]:
    """Caption each board of a batch with its entry in each column."""
    return lambda number: ", ".join(
        f"{name} {np.asarray(column).flat[number]}" for name, column in columns.items()
    )


def _tile_kind(board: NDArray[Any]) -> Kind:
    """The engine writes exponents as uint8 and values as int64."""
    return "exponents" if np.asarray(board).dtype == np.uint8 else "values"


@_shows(Settled)
def _settled(result: Settled) -> Picture:
    board, chains, cleared = result
    return draw(board, "colours", caption=_figures(chains=chains, cleared=cleared))


@_shows(Moved)
def _moved(result: Moved) -> Picture:
    rewards, moved = _figures(reward=result.reward), np.ravel(result.moved)

    def caption(number: int) -> str:
        return f"{rewards(number)}, {'moved' if moved[number] else 'not moved'}"

    return draw(result.board, _tile_kind(result.board), caption=caption)


@_shows(Outcomes)
def _outcomes(result: Outcomes) -> Picture:
    chances = np.ravel(result.probability)
    return draw(
        result.board,
        _tile_kind(result.board),
        caption=lambda number: f"probability {chances[number]:.3g}",
        only=np.flatnonzero(chances),
        noun="possible spawn",
    )


@_shows(Chain)
def _chain(result: Chain) -> Picture:
    return draw(result.field, "puyo", caption=_figures(chains=result.chains, score=result.score))


@_shows(Placements)
def _placements(result: Placements) -> Picture:
    field, chains, score, legal = result
    figures, actions = _figures(chains=chains, score=score), np.shape(legal)[-1]
    return draw(
        field,
        "puyo",
        caption=lambda number: f"action {number % actions}: {figures(number)}",
        only=np.flatnonzero(legal),
        noun="legal placement",
    )
