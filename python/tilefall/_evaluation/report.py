"""The results of an evaluation, their statistics and their table."""

import math
from collections.abc import Sequence
from dataclasses import fields
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tilefall import _core
from tilefall._games.catalogue import GAMES
from tilefall._games.game import Keywords
from tilefall._games.record import Record
from tilefall._pictures import Replay
from tilefall._pictures.charts import Bar, Comparison
from tilefall._pictures.panel import one_line
from tilefall._support.errors import printable

from .games import Games, locate

_BAR = 30


class Evaluation(NamedTuple):
    """The result of `evaluate`. Each array has an entry for each game. It prints as a table."""

    policy: str
    """The name of the player or function."""
    game: str
    """The name of the game."""
    scores: NDArray[np.int64]
    """The final scores."""
    largest: NDArray[np.int64]
    """The game's headline figure: the largest tile in 2048, and the longest chain in Puyo."""
    steps: NDArray[np.int64]
    """The number of decisions made."""
    illegal: NDArray[np.int64]
    """How many of those were illegal."""
    truncated: NDArray[np.bool_]
    """Whether a limit stopped the game before it was won or lost."""
    seconds: float
    """The time spent in the policy: the only field that differs between runs."""
    settings: Keywords = {}  # noqa: RUF012
    """All that decided the result, as `evaluate` takes it. Empty if that was not recorded."""
    actions: NDArray[np.uint8] | None = None
    """Those of one game after another, for `record`. None if they were not recorded."""

    @classmethod
    def _of(cls, run: Games) -> "Evaluation":
        figures = run.scores, run.largest, run.steps, run.illegal, run.truncated
        actions = run.actions().ravel()
        policy = run.seats[0].name
        return cls(policy, run.game.name, *figures, run.seconds[0], run.settings(), actions)

    @property
    def mean(self) -> float:
        """The mean score."""
        return float(self.scores.mean())

    @property
    def interval(self) -> tuple[float, float]:
        """The 95% confidence interval of the mean, by Student's t. NaN for a single game."""
        games = len(self.scores)
        if games < 2:
            return math.nan, math.nan
        margin = _student_t(games - 1) * float(self.scores.std(ddof=1)) / math.sqrt(games)
        return self.mean - margin, self.mean + margin

    @property
    def rates(self) -> dict[int, float]:
        """The share of the games that ended with each value of `largest`, in rising order."""
        values, counts = np.unique(self.largest, return_counts=True)
        return dict(zip(values.tolist(), (counts / counts.sum()).tolist(), strict=True))

    @property
    def decisions_per_second(self) -> float:
        """The speed of the policy, over all its threads."""
        return int(self.steps.sum()) / self.seconds

    def record(self, game: int = 0) -> Record:
        """Give one of the games, by its index in the arrays."""
        if self.actions is None:
            raise ValueError(
                "this evaluation is from a release that kept no games: run `evaluate` again"
            )
        number, steps = locate(game, self.steps)
        game_type = GAMES[self.game]
        names = {field.name for field in fields(game_type)}
        options = {name: value for name, value in self.settings.items() if name in names}
        seed = _core.slot_seed(self.settings["seed"], number)
        return Record(game_type.configure(options), seed, self.actions[steps])

    def replay(self, game: int = 0) -> Replay:
        """Draw every step of one of the games."""
        return self.record(game).replay()

    def __repr__(self) -> str:
        games = len(self.scores)
        low, high = self.interval
        spread = f"  (95% interval {low:,.0f} to {high:,.0f})" if games > 1 else ""
        figures = {
            "Policy": f"{self.policy}, playing {self.game}",
            "Settings": brief(self.settings, self.game),
            "Games": f"{games:,}",
            "Mean score": f"{self.mean:,.0f}{spread}",
            "Decisions": f"{self.steps.sum():,}  ({self.decisions_per_second:,.0f} a second)",
        }
        if self.truncated.any():
            figures["Games"] += f"  ({self.truncated.sum():,} stopped at a limit)"
        if self.illegal.any():
            figures["Illegal actions"] = f"{self.illegal.sum():,}"

        lines = labelled(figures)
        heading = self._headline
        lines += ["", f"{heading:13}{'Games':>9}{'At least':>10}"]
        for value, rate in self.rates.items():
            reached = (self.largest >= value).mean()
            bar = "#" * round(rate * _BAR)
            lines.append(f"{value:{len(heading)}}".ljust(13) + f"{rate:9.1%}{reached:10.1%}  {bar}")
        return "\n".join(map(str.rstrip, lines))

    @staticmethod
    def _compare(results: Sequence["Evaluation"], names: Sequence[str] | None) -> Comparison:
        """Set evaluations side by side, for `show`."""
        if len(games := {each.game for each in results}) > 1:
            raise ValueError(
                f"evaluations must be of one game, not of {' and '.join(sorted(games))}"
            )
        if names is None:
            names = [one_line(each.policy) for each in results]
            names = [
                f"{name} ({n})" if names.count(name) > 1 else name
                for n, name in enumerate(names, 1)
            ]
        # What each policy reaches in half of its games, and the best that any reached.
        medians = {int(np.sort(each.largest)[len(each.largest) // 2]) for each in results}
        marks = sorted({*medians, max(int(each.largest.max()) for each in results)})[-4:]
        reached = [f"{results[0]._headline} {marks[0]}+", *(f"{mark}+" for mark in marks[1:])]
        table = [["Policy", "Games", "Mean score", "95% interval", "Decisions/s", *reached]]
        for name, each in zip(names, results, strict=True):
            interval = "{:,.0f} to {:,.0f}".format(*each.interval) if len(each.scores) > 1 else ""
            figures = f"{len(each.scores):,}", f"{each.mean:,.0f}", interval
            shares = (f"{(each.largest >= mark).mean():.0%}" for mark in marks)
            table.append([name, *figures, f"{each.decisions_per_second:,.0f}", *shares])
        settings = [printable(brief(each.settings, each.game)) for each in results]
        if any(settings):
            for cells, cell in zip(table, ["Settings", *settings], strict=True):
                cells.append(cell)
        bars = [
            Bar(name, each.mean, *each.interval) for name, each in zip(names, results, strict=True)
        ]
        return Comparison((), "mean scores, with their 95% intervals", _table=table, _bars=bars)

    @property
    def _headline(self) -> str:
        return GAMES[self.game].headline if self.game in GAMES else "Largest"


def brief(settings: Keywords, game: str) -> str:
    """List a result's settings, without the options of the game that go without saying.

    >>> brief({"seed": 1, "depth": None, "rows": 4, "rules": "console", "win_tile": 1024}, "2048")
    'seed=1, depth=auto, rules=console'
    """
    shown: Keywords = {}
    variant: Keywords = {}
    for name, value in settings.items():
        # One option can set the defaults of those that follow it.
        usual = GAMES[game].configure(variant).options() if game in GAMES else {}
        if name in ("games", "opponent", "opponent_settings"):  # These are printed elsewhere.
            continue
        if name not in usual:
            shown[name] = "auto" if value is None else value
        elif value != usual[name]:
            shown[name] = value
            variant[name] = value
    return ", ".join(f"{name}={value}" for name, value in shown.items())


def labelled(figures: dict[str, str]) -> list[str]:
    """Give each figure that has any text a line, which is safe for a terminal."""
    return [f"{label:17}{printable(text)}" for label, text in figures.items() if text]


def _student_t(freedom: int) -> float:
    """Find the bound that holds the middle 95% of Student's distribution.

    With t = sqrt(freedom) * tan(angle), the angle's density is cos(angle) ** (freedom - 1): a
    smooth curve on a short range, which is easy to sum.

    >>> [round(_student_t(freedom), 3) for freedom in (1, 2, 9, 49, 1_000_000)]
    [12.706, 4.303, 2.262, 2.01, 1.96]
    """
    angles = np.linspace(0, min(math.pi / 2, 10 / math.sqrt(freedom)), 2001)
    areas = np.cumsum(np.cos((angles[:-1] + angles[1:]) / 2) ** (freedom - 1))
    return math.sqrt(freedom) * math.tan(np.interp(0.95 * areas[-1], areas, angles[1:]))
