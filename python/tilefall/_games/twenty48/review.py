"""What each move of a game lost, in the judgement of a solution, a network or endgame tables."""

from __future__ import annotations

import os
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tilefall._pictures import Picture, draw
from tilefall._pictures.charts import Losses
from tilefall._pictures.picture import counted
from tilefall._results import DIRECTIONS
from tilefall._support.formats import publish
from tilefall.players import NTuple

from ..record import Record
from .endgames import Endgames
from .experts import ExpertOrFile, loaded, player_for, refuse_variants
from .solution import Solution

_WORST_SHOWN = 4


class _Review(NamedTuple):
    lost: NDArray[np.float64]
    best: NDArray[np.int64]


class Review(_Review):
    """The result of `review`. It draws what each move lost, and the boards of the worst few.

    Attributes:
        lost: How much less each move was worth than the best: points, a chance, or a table's value.
        best: The reviewer's own move on each board.
    """

    _record: Record | None = None
    """A review that was put together from its fields has none, and draws no boards."""
    _unit: str | None = None
    """What the losses are a share of, unless they are points."""

    def __repr__(self) -> str:
        return self._picture().text()

    def _repr_html_(self) -> str:
        return self._picture()._repr_html_()

    def _picture(self) -> Picture:
        mistakes = np.count_nonzero(self.lost)
        total = f"{self._amount(self.lost.sum())} {self._unit or 'points'}"
        title = f"{mistakes:,} of {counted(len(self.lost), 'move')} lost {total}"
        most = f"loss by move, up to {self._amount(self.lost.max(initial=0))}"
        if self._record is None or not mistakes:
            return Losses((), title, _losses=self.lost, _axis=most)

        actions = self._record.actions
        worst = np.argsort(-self.lost, kind="stable")[: min(mistakes, _WORST_SHOWN)]

        def caption(rank: int) -> str:
            move = worst[rank]
            made = f"move {move + 1:,}: {DIRECTIONS[actions[move]]}"
            better = DIRECTIONS[self.best[move]]
            return f"{made} lost {self._amount(self.lost[move])}; best: {better}"

        boards = draw(self._record.boards[worst], "values", caption=caption)
        return Losses(boards._panels, title, _losses=self.lost, _axis=most)

    def _amount(self, loss: float) -> str:
        number = loss if self._unit is None else 100 * loss
        digits = f"{number:.2g}" if number < 1 else f"{number:,.1f}"
        return digits if self._unit is None else f"{digits}%"


def review(
    record: Record | str | os.PathLike[str], player: ExpertOrFile, *, depth: int | None = None
) -> Review:
    """Compare each move of a game of 2048 with the best.

    With a solution, the mean of `lost.sum()` over whole games is their player's distance from
    perfect play. An illegal move changes nothing and loses nothing, unless it ended the game.

    Args:
        record: The game, or its file.
        player: A solution, a network or endgame tables, or the file of one.
        depth: How far to search over a network or endgame tables.

    Raises:
        ValueError: The game has another size or other rules than the player knows.

    >>> import tilefall
    >>> solution = tilefall.solve(2, 2)
    >>> float(review(tilefall.evaluate(solution).record(0), solution).lost.sum())
    0.0
    """
    if isinstance(record, str | os.PathLike):
        record = Record.load(record)
    if not isinstance(record, Record):
        raise TypeError(
            f"record is of type {type(record).__name__}, but must be a Record or a path"
        )
    expert = loaded(player)
    goal = expert.goal if isinstance(expert, Solution) else None
    settings: dict[str, object] = {} if depth is None else {"depth": depth}
    if isinstance(expert, NTuple):
        settings["downgrade"] = False  # That would give the values of other boards.
    judge = player_for(expert, record._game.with_default_observations(), **settings)
    refuse_variants(judge.game, expert)

    boards = np.array([step.observation for step in record._episode.steps])[:-1]
    best, values = judge.choose(boards)
    best_values = values.max(axis=1)
    made_values = values[np.arange(len(boards)), record.actions]
    illegal = np.isneginf(made_values)
    lost = np.subtract(best_values, made_values, out=np.zeros(len(boards)), where=~illegal)
    has_made_goal = goal is not None and record.boards[-1].max() >= goal
    if _forfeited(record, illegal) and not has_made_goal:
        lost[-1] = max(best_values[-1], 0.0)

    result = Review(lost, best)
    result._record = record
    if goal is not None:
        result._unit = f"of a chance to make {goal}"
    elif isinstance(expert, Endgames):
        result._unit = "of the tables' value"
    return result


def _forfeited(record: Record, illegal: NDArray[np.bool_]) -> bool:
    """Tell whether an illegal move ended the game, by itself or as the last of too many."""
    rules = record.options
    limit = 1 if rules["illegal_action"] == "end" else rules["max_illegal_actions"]
    return limit is not None and np.count_nonzero(illegal[-limit:]) == limit


publish("tilefall", Review, review)
