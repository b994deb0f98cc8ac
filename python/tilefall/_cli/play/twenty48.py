"""2048 in a terminal."""

from collections.abc import Mapping
from typing import ClassVar

from tilefall._games.twenty48 import Twenty48
from tilefall._kernels import DIRECTIONS
from tilefall._pictures import draw

from .session import Session


class Twenty48Session(Session):
    game, auto_seconds = Twenty48(), 0.03
    controls: ClassVar[Mapping[str, str]] = {"arrows, wasd, hjkl": "slide"}

    def _steer(self, key: str) -> None:
        if key not in DIRECTIONS:
            return
        if self._env.action_masks()[action := DIRECTIONS.index(key)]:
            self.play(action)
        else:
            self._note = f"Nothing can slide {key}."

    def _hint(self, action: int) -> None:
        self._note = f"Hint: {DIRECTIONS[action]}"

    def _board(self, colour: bool) -> str:
        return draw(self._now.observation, "exponents").text(colour)

    def _ending(self) -> str:
        goal, largest = self._rules["win_tile"], 2 ** int(self._now.observation.max())
        if goal and largest >= goal:
            return f"You win: you made {largest}!"
        cause = "the board is full" if self._rules["lose_when_full"] else "no move is left"
        return f"Game over: {cause}."
