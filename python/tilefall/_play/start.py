"""Starting a game wherever the person is, and reading it afterwards."""

from __future__ import annotations

import sys
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from tilefall._games.catalogue import SESSIONS, find
from tilefall._games.record import Record
from tilefall._games.session import Session
from tilefall._pictures import Picture, Replay
from tilefall._support.progress import notebook

from . import terminal

if TYPE_CHECKING:
    from .notebook import Widget


class Play:
    """What `play` returns. Its attributes follow the game as it goes on."""

    def __init__(self, session: Session) -> None:
        self._session = session
        self._shown_by = None

    @property
    def board(self) -> NDArray[Any]:
        """The tile values of 2048, or your field of Puyo."""
        return np.asarray(self._session.position()["board"])

    @property
    def pairs(self) -> NDArray[np.uint8] | None:
        """For Puyo, the pair in hand and the next two."""
        return self._session.position().get("pairs")

    @property
    def score(self) -> int:
        return self._session.now.score

    @property
    def moves(self) -> int:
        return self._session.now.moves

    @property
    def over(self) -> bool:
        return self._session.now.over

    @property
    def replay(self) -> Replay:
        """The game so far, without the moves that were undone."""
        return self._session.episode.replay()

    @property
    def record(self) -> Record:
        """The same game, to save or review."""
        episode = self._session.episode
        return Record(episode.game, episode.seed, episode.actions, episode.start)

    def __repr__(self) -> str:
        return self._picture().text()

    def _picture(self) -> Picture:
        return self._session.picture()

    @cached_property
    def _widget(self) -> Widget:
        from .notebook import Widget

        return Widget(self._session)

    def _display_(self) -> Widget:
        """For marimo, where the value that a cell ends in replaces what the cell has shown."""
        return self._widget

    def _ipython_display_(self) -> None:
        """Show the game once in a cell, though `play` has shown it and the cell ends in it."""
        if not (shell := notebook()):
            print(self)
        elif self._shown_by != shell.execution_count:
            self._shown_by = shell.execution_count
            self._widget.show()


def play(
    game: str = "2048",
    board: ArrayLike | str | None = None,
    *,
    seed: int | None = None,
    **options: Any,
) -> Play:
    """Play a game yourself: in a notebook's cell, with the `notebook` extra, or else in a terminal.

    In a notebook this returns at once, and in a terminal when you quit.

    Args:
        game: "2048", "puyo" or "versus".
        board: Where to start, as an array or as text: 2048's tile values, or a Puyo field or link.
        seed: Play the environment's game for this seed, after a restart too.
        options: The game's rules, as for its environment. With a board, 2048 also takes
            `exponents=True`. For its hints it takes a `network`, a `solution` or `endgames`, or
            the file of one. Puyo takes its first `pairs`, and versus an `opponent`.
    """
    session = SESSIONS[find(game).name](seed, options, board)
    played = Play(session)
    marimo = sys.modules.get("marimo")
    if marimo and marimo.running_in_notebook():
        marimo.output.append(played)
    elif notebook():
        played._ipython_display_()
    else:
        terminal.run(session, auto=False)
    return played
