"""How results show themselves: as images in a notebook, and as aligned text elsewhere."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tilefall._placements import in_words
from tilefall._results import (
    DIRECTIONS,
    Afterstates,
    Chain,
    Curve,
    Groups,
    Moved,
    Outcomes,
    Placed,
    Placements,
    Playouts,
    Settled,
    Stepped,
    Symmetries,
)

from .anything import likely_kind
from .cascade import chain_in_words
from .charts import Histogram, Plot
from .panel import Kind
from .picture import Picture, counted, draw

_Drawing = Callable[[Any], Picture]


def _shows(result: type[Any]) -> Callable[[_Drawing], _Drawing]:
    """Display a named tuple as a function draws it, or as usual if it holds no boards to draw."""
    usual: Callable[[Any], str] = vars(result)["__repr__"]

    def picture(self: Any) -> Any:
        with suppress(TypeError, ValueError, IndexError):
            return self._picture()

    def text(self: Any) -> str:
        return str(picture(self) or usual(self))

    def markup(self: Any) -> str | None:
        return drawn.svg() if (drawn := picture(self)) else None

    def html(self: Any) -> str | None:
        return drawn._repr_html_() if (drawn := picture(self)) else None

    def attach(drawing: _Drawing) -> _Drawing:
        methods = {"__repr__": text, "_repr_svg_": markup, "_repr_html_": html}
        for name, method in {"_picture": drawing, **methods}.items():
            setattr(result, name, method)
        return drawing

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


@_shows(Groups)
def _groups(result: Groups) -> Picture:
    labels, sizes = (np.reshape(part, (-1, *np.shape(part)[-2:])) for part in result)

    def caption(number: int) -> str:
        count = int(labels[number].max())
        wrapped = ", shown in rounds of 255" * (count > 255)
        return f"{counted(count, 'group')}, largest {sizes[number].max()}{wrapped}"

    return draw(np.fmod(result.label - 1, 255) + 1, "colours", caption=caption)


@_shows(Moved)
@_shows(Stepped)
def _moved(result: Moved | Stepped) -> Picture:
    rewards, moved = _figures(reward=result.reward), np.ravel(result.moved)

    def caption(number: int) -> str:
        if isinstance(result, Afterstates):
            return f"{DIRECTIONS[number % 4]}: {rewards(number) if moved[number] else 'illegal'}"
        return f"{rewards(number)}, {'moved' if moved[number] else 'not moved'}"

    return draw(result.board, _tile_kind(result.board), caption=caption)


@_shows(Playouts)
def _playouts(result: Playouts) -> Picture:
    score, moves = map(np.asarray, result)
    if not score.size:
        raise ValueError("there are no playouts to show")
    games = f"{counted(score.shape[-1], 'playout')} from {counted(score[..., 0].size, 'board')}"
    means = f"mean score {score.mean():,.1f}, mean moves {moves.mean():,.1f}"
    return Histogram((), f"{games}: {means}", _scores=score)


@_shows(Curve)
def _curve(result: Curve) -> Picture:
    games = np.column_stack(result)
    if not len(games):
        raise ValueError("no game has ended")
    parts = np.array_split(games, np.clip(len(games) // 50, 1, 40))
    points = np.array([part.mean(axis=0) for part in parts])
    ends = dict.fromkeys(f"{score:,.0f}" for score in points[[0, -1], 1])
    means = f"mean score {'from ' * (len(ends) > 1)}{' to '.join(ends)}"
    return Plot(
        (), f"{counted(len(games), 'game')}: {means}", _points=points, _units=("moves", "points")
    )


@_shows(Symmetries)
def _symmetries(result: Symmetries) -> Picture:
    images = len(result.direction)
    return draw(
        result.board,
        likely_kind([result.board]),
        caption=lambda number: f"image {number % images}",
        noun="image",
    )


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


def _draw_fields(fields: NDArray[np.uint8], **options: Any) -> Picture:
    """A result does not know its game, so with more than five colours its cells get numbers."""
    try:
        return draw(fields, "puyo", **options)
    except ValueError:
        return draw(fields, "colours", hidden_rows=1, **options)


def _chains(result: Chain | Placed | Placements) -> Callable[[int], str]:
    chains, scores = np.ravel(result.chains), np.ravel(result.score)
    return lambda number: chain_in_words(chains[number], scores[number])


@_shows(Chain)
def _chain(result: Chain) -> Picture:
    return _draw_fields(result.field, caption=_chains(result))


@_shows(Placed)
def _placed(result: Placed) -> Picture:
    chain, legal = _chains(result), np.ravel(result.legal)
    return _draw_fields(
        result.field, caption=lambda number: chain(number) if legal[number] else "illegal"
    )


@_shows(Placements)
def _placements(result: Placements) -> Picture:
    chain, legal = _chains(result), np.flatnonzero(result.legal)
    *batch, actions, _, columns = np.shape(result.field)

    def caption(number: int) -> str:
        field, action = divmod(number, actions)
        place = f"field {field}, " * bool(batch) + f"action {action}"
        return f"{in_words(action, columns)} ({place}): {chain(number)}"

    best = legal[np.argsort(-np.ravel(result.score)[legal], kind="stable")]
    picture = _draw_fields(result.field, caption=caption, only=best, noun="legal placement")
    return replace(picture, _note=f"{picture._note}, the best first")
