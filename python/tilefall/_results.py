"""What the kernels return.

A field with one entry per board is an array of the batch's shape, or a Python scalar for a single
board. Which of the two depends on the input's rank, so such fields are typed `Any`.

Each result shows itself, as SVG in a notebook and as aligned text elsewhere.
"""

from collections.abc import Callable
from contextlib import suppress
from typing import Any, NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

from tilefall._pictures.panel import Kind
from tilefall._pictures.picture import Picture, draw

_Result = TypeVar("_Result")


def _pictured(result: type[_Result]) -> type[_Result]:
    """Display a named tuple as its `_picture`, or as usual if it holds no boards to draw."""
    usual: Callable[[Any], str] = result.__repr__

    def picture(self: Any) -> Any:
        with suppress(TypeError, ValueError, IndexError):
            return self._picture()

    def text(self: Any) -> str:
        return str(picture(self) or usual(self))

    def svg(self: Any) -> str | None:
        return drawn.svg() if (drawn := picture(self)) else None

    for name, method in {"__repr__": text, "_repr_svg_": svg}.items():
        setattr(result, name, method)
    return result


def _figures(**columns: Any) -> Callable[[int], str]:
    """Caption each board of a batch with its entry in each column."""
    return lambda number: ", ".join(
        f"{name} {np.asarray(column).flat[number]}" for name, column in columns.items()
    )


def _tile_kind(board: NDArray[Any]) -> Kind:
    """The engine writes exponents as uint8 and values as int64."""
    return "exponents" if np.asarray(board).dtype == np.uint8 else "values"


@_pictured
class Settled(NamedTuple):
    """The result of `settle`."""

    board: NDArray[np.uint8]
    """The final boards."""
    chains: Any
    """The number of rounds that cleared something (int64)."""
    cleared: Any
    """The number of coloured tiles removed (int64)."""

    def _picture(self) -> Picture:
        return draw(
            self.board, "colours", caption=_figures(chains=self.chains, cleared=self.cleared)
        )


@_pictured
class Moved(NamedTuple):
    """The result of `move` and `afterstates`."""

    board: NDArray[Any]
    """The boards after the move: int64 tile values, or uint8 exponents."""
    reward: Any
    """The sum of the values of the tiles made (int64)."""
    moved: Any
    """Whether the board changed (bool)."""

    def _picture(self) -> Picture:
        rewards, moved = _figures(reward=self.reward), np.ravel(self.moved)

        def caption(number: int) -> str:
            return f"{rewards(number)}, {'moved' if moved[number] else 'not moved'}"

        return draw(self.board, _tile_kind(self.board), caption=caption)


@_pictured
class Outcomes(NamedTuple):
    """The result of `spawn_outcomes`."""

    board: NDArray[Any]
    """The board after each spawn."""
    probability: NDArray[np.float64]
    """The probability of each spawn."""

    def _picture(self) -> Picture:
        chances = np.ravel(self.probability)
        return draw(
            self.board,
            _tile_kind(self.board),
            caption=lambda number: f"probability {chances[number]:.3g}",
            only=np.flatnonzero(chances),
            noun="possible spawn",
        )


@_pictured
class Chain(NamedTuple):
    """The result of `puyo.resolve`."""

    field: NDArray[np.uint8]
    """The fields once the chain has ended."""
    chains: Any
    """The number of links (int64)."""
    score: Any
    """The sum of the links' scores (int64)."""

    def _picture(self) -> Picture:
        return draw(self.field, "puyo", caption=_figures(chains=self.chains, score=self.score))


@_pictured
class Placements(NamedTuple):
    """The result of `puyo.afterstates`, with an axis of 22 placements after the batch axes."""

    field: NDArray[np.uint8]
    """The field after each placement and its chain."""
    chains: NDArray[np.int64]
    """The number of links."""
    score: NDArray[np.int64]
    """The sum of the links' scores."""
    legal: NDArray[np.bool_]
    """Whether the pair can get there."""

    def _picture(self) -> Picture:
        figures, actions = _figures(chains=self.chains, score=self.score), np.shape(self.legal)[-1]
        return draw(
            self.field,
            "puyo",
            caption=lambda number: f"action {number % actions}: {figures(number)}",
            only=np.flatnonzero(self.legal),
            noun="legal placement",
        )
