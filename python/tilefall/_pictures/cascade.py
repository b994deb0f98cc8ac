"""Cascades, round by round."""

from dataclasses import dataclass
from functools import partial

import numpy as np
from numpy.typing import NDArray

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
