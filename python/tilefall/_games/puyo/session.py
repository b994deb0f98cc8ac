"""Puyo for a person, a turn at a time: steer the pair above the field, then drop it."""

from collections.abc import Mapping
from typing import Any, ClassVar

import numpy as np

from tilefall._games import Game, Options
from tilefall._games.puyo.game import Puyo, chain
from tilefall._pictures import Replay, draw
from tilefall._pictures.cells import as_boards
from tilefall._pictures.panel import Panel
from tilefall._placements import ABOVE, BELOW, CLOCKWISE, Side, entry_column, placements
from tilefall.envs import Env
from tilefall.puyo._pairs import as_pairs
from tilefall.puyo._text import GARBAGE, read_game
from tilefall.puyo._trace import trace_moves

from ..session import Position, Scene, Session, sized

_SHIFTS, _TURNS = {"left": -1, "right": 1}, {"up": 1, "x": 1, "z": -1}
_DROPS = ("down", " ", "\r", "\n")


class PuyoSession(Session):
    game: ClassVar[Game] = Puyo()
    auto_seconds = 0.3
    mouse = "click to drop, right-click to turn"
    controls: ClassVar[Mapping[str, str]] = {
        "left, right": "move",
        "up, x, z": "turn",
        "down, space": "drop",
    }
    buttons: ClassVar[Mapping[str, str]] = {
        "left": "left",
        "up": "turn",
        "down": "drop",
        "right": "right",
    }

    _column: int
    _side: Side
    """Where the axis of the pair in hand is, and on which side its child."""

    @property
    def _own(self) -> Any:
        """The player's field and pairs."""
        return self.now.observation

    def position(self) -> dict[str, Any]:
        return {"board": self._own["field"].copy(), "pairs": self._own["pairs"].copy()}

    def point(self, column: int) -> None:
        fitting = (column for column, side in self._placements if side == self._side)
        self._column = min(fitting, key=lambda each: abs(each - column))

    def play(self, action: int) -> None:
        links, before = chain(self.now.observation, action, self._rules), self.now.score
        super().play(action)
        if links.scores is not None and len(links):
            # Each link has two frames, a flash and a fall, and scores with the first.
            totals = (before + links.scores.cumsum()).repeat(2).tolist()
            landed, *panels, last = links._frames()
            panels.insert(0, landed._replace(caption=""))
            self._unshown = [
                Scene(self._heading(score), in_play(panel), self._hand(False), panel.caption)
                for panel, score in zip(panels, [before, *totals], strict=False)
            ]
            self._note = last.caption

    def _starting(self, board: Any, options: Options) -> Options:
        """The board may be text or a link. Play goes on from a link's last move."""
        if not isinstance(board, str | bytes):
            return sized(as_boards(board).copy()) | options
        game = read_game(board)
        field = [game.field, *(links.board for links in trace_moves(game))][-1]
        colours = max({4, *np.ravel(game.field).tolist(), *game.pairs.ravel().tolist()} - {GARBAGE})
        options = {"colours": colours, "pairs": game.pairs[len(game.actions) :]} | options
        garbage = Env(Puyo.name, colours=options["colours"])._batch.channels - 1
        return sized(np.where(field == GARBAGE, garbage, field)) | options

    def _dealt(self, seen: Any, moves: int) -> Any:
        """Deal the pairs that were given, for as long as they last."""
        given = self._given_pairs()
        if len(given) <= (moves + 2 if moves else 0):
            return seen
        pairs = [*given[moves:], *seen["pairs"]][:3]
        return self._env.reset(options={"board": seen["field"], "pairs": pairs})[0]

    def _given_pairs(self) -> Any:
        given = self._start["pairs"]
        return np.reshape([] if given is None else as_pairs(given), (-1, 2))

    def _begin_turn(self) -> None:
        super()._begin_turn()
        self._placements = placements(self._rules["columns"])
        self._column, self._side = entry_column(self._rules["columns"]), ABOVE

    def _steer(self, key: str) -> None:
        if key not in _DROPS:
            self._side = CLOCKWISE[(CLOCKWISE.index(self._side) + _TURNS.get(key, 0)) % 4]
            self.point(self._column + _SHIFTS.get(key, 0))
        elif (action := self._aimed()) is None:
            self._note = "The pair cannot get there."
        else:
            self.play(action)

    def _aimed(self) -> int | None:
        """The action that a drop would take, if it is legal."""
        action = self._placements.index((self._column, self._side))
        return action if self._env.action_masks()[action] and not self.now.over else None

    def _hint(self, action: int) -> None:
        self._column, self._side = self._placements[action]
        self._note = "Hint: drop it here."

    def _panels(self) -> tuple[Panel, Panel]:
        seen = self._own
        field = in_play(self._draw(seen["field"], pairs=seen["pairs"][1:]))
        if (action := self._aimed()) is not None:
            landed = chain(seen, action, self._rules)._given.cells
            field = field._replace(shadow=landed * (field.cells == 0))
        return field, self._hand(not self.now.over)

    def _hand(self, holding: bool) -> Panel:
        """Draw the two rows in which the pair is steered."""
        cells = np.zeros((2, self._rules["columns"]), np.uint8)
        if holding:
            (down, right), row = self._side, int(self._side != BELOW)
            places = [row, row + down], [self._column, self._column + right]
            cells[places] = self._own["pairs"][0]
        return self._draw(cells, hidden_rows=0)

    def _draw(self, cells: Any, **options: Any) -> Panel:
        return draw(cells, "puyo", garbage=self._env._batch.channels - 1, **options)._frame()

    def _ending(self) -> str:
        return "Game over: the way in is blocked."

    def _replay_move(self, replay: Replay, before: Position, after: Position) -> None:
        assert after.action is not None
        if len(links := chain(before.observation, after.action, self._rules)):
            replay.add(links)
        super()._replay_move(replay, before, after)


def in_play(field: Panel) -> Panel:
    return field._replace(caption="", shadow=np.zeros_like(field.cells))
