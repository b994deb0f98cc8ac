"""Perfect play on small boards."""

from __future__ import annotations

import os
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

from tilefall import _core
from tilefall._support.archive import Archive, reading
from tilefall._support.errors import ArgumentError
from tilefall._support.files import writing
from tilefall._support.formats import Format, Versioned, publish
from tilefall._support.progress import progress_bar
from tilefall.players import Choice

_ARRAYS = ["format", "shape", "goal", "four_probability", "expected", "states", "keys", "values"]
_MAX_AFTERSTATES = 32_000_000
"""3x3 has the most."""


@dataclass(frozen=True, eq=False, repr=False)
class Solution(Versioned):
    """The result of `solve`: what every position that a game can reach is worth."""

    _format = Format("solution")

    rows: int
    columns: int
    goal: int | None
    four_probability: float
    expected: float
    """From a new game, the best mean score, or the best chance to make `goal`."""
    states: int
    """The positions that a game can reach, up to symmetry, lost ones included."""
    _keys: NDArray[np.uint64]
    _values: NDArray[np.float32]

    def choose(
        self, boards: ArrayLike, *, exponents: bool = False, threads: int | None = None
    ) -> Choice:
        """Find the best move on each board, and what each move is worth under perfect play.

        That is the further score, the move's own reward included, or else the chance of `goal`.

        Raises:
            ValueError: A board has another size, or no game reaches it.

        >>> action, values = solve(2, 2, goal=16).choose([[8, 4], [2, 2]])
        >>> action, values.round(3).tolist()
        (1, [-inf, 1.0, -inf, 0.1])
        """
        problem = self.rows, self.columns, self.goal, self.four_probability
        try:
            chosen = _core.solution_choose(
                problem, self._keys, self._values, boards, exponents, threads
            )
        except ArgumentError as error:
            if error.name != "board":
                raise
            place = np.unravel_index(error.index[0], np.shape(boards)[:-2])
            problem_there = "is a board that no game reaches"
            raise ArgumentError("boards", problem_there, [*map(int, place)]) from None
        return Choice(*chosen)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the solution, whole or not at all."""
        with writing(path) as file:
            np.savez(
                file,
                format=self._format.version,
                shape=[self.rows, self.columns],
                goal=self.goal or 0,
                four_probability=self.four_probability,
                expected=self.expected,
                states=self.states,
                keys=self._keys,
                values=self._values,
            )

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> Solution:
        """Read what `save` wrote. No code in the file is run.

        Raises:
            ValueError: The file is damaged, newer, or no solution.
        """
        with reading(path) as file:
            archive = Archive(file, cls._format)
            archive.expect(_ARRAYS)
            rows, columns = archive.board_shape()
            solution = cls(
                rows=rows,
                columns=columns,
                goal=archive.read("goal", np.int64).item() or None,
                four_probability=archive.read("four_probability", np.float64).item(),
                expected=archive.read("expected", np.float64).item(),
                states=archive.read("states", np.int64).item(),
                _keys=archive.read("keys", np.uint64, _MAX_AFTERSTATES),
                _values=archive.read("values", np.float32, _MAX_AFTERSTATES),
            )
            if len(solution._keys) != len(solution._values):
                raise ValueError("the solution is damaged: it lacks a value for some key")
            # The engine checks the settings whenever it chooses, even for no board.
            solution.choose(np.zeros((0, rows, columns), np.uint8))
        return solution

    def __repr__(self) -> str:
        if self.goal is None:
            best = f"scores {self.expected:,.4f} on average"
        else:
            best = f"makes {self.goal} in {self.expected:.4%} of games"
        return f"{self.rows}x{self.columns} has {self.states:,} states, and perfect play {best}"


def solve(
    rows: int,
    columns: int,
    *,
    goal: int | None = None,
    four_probability: float = 0.1,
    threads: int | None = None,
    progress: bool = True,
) -> Solution:
    """Find perfect play of classic 2048 on a board of up to nine cells. Ctrl-C stops it.

    Args:
        rows: The height of the board.
        columns: Its width.
        goal: Play for the best chance to make this tile. By default, for the best mean score.
        four_probability: The chance that a new tile is a 4.
        threads: The most threads to use. By default the amount of work decides.
        progress: Whether to draw a progress bar, in a notebook or a terminal.

    >>> solve(2, 2)
    2x2 has 110 states, and perfect play scores 66.9641 on average
    """
    problem = rows, columns, goal, four_probability
    with progress_bar("Solving", 100, shown=progress) as bar:
        found = _core.solve(problem, threads, lambda percent: bar.update(percent - bar.n))
    tile = None if goal is None else int(goal)
    return Solution(int(rows), int(columns), tile, float(four_probability), *found)


publish("tilefall", Solution, solve)
