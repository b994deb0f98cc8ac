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


class VersusSession(PuyoSession):
    game_type = Versus
    episode_type = VersusEpisode

    game: Versus
    episode: VersusEpisode

    def __init__(self, seed: int | None, options: Keywords, board: ArrayLike | None = None) -> None:
        super().__init__(seed, options, board)
        self._opponent = self.game.opponent_policy()

    def play(self, action: int) -> None:
        self._unshown = []
        self._step(action)
        while self.episode.is_busy and not self.now.over:
            heading = self._heading(self.now.score)
            self._unshown.append(Scene(heading, self._board(), self._empty_hand(), self._news()))
            self._step(action)
        self._begin_turn()

    def _step(self, action: int) -> None:
        self.episode.step(action, self.episode.opponent_action(self._opponent))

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
        self._note = self._news()

    def _news(self) -> str:
        return self.episode.panel(-1).caption

    def _board(self) -> Panel:
        """In play, the pairs in hand are not among those to come."""
        panel = self.episode.panel(-1)
        assert panel.rival is not None
        own = in_play(panel._replace(pairs=panel.pairs[1:]))
        rival = in_play(panel.rival._replace(pairs=panel.rival.pairs[1:]))
        return own._replace(rival=rival)

    def _ending(self) -> str:
        if self.now.reward > 0:
            return "Game over: you win!"
        if self.now.reward < 0 or self.now.moves == 0:
            return "Game over: you lose."
        return "Game over: a draw."
