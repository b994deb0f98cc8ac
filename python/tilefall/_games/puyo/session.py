"""Puyo for a person, a turn at a time: steer the pair above the field, then drop it."""

from typing import Any, ClassVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

from tilefall import _core
from tilefall._pictures import draw
from tilefall._pictures.cells import as_boards
from tilefall._pictures.panel import Panel
from tilefall.puyo._text import GARBAGE, read_game
from tilefall.puyo._trace import trace_moves

from ..episode import Episode
from ..game import Game, Keywords
from ..session import Scene, Session, sized
from .episode import PuyoEpisode
from .game import Puyo, PuyoGame, Side

_SHIFTS = {"left": -1, "right": 1}
_TURNS = {"up": 1, "x": 1, "z": -1}
_DROPS = ("down", " ", "\n")
_HINT = "Hint: drop it here."
_BLOCKED = "The pair cannot get there."
_CHILD_OFFSETS = (-1, 0), (0, 1), (1, 0), (0, -1)
"""Rows down and columns right from the axis, after each number of turns."""


class PuyoSession(Session):
    game_type: ClassVar[type[Game]] = Puyo
    episode_type: ClassVar[type[Episode]] = PuyoEpisode
    auto_seconds = 0.3
    mouse = "click to drop, right-click to turn"
    controls: ClassVar = {
        "left, right": "move",
        "up, x, z": "turn",
        "down, space": "drop",
    }
    buttons: ClassVar = {
        "left": "left",
        "up": "turn",
        "down": "drop",
        "right": "right",
    }

    game: PuyoGame
    _column: int
    _turns: int
    """Where the axis of the pair in hand is, and its clockwise quarter turns."""

    @property
    def _own(self) -> Side:
        return self.game.side(self.now.observation)

    def position(self) -> dict[str, NDArray[Any]]:
        return {"board": self._own.field.copy(), "pairs": self._own.pairs.copy()}

    def point(self, column: int) -> None:
        fitting = [each for each, turns in self._placements if turns == self._turns]
        nearest = min(fitting, key=lambda each: abs(each - column))
        if nearest != self._column and self.note in (_HINT, _BLOCKED):
            self.note = ""
        self._column = nearest

    def play(self, action: int) -> None:
        links = self.game.trace(self._own, action)
        before = self.now.score
        super().play(action)
        if links.scores is not None and len(links):
            # After the landing, each link has a flash and a fall, and scores with the first.
            scores = [before, *(before + links.scores.cumsum()).repeat(2).tolist()]
            landed, *panels, last = links._frames()
            panels.insert(0, landed._replace(caption=""))
            self._unshown = [
                Scene(score, self.now.moves, in_play(panel), self._hand(held=False), panel.caption)
                for panel, score in zip(panels, scores, strict=False)
            ]
            self.note = last.caption

    def _starting(self, board: ArrayLike, options: Keywords) -> Keywords:
        """The board may be text or a link. Play goes on from a link's last move."""
        if not isinstance(board, str | bytes):
            return sized(as_boards(board).copy()) | options
        game = read_game(board)
        field = game.field
        for links in trace_moves(game):
            field = links.board
        used = np.union1d(game.field, game.pairs)
        options.setdefault("colours", int(used[used != GARBAGE].max(initial=Puyo.colours)))
        options.setdefault("pairs", game.pairs[len(game.actions) :])
        garbage = _core.puyo_garbage(options["colours"])
        return sized(np.where(field == GARBAGE, garbage, field)) | options

    def _begin_turn(self) -> None:
        super()._begin_turn()
        self._placements = _core.puyo_placements(self.game.columns)
        self._column = _core.puyo_entry_column(self.game.columns)
        self._turns = 0

    def _steer(self, key: str) -> None:
        if key not in _DROPS:
            self._turns = (self._turns + _TURNS.get(key, 0)) % 4
            self.point(self._column + _SHIFTS.get(key, 0))
        elif (action := self._aimed()) is None:
            self.note = _BLOCKED
        else:
            self.play(action)

    def _aimed(self) -> int | None:
        """The action that a drop would take, if it is legal."""
        action = self._placements.index((self._column, self._turns))
        return action if self.now.mask[action] and not self.now.over else None

    def _hint(self, action: int) -> None:
        self._column, self._turns = self._placements[action]
        self.note = _HINT

    def _panels(self) -> tuple[Panel, Panel]:
        board = in_play(self.episode.panel(-1), in_hand=1)
        if (action := self._aimed()) is not None:
            landed = self.game.trace(self._own, action)._given.cells
            board = board._replace(shadow=landed * (board.cells == 0))
        return board, self._hand(held=not self.now.over)

    def _hand(self, held: bool) -> Panel:
        """Draw the two rows in which the pair is steered."""
        cells = np.zeros((2, self.game.columns), np.uint8)
        if held:
            down, right = _CHILD_OFFSETS[self._turns]
            row = 0 if down > 0 else 1
            cells[row, self._column], cells[row + down, self._column + right] = self._own.pairs[0]
        return draw(cells, "puyo", garbage=self.game.garbage_colour, hidden_rows=0)._frame()

    def _ending(self) -> str:
        return "Game over: the way in is blocked."


def in_play(field: Panel, in_hand: int = 0) -> Panel:
    """Draw a field and any rival for play, where a pair in hand is not among those to come."""
    rival = field.rival and in_play(field.rival, in_hand)
    shadow = np.zeros_like(field.cells)
    return field._replace(caption="", pairs=field.pairs[in_hand:], shadow=shadow, rival=rival)
