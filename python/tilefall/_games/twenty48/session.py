"""2048 for a person."""

from collections.abc import Mapping
from typing import Any, ClassVar

import numpy as np

from tilefall._errors import ArgumentError
from tilefall._games import Options
from tilefall._games.twenty48.game import Twenty48, sized_for
from tilefall._kernels import legal_moves
from tilefall._ntuple import NTuple
from tilefall._pictures import draw
from tilefall._pictures.panel import VALUES, Panel
from tilefall._results import DIRECTIONS
from tilefall._text import read

from ..session import Session, sized


class Twenty48Session(Session):
    game, auto_seconds, mouse = Twenty48(), 0.03, "drag to slide"
    controls: ClassVar[Mapping[str, str]] = {"arrows, wasd, hjkl": "slide"}
    buttons: ClassVar[Mapping[str, str]] = {key: key for key in ("left", "up", "down", "right")}

    def __init__(self, seed: int | None, options: Options, board: Any = None) -> None:
        """The option `network`, or its file, gives the hints."""
        options = dict(options)
        network = options.pop("network", None)
        self._network = network if isinstance(network, NTuple | None) else NTuple.load(network)
        if self._network is not None and board is None:
            options = sized_for(self._network, options)
        super().__init__(seed, options, board)
        if self._network is not None:
            sized_for(self._network, self._rules)

    def best_action(self) -> int:
        player = self.game.players["expectimax"]
        return int(player.choose(self.now.observation, self._rules, 0, value=self._network))

    def position(self) -> dict[str, Any]:
        return {"board": np.array(VALUES, np.int64)[self.now.observation]}

    def _starting(self, board: Any, options: Options) -> Options:
        """The board is text, or holds tile values unless the options have `exponents=True`."""
        if isinstance(board, str | bytes):
            board = read(board, headed=False, letters={}).board
        exponents = options.pop("exponents", False)
        legal_moves(board, exponents=exponents)  # Refuses what is no board.
        return sized(np.array(board) if exponents else np.searchsorted(VALUES, board)) | options

    def _restart(self) -> None:
        try:
            super()._restart()
        except ArgumentError as error:
            if error.name == "board" and error.index:  # It speaks of exponents.
                problem = "has a tile that no game of its size can reach"
                raise ArgumentError("board", problem) from None
            raise

    def _steer(self, key: str) -> None:
        if key not in DIRECTIONS:
            return
        if self._env.action_masks()[action := DIRECTIONS.index(key)]:
            self.play(action)
        else:
            self._note = f"Nothing can slide {key}."

    def _hint(self, action: int) -> None:
        self._note = f"Hint: {DIRECTIONS[action]}"

    def _panels(self) -> tuple[Panel, None]:
        return draw(self.now.observation, "exponents")._frame(), None

    def _ending(self) -> str:
        goal, largest = self._rules["win_tile"], 2 ** int(self.now.observation.max())
        if goal and largest >= goal:
            return f"You win: you made {largest}!"
        cause = "the board is full" if self._rules["lose_when_full"] else "no move is left"
        return f"Game over: {cause}."
