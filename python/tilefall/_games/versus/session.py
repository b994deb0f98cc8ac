"""Puyo for a person against an opponent, who plays on while the person's chain runs."""

import numpy as np
from numpy.typing import ArrayLike

from tilefall._pictures.cells import as_boards
from tilefall._pictures.panel import Panel
from tilefall.puyo import parse

from ..game import Keywords, Player
from ..puyo.session import PuyoSession, in_play
from ..session import Scene
from .episode import VersusEpisode
from .game import Versus

_ENDINGS = {1: "you win!", 0: "a draw.", -1: "you lose."}


class VersusSession(PuyoSession):
    game_type = Versus
    episode_type = VersusEpisode

    game: Versus
    episode: VersusEpisode

    def __init__(self, seed: int | None, options: Keywords, board: ArrayLike | None = None) -> None:
        super().__init__(seed, options, board)
        self._opponent = self.game.opponent_policy()

    def play(self, action: int) -> None:
        """If the opponent fails, even in the middle of a chain, the move is taken back."""
        moves = self.now.moves
        scenes: list[Scene] = []
        try:
            while self.now.moves == moves or (self.episode.is_busy and not self.now.over):
                self.episode.step(action, self.episode.opponent_action(self._opponent))
                scenes += map(self._interlude, self.episode.panels(-1))
        except BaseException:
            self.episode = self.episode.up_to(moves)
            raise
        self._unshown = scenes[:-1]
        self._begin_turn()

    def _interlude(self, panel: Panel) -> Scene:
        board = in_play(panel, in_hand=1)
        return Scene(self.now.score, self.now.moves, board, self._hand(held=False), panel.caption)

    def _starting(self, board: ArrayLike, options: Keywords) -> Keywords:
        """One board is the person's, and leaves the opponent an empty field."""
        if isinstance(board, list | tuple) and all(isinstance(each, str) for each in board):
            board = [parse(each) for each in board]
        if isinstance(board, str | bytes) or as_boards(board).ndim == 2:
            options = super()._starting(board, options)
            return options | {"board": [options["board"], np.zeros_like(options["board"])]}
        fields = as_boards(board).copy()
        return super()._starting(fields[0], options) | {"board": fields}

    def _adviser(self) -> Player:
        return self.game.adviser(seed=1)  # With the opponent's seed, it would copy the opponent.

    def _begin_turn(self) -> None:
        super()._begin_turn()
        self.note = self.episode.panel(-1).caption

    def _ending(self) -> str:
        return f"Game over: {_ENDINGS[self.episode.outcome]}"
