"""The picture of each kind of result."""

from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from tilefall import _core
from tilefall import _results as results

from .cascade import chain_in_words, placement_in_words
from .cells import first_cells, likely_kind
from .charts import Histogram, Plot
from .panel import Kind
from .picture import Picture, counted, draw


def draw_result(result: NamedTuple) -> Picture | None:
    """Draw a result. An empty chart has no picture, nor has a result whose arrays were replaced."""
    if not all(isinstance(part, np.ndarray | np.generic | int | float) for part in result):
        return None
    match result:
        case _ if np.ndim(result[0]) == 0:
            return None
        case results.Playouts():
            return _playouts(result) if result.score.size else None
        case results.Curve():
            return _curve(result) if result.scores.size else None
        case _ if np.ndim(result[0]) == 1:
            return None
        case results.Settled():
            return _settled(result)
        case results.Groups():
            return _groups(result)
        case results.Moved() | results.Stepped():
            return _moved(result)
        case results.Symmetries():
            return _symmetries(result)
        case results.Outcomes():
            return _outcomes(result)
        case results.Chain() | results.Placed() | results.Placements():
            return _puyo(result)
    raise NotImplementedError(f"{type(result).__name__} has no picture")


def _entry(figures: ArrayLike, number: int) -> int:
    """Take a board's figure, by the board's number in the flattened batch."""
    return int(np.asarray(figures).flat[number])


def _tile_kind(result: results.Moved | results.Stepped | results.Outcomes) -> Kind:
    """The engine writes exponents as uint8 and values as int64."""
    return "exponents" if result.board.dtype == np.uint8 else "values"


def _settled(result: results.Settled) -> Picture:
    def caption(number: int) -> str:
        return f"chains {_entry(result.chains, number)}, cleared {_entry(result.cleared, number)}"

    return draw(result.board, "colours", caption=caption)


def _groups(result: results.Groups) -> Picture:
    labels = result.label.reshape(-1, *result.label.shape[-2:])
    sizes = result.size.reshape(labels.shape)

    def caption(number: int) -> str:
        return f"{counted(int(labels[number].max()), 'group')}, largest {sizes[number].max()}"

    kind: Kind = "numbers" if first_cells(result.label).max(initial=0) > 255 else "colours"
    return draw(result.label, kind, caption=caption)


def _moved(result: results.Moved | results.Stepped) -> Picture:
    has_directions = isinstance(result, results.Afterstates) and np.shape(result.moved)[-1:] == (4,)

    def caption(number: int) -> str:
        reward = f"reward {_entry(result.reward, number)}"
        moved = _entry(result.moved, number)
        if has_directions:
            return f"{results.DIRECTIONS[number % 4]}: {reward if moved else 'illegal'}"
        return f"{reward}, {'moved' if moved else 'not moved'}"

    return draw(result.board, _tile_kind(result), caption=caption)


def _symmetries(result: results.Symmetries) -> Picture | None:
    """`symmetries` takes any real numbers, and some of those are no tiles."""
    if (first_cells(result.board) < 0).any():
        return None
    return draw(
        result.board,
        likely_kind([result.board]),
        caption=lambda number: f"image {number % len(result.direction)}",
        noun="image",
    )


def _outcomes(result: results.Outcomes) -> Picture:
    chances = np.ravel(result.probability)
    return draw(
        result.board,
        _tile_kind(result),
        caption=lambda number: f"probability {chances[number]:.3g}",
        only=np.flatnonzero(chances),
        noun="possible spawn",
    )


def _playouts(result: results.Playouts) -> Picture:
    score, moves = result
    games = f"{counted(score.shape[-1], 'playout')} from {counted(score[..., 0].size, 'board')}"
    means = f"mean score {score.mean():,.1f}, mean moves {moves.mean():,.1f}"
    return Histogram((), f"{games}: {means}", _scores=score.copy())


def _curve(result: results.Curve) -> Picture:
    games = np.column_stack(result)
    parts = np.array_split(games, np.clip(len(games) // 50, 1, 40))
    points = np.array([part.mean(axis=0) for part in parts])
    first, last = (f"{score:,.0f}" for score in points[[0, -1], 1])
    means = first if first == last else f"from {first} to {last}"
    note = f"{counted(len(games), 'game')}: mean score {means}"
    return Plot((), note, _points=points, _units=("moves", "points"))


def _puyo(result: results.Chain | results.Placed | results.Placements) -> Picture:
    garbage = _core.puyo_garbage(result._colours)
    # A result that was put together from its fields may not know its game. Its cells get numbers.
    if result.field.max(initial=0) <= garbage:
        draw_fields = partial(draw, result.field, "puyo", garbage=garbage)
    else:
        draw_fields = partial(draw, result.field, "colours", hidden_rows=1)

    def outcome(number: int) -> str:
        if not isinstance(result, results.Chain) and not _entry(result.legal, number):
            return "illegal"
        return chain_in_words(_entry(result.chains, number), _entry(result.score, number))

    if not isinstance(result, results.Placements) or result.field.ndim == 2:
        return draw_fields(caption=outcome)

    *batch, actions, _, columns = result.field.shape

    def caption(number: int) -> str:
        field, action = divmod(number, actions)
        which = f"field {field}, action {action}" if batch else f"action {action}"
        return f"{placement_in_words(action, columns)} ({which}): {outcome(number)}"

    legal = np.flatnonzero(result.legal)
    best_first = legal[np.argsort(-result.score.flat[legal], kind="stable")]
    picture = draw_fields(caption=caption, only=best_first, noun="legal placement")
    return replace(picture, _note=f"{picture._note}, the best first")
