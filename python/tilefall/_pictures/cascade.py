"""Cascades, round by round."""

from dataclasses import dataclass
from functools import partial

import numpy as np
from numpy.typing import ArrayLike, NDArray

from tilefall import _core

from .film import Film
from .panel import Panel
from .picture import counted, draw


@dataclass(frozen=True, eq=False, repr=False)
class Trace(Film):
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

    @property
    def board(self) -> NDArray[np.uint8]:
        """The final board."""
        return self.boards[-1] if len(self) else self.start

    def __len__(self) -> int:
        return len(self.boards)

    def _frames(self) -> list[Panel]:
        """The board as given, its first fall if any, then for each round a flash and a fall."""
        kind, garbage, _ = self._given.style
        picture = partial(
            draw, kind=kind, garbage=garbage, hidden_rows=self._hidden_rows, pairs=self._given.pairs
        )
        fallen = picture(self.start, caption="Floating tiles fall")._frame()
        frames = [self._given] + [fallen] * (not np.array_equal(fallen.cells, self._given.cells))

        before, total = self.start, 0
        for number, (vanished, after) in enumerate(zip(self.vanished, self.boards, strict=True)):
            if self.scores is None:
                gain = int(np.count_nonzero(before[vanished] != (garbage or 0)))
                flash = f"Round {number + 1}: {counted(gain, 'tile')}"
                fall = f"{counted(number + 1, 'round')}, {total + gain:,} cleared"
            else:
                gain = int(self.scores[number])
                flash = f"Link {number + 1}: {gain:,} points"
                fall = f"{number + 1}-chain, {total + gain:,} points"
            frames.append(picture(before, caption=flash, vanishing=vanished)._frame())
            frames.append(picture(after, caption=fall)._frame())
            before, total = after, total + gain
        return frames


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
    return Trace(*rounds, None, given._frame(), hidden_rows)


def trace_puyo(
    field: ArrayLike,
    pairs: ArrayLike | None = None,
    action: int | None = None,
    *,
    colours: int = 5,
    k: int = 4,
) -> Trace:
    """Resolve one Puyo field, and keep every link with its score.

    Args:
        field: The field, with its hidden row on top.
        pairs: A pair to land first, axis colour first. If there are more, in an array of shape
            `(n, 2)`, the rest are drawn as the preview.
        action: Where the pair lands. An illegal placement raises `ValueError`.
        colours: The number of colours, if more than five. Garbage is the next number.
        k: Groups of this many puyos or more vanish.

    >>> field = np.zeros((13, 6), int)
    >>> field[-1, :2] = 1
    >>> trace_puyo(field, [1, 1], 0).scores.tolist()
    [40]
    """
    if (pairs is None) != (action is None):
        raise TypeError("pairs and action must be given together")
    preview = None
    if pairs is not None and action is not None:
        dealt = np.atleast_2d(pairs)
        if dealt.shape[1:] != (2,) or not len(dealt):
            raise ValueError(f"pairs has shape {np.shape(pairs)}, but must have (2,) or (n, 2)")
        field, preview = _core.puyo_place(field, dealt[0], action), dealt[1:]
    links = _core.puyo_trace(field, colours, k)
    caption = "Start" if action is None else f"Action {action}"
    given = draw(field, "puyo", caption=caption, pairs=preview, garbage=max(colours, 5) + 1)
    return Trace(*links, given._frame(), 1)
