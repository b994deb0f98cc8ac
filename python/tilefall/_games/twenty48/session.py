"""2048 for a person."""

from typing import Any, ClassVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

from tilefall._kernels import legal_moves
from tilefall._pictures.panel import VALUES, Panel
from tilefall._results import DIRECTIONS
from tilefall._support.errors import ArgumentError
from tilefall._text import read

from ..episode import Episode
from ..game import Keywords, Player
from ..session import Session, sized
from .experts import Perfect, loaded, options_for, player_for
from .game import Twenty48


class Twenty48Session(Session):
    game_type = Twenty48
    auto_seconds = 0.03
    mouse = "drag to slide"
    controls: ClassVar = {"arrows, wasd, hjkl": "slide"}
    buttons: ClassVar = {key: key for key in ("left", "up", "down", "right")}

    game: Twenty48

    def __init__(self, seed: int | None, options: Keywords, board: ArrayLike | None = None) -> None:
        """The option `solution`, `network` or `endgames`, or its file, gives the hints."""
        options = dict(options)
        experts = {name: options.pop(name, None) for name in ("solution", "network", "endgames")}
        given = [name for name, expert in experts.items() if expert is not None]
        if len(given) > 1:
            both = " and ".join(given[:2])
            raise TypeError(f"{both} are both given, but only one can give the hints")
        self._expert = loaded(experts[given[0]]) if given else None
        if self._expert is not None:
            own = options_for(self._expert, options)
            if board is not None:  # That has a size of its own.
                del own["rows"], own["columns"]
            options |= own
        super().__init__(seed, options, board)
        adviser = self._adviser()
        if isinstance(adviser, Perfect):  # It must refuse a board now, and not in mid-game.
            adviser.choose(self.now.observation)

    def position(self) -> dict[str, NDArray[Any]]:
        return {"board": self.game.board(self.now.observation)}

    def _starting(self, board: ArrayLike, options: Keywords) -> Keywords:
        """The board is text, or holds tile values unless the options have `exponents=True`."""
        if isinstance(board, str | bytes):
            board = read(board, headed=False, letters={}).board
        exponents = options.pop("exponents", False)
        legal_moves(board, exponents=exponents)  # Refuses what is no board.
        cells = np.array(board)
        return sized(cells if exponents else np.searchsorted(VALUES, cells)) | options

    def _new_episode(self) -> Episode:
        try:
            return super()._new_episode()
        except ArgumentError as error:
            if error.name == "board" and error.index:  # It speaks of exponents.
                problem = "has a tile that no game of its size can reach"
                raise ArgumentError("board", problem) from None
            raise

    def _adviser(self) -> Player:
        if self._expert is None:
            return super()._adviser()
        return player_for(self._expert, self.game)

    def _steer(self, key: str) -> None:
        if key not in DIRECTIONS:
            return
        action = DIRECTIONS.index(key)
        if self.now.mask[action]:
            self.play(action)
        else:
            self.note = f"Nothing can slide {key}."

    def _hint(self, action: int) -> None:
        self.note = f"Hint: {DIRECTIONS[action]}"

    def _panels(self) -> tuple[Panel, None]:
        return self.episode.panel(-1), None

    def _ending(self) -> str:
        largest = 2 ** int(self.now.observation.max())
        if self.game.win_tile and largest >= self.game.win_tile:
            return f"You win: you made {largest}!"
        cause = "the board is full" if self.game.lose_when_full else "no move is left"
        return f"Game over: {cause}."
