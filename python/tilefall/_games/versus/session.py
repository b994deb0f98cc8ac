"""Puyo for a person against an opponent, who plays on while the person's chain runs."""

from typing import Any, ClassVar

import numpy as np

from tilefall._games import Options
from tilefall._games.versus.game import BUSY, Versus, chain_news, side
from tilefall._pictures import Picture, Replay
from tilefall._pictures.cells import as_boards
from tilefall._pictures.panel import Panel
from tilefall.puyo import parse

from ..puyo.session import PuyoSession, in_play
from ..session import Position, Scene


class VersusSession(PuyoSession):
    """Each position's observation also has a `history`, of every step's, and the last `reward`."""

    game: ClassVar[Versus] = Versus()

    @property
    def _own(self) -> Any:
        return side(self.now.observation, 0)

    def play(self, action: int) -> None:
        history, self._unshown = [*self.now.observation["history"]], []
        while True:
            seen, reward, over, _, info = self._env.step(action)
            history.append(seen)
            if over or not seen["status"][0, BUSY]:
                break
            frame = self._frame(history)
            self._unshown.append(
                Scene(self._heading(info["score"]), _shown(frame), self._hand(False), _news(frame))
            )
        seen = seen | {"history": history, "reward": reward}
        self._record(seen, info["score"], self.now.moves + 1, over, action)

    def _starting(self, board: Any, options: Options) -> Options:
        """One board is the person's, and leaves the opponent an empty field."""
        if isinstance(board, list | tuple) and all(isinstance(each, str) for each in board):
            board = [*map(parse, board)]
        if isinstance(board, str | bytes) or as_boards(board).ndim == 2:
            options = super()._starting(board, options)
            return options | {"board": [options["board"], np.zeros_like(options["board"])]}
        fields = as_boards(board).copy()
        return super()._starting(fields[0], options) | {"board": fields}

    def _restart(self) -> None:
        seen, info = self._env.reset(seed=self._seed, options=self._start | {"pairs": None})
        if len(given := self._given_pairs()):
            pairs = [*given, *seen["pairs"][0]][:3]
            seen, info = self._env.reset(options=self._start | {"pairs": pairs})
        lost = not info["action_mask"].any()
        self._record(seen | {"history": [seen], "reward": -lost}, 0, 0, lost, None)

    def _begin_turn(self) -> None:
        super()._begin_turn()
        self._note = _news(self._frame(self.now.observation["history"]))

    def _panels(self) -> tuple[Panel, Panel]:
        (field, hand), frame = super()._panels(), self._frame(self.now.observation["history"])
        return _shown(frame)._replace(shadow=field.shadow), hand

    def _frame(self, history: list[Any]) -> Panel:
        return self.game.frame(history, self._rules, self._env._batch.channels)

    def _ending(self) -> str:
        return (
            "Game over: "
            + ["a draw.", "you win!", "you lose."][int(np.sign(self.now.observation["reward"]))]
        )

    def _replay_move(self, replay: Replay, before: Position, after: Position) -> None:
        history = after.observation["history"]
        for step in range(len(before.observation["history"]), len(history)):
            frame = self._frame(history[: step + 1])
            replay.add(Picture((frame,), ""), _news(frame) or f"move {after.moves:,}")


def _shown(frame: Panel) -> Panel:
    """In play, the pairs in hand are not among those to come."""
    assert frame.rival is not None
    own, rival = (in_play(each._replace(pairs=each.pairs[1:])) for each in (frame, frame.rival))
    return own._replace(rival=rival)


def _news(frame: Panel) -> str:
    return chain_news(frame, "You", "Opponent")
