"""Cascades, round by round."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

from tilefall import _core
from tilefall._results import garbage_for
from tilefall._support.formats import Format, Versioned

from .cells import MAX_BOARDS
from .film import Film
from .panel import Panel
from .picture import Picture, counted, draw, side_by_side


@dataclass(frozen=True, eq=False, repr=False)
class Trace(Film, Versioned):
    """The rounds of a cascade. A notebook plays them, and `save` writes HTML or a GIF."""

    start: NDArray[np.uint8]
    """The board once floating tiles have fallen."""
    vanished: NDArray[np.bool_]
    """Shape `(rounds, rows, columns)`: the cells that vanish in each round."""
    boards: NDArray[np.uint8]
    """Shape `(rounds, rows, columns)`: the board after each round's fall."""
    scores: NDArray[np.int64] | None
    """The score of each link, for Puyo."""
    _given: Panel
    _hidden_rows: int

    _fps = 2
    _format = Format("trace")

    @property
    def board(self) -> NDArray[np.uint8]:
        """The final board."""
        return self.boards[-1] if len(self) else self.start

    @property
    def garbage(self) -> int | None:
        """The garbage that the chain sends, for Puyo."""
        return None if self.scores is None else int(garbage_for(self.scores.sum()))

    def __len__(self) -> int:
        return len(self.boards)

    def __getitem__(self, index: int | slice) -> Picture:
        """Take a picture of a round, with what vanishes lit up, or of a slice of the rounds."""
        try:
            rounds = range(len(self))[index]
        except IndexError:
            raise IndexError(f"index is {index}, but the trace has {len(self)} rounds") from None
        if isinstance(rounds, int):
            return self._flash(rounds)
        return side_by_side([self._flash(n) for n in rounds[:MAX_BOARDS]], len(rounds), "round")

    def _frames(self) -> list[Panel]:
        """The board as given, its first fall if any, then for each round a flash and a fall."""
        frames = [self._given]
        fallen = self._draw(self.start, "Floating tiles fall")._frame()
        if not np.array_equal(fallen.cells, self._given.cells):
            frames.append(fallen)
        total = 0
        for number, board in enumerate(self.boards):
            total += self._gain(number)
            if self.scores is None:
                caption = f"{counted(number + 1, 'round')}, {total:,} cleared"
            else:
                caption = chain_in_words(number + 1, total)
            frames += [self._flash(number)._frame(), self._draw(board, caption)._frame()]
        return frames

    def _before(self, number: int) -> NDArray[np.uint8]:
        return self.boards[number - 1] if number else self.start

    def _gain(self, number: int) -> int:
        """The points of a link, or else the coloured tiles that a round clears."""
        if self.scores is not None:
            return int(self.scores[number])
        gone = self._before(number)[self.vanished[number]]
        return int(np.count_nonzero(gone != (self._given.style.garbage or 0)))

    def _flash(self, number: int) -> Picture:
        name, unit = ("Round", "tile") if self.scores is None else ("Link", "point")
        caption = f"{name} {number + 1}: {counted(self._gain(number), unit)}"
        return self._draw(self._before(number), caption, self.vanished[number])

    def _draw(self, board: ArrayLike, caption: str, vanishing: ArrayLike | None = None) -> Picture:
        kind, garbage, _ = self._given.style
        return draw(
            board,
            kind,
            caption=caption,
            pairs=self._given.pairs,
            garbage=garbage,
            hidden_rows=self._hidden_rows,
            vanishing=vanishing,
        )


def trace(
    board: ArrayLike, k: int = 4, *, garbage: int | None = None, hidden_rows: int = 0
) -> Trace:
    """Settle one board as `settle` does, and keep every round.

    >>> rounds = trace([[2, 0, 3], [1, 1, 1], [2, 2, 3]], k=3)
    >>> len(rounds), rounds.vanished[0].sum(axis=1).tolist(), rounds.boards[0].tolist()
    (2, [0, 3, 0], [[0, 0, 0], [2, 0, 3], [2, 2, 3]])
    """
    rounds = _core.trace(board, k, garbage, hidden_rows)
    given = draw(board, "colours", caption="Start", garbage=garbage, hidden_rows=hidden_rows)
    return Trace(**rounds, _given=given._frame(), _hidden_rows=hidden_rows)


def chain_in_words(links: int, score: int) -> str:
    """Sum up a Puyo chain.

    >>> chain_in_words(2, 360), chain_in_words(1, 40), chain_in_words(0, 0)
    ('2-chain, 360 points, sends 5 garbage', '1-chain, 40 points', 'no chain')
    """
    if not links:
        return "no chain"
    words = f"{links}-chain, {score:,} points"
    garbage = garbage_for(score)
    return f"{words}, sends {garbage:,} garbage" if garbage else words


def placement_in_words(action: int, columns: int) -> str:
    """Describe a placement as players do, with columns counted from 1.

    >>> placement_in_words(14, 6)
    'column 3, child right'
    """
    column, turns = _core.puyo_placements(columns)[action]
    side = ("above", "right", "below", "left")[turns]
    return f"column {column + 1}, child {side}"
