"""Puyo in a terminal, a turn at a time: steer the pair above the field, then drop it."""

from collections.abc import Iterator, Mapping
from typing import Any, ClassVar

import numpy as np

from tilefall._games import Options
from tilefall._games.puyo import Puyo, chain
from tilefall._pictures import Picture, draw
from tilefall._pictures.panel import Panel
from tilefall.puyo._placements import ABOVE, BELOW, CLOCKWISE, placements

from .session import Session

_SHIFTS, _TURNS = {"left": -1, "right": 1}, {"up": 1, "x": 1, "z": -1}
_DROPS = ("down", " ", "\r", "\n")


class PuyoSession(Session):
    game, auto_seconds = Puyo(), 0.3
    controls: ClassVar[Mapping[str, str]] = {
        "left, right": "move",
        "up, x, z": "turn",
        "down, space": "drop",
    }

    def __init__(self, seed: int | None, options: Options) -> None:
        super().__init__(seed, options)
        self._columns = self._rules["columns"]
        space: Any = self._env.observation_space
        self._garbage = int(space["field"].high.max())
        self._placements = placements(self._columns)
        self._unshown: list[tuple[Panel, int]] = []

    def play(self, action: int) -> None:
        links, before = chain(self._now.observation, action, self._rules), self._now.score
        super().play(action)
        if links.scores is not None and len(links):
            # Each link has two frames, a flash and a fall, and scores with the first.
            totals = (before + links.scores.cumsum()).repeat(2).tolist()
            panels = links._frames()
            self._unshown = list(zip(panels, [before, *totals], strict=True))
            self._unshown[0] = panels[0]._replace(caption=""), before
            self._note = self._unshown.pop()[0].caption

    def animation(self, colour: bool) -> Iterator[str]:
        while self._unshown:
            panel, score = self._unshown.pop(0)
            field = Picture((panel._replace(caption=""),), "")
            yield self._framed(self._stage(field, False, colour), score, panel.caption)

    def _begin_turn(self) -> None:
        super()._begin_turn()
        self._column, self._side = (self._rules["columns"] - 1) // 2, ABOVE

    def _steer(self, key: str) -> None:
        if key in _DROPS:
            action = self._placements.index((self._column, self._side))
            if self._env.action_masks()[action]:
                self.play(action)
            else:
                self._note = "The pair cannot get there."
            return
        self._side = CLOCKWISE[(CLOCKWISE.index(self._side) + _TURNS.get(key, 0)) % 4]
        wanted = self._column + _SHIFTS.get(key, 0)
        fitting = (column for column, side in self._placements if side == self._side)
        self._column = min(fitting, key=lambda column: abs(column - wanted))

    def _hint(self, action: int) -> None:
        self._column, self._side = self._placements[action]
        self._note = "Hint: drop it here."

    def _board(self, colour: bool) -> str:
        seen = self._now.observation
        field = draw(seen["field"], "puyo", pairs=seen["pairs"][1:], garbage=self._garbage)
        return self._stage(field, not self.over, colour)

    def _ending(self) -> str:
        return "Game over: the way in is blocked."

    def _stage(self, field: Picture, holding: bool, colour: bool) -> str:
        """Draw a field under the two rows in which the pair is steered."""
        cells = np.zeros((2, self._columns), np.uint8)
        if holding:
            (down, right), row = self._side, int(self._side != BELOW)
            places = [row, row + down], [self._column, self._column + right]
            cells[places] = self._now.observation["pairs"][0]
        hand = draw(cells, "puyo", garbage=self._garbage, hidden_rows=0).text(colour)
        return f"{hand}\n\n" + field.text(colour).replace("\n", "   Next\n", 1)
