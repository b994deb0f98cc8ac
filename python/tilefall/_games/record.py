"""A game that has been played, at a byte a move, and its file."""

from __future__ import annotations

import io
import json
import operator
import os
from copy import deepcopy
from decimal import Decimal
from fractions import Fraction
from functools import cached_property
from typing import IO, Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from tilefall import _core
from tilefall._pictures import Picture, Replay
from tilefall._support.archive import Archive, reading
from tilefall._support.files import write_whole
from tilefall._support.formats import Format, publish
from tilefall._support.memory import require
from tilefall._support.seeds import seed_bits

from .catalogue import EPISODES, find
from .episode import Episode
from .game import Game, Keywords, Observation

_FORMAT = Format("record")
_SHARED_RULES = ("illegal_action", "illegal_penalty", "max_illegal_actions")
"""The options of every game that bear on what a record's actions do."""
_MAX_SETUP_BYTES = 100_000_000
_MAX_STEPS = 100_000_000
_MAX_SEATS = 2
_STEP_BYTES = 400
"""The least that Python takes for a step of an episode, besides its board."""


class Record:
    """One game, which draws itself as its replay. An evaluation, a match and `play` make these.

    It keeps the rules, the seed and every seat's actions. The engine makes the rest from those on
    first use, with no help from a player.
    """

    def __init__(
        self, game: Game, seed: int, actions: ArrayLike, start: Keywords | None = None
    ) -> None:
        self._game = game
        self._seed = seed
        self._actions = np.array(actions, np.uint8).reshape(-1, game.seats)
        self._start = {name: part for name, part in (start or {}).items() if part is not None}

    @property
    def game(self) -> str:
        """The name of the game."""
        return self._game.name

    @property
    def options(self) -> Keywords:
        """The rules that it was played under, as the environment takes them."""
        rules = self._game.own_options()
        rules.pop("opponent", None)  # Its actions are kept.
        return rules | {name: getattr(self._game, name) for name in _SHARED_RULES}

    @property
    def actions(self) -> NDArray[np.int64]:
        """The action of each step, illegal ones too. In versus, a row has one for each seat."""
        actions = self._actions.astype(np.int64)
        return actions[:, 0] if self._game.seats == 1 else actions

    @property
    def rewards(self) -> NDArray[np.float64]:
        """The environment's reward for each step. In versus, the first seat's."""
        return np.array([step.reward for step in self._episode.steps[1:]], np.float64)

    @property
    def observations(self) -> list[Observation]:
        """The environment's default observation, at the start and after each step."""
        return deepcopy([step.observation for step in self._episode.steps])

    @property
    def boards(self) -> NDArray[Any]:
        """The tile values or the Puyo field, at the start and after each step. Versus has two."""
        return np.array([self._game.board(step.observation) for step in self._episode.steps])

    def replay(self) -> Replay:
        """Draw every step."""
        return self._episode.replay()

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the record, whole or not at all."""
        write_whole(path, self.__getstate__())

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> Record:
        """Read what `save` wrote. No code in the file is run.

        Raises:
            ValueError: The file is damaged, newer, or no record.
        """
        record = cls.__new__(cls)
        with reading(path) as file:
            record._read(file)
            _ = record._episode  # The engine checks the options and each action.
        return record

    def __repr__(self) -> str:
        return self._picture().text()

    def _repr_html_(self) -> str | None:
        return self.replay()._repr_html_()

    def _picture(self) -> Picture:
        return self.replay()._picture()

    def __getstate__(self) -> bytes:
        setup = {
            "game": self.game,
            "options": self.options,
            "seed": self._seed,
            "start": self._start,
        }
        text = json.dumps(setup, default=_for_json)
        file = io.BytesIO()
        setup_bytes = np.frombuffer(text.encode(), np.uint8)
        np.savez_compressed(file, format=_FORMAT.version, setup=setup_bytes, actions=self._actions)
        return file.getvalue()

    def __setstate__(self, state: bytes) -> None:
        self._read(io.BytesIO(state))

    def _read(self, file: IO[bytes]) -> None:
        archive = Archive(file, _FORMAT)
        archive.expect(["format", "setup", "actions"])
        text = archive.read("setup", np.uint8, _MAX_SETUP_BYTES).tobytes()
        actions = archive.read("actions", np.uint8, _MAX_STEPS, _MAX_SEATS)
        with archive.damage_refused():
            setup = json.loads(text)
            game = find(setup["game"]).configure(dict(setup["options"]))
            seed = seed_bits(operator.index(setup["seed"]))
            start = dict(setup["start"])
            if actions.shape[1] != game.seats:
                raise ValueError(f"actions has shape {actions.shape}")
        Record.__init__(self, game, seed, actions, start)

    @cached_property
    def _episode(self) -> Episode:
        episode = EPISODES[self.game](self._game, self._seed, start=self._start)
        board_bytes = self._game.board(episode.now.observation).nbytes
        require("the record", len(self._actions) * (board_bytes + _STEP_BYTES))
        for actions in self._actions:
            # A game that is dealt with no move still takes one step to end.
            if episode.now.over and len(episode.steps) > 1:
                raise ValueError("the record is damaged: it goes on after the end of its game")
            episode.step(*actions)
        return episode


def _for_json(part: object) -> object:
    """Turn an array, or a number of another type than Python's own, into plain values."""
    if isinstance(part, Fraction | Decimal):
        return float(part)
    return _core.array_of(part, "start").tolist()


publish("tilefall", Record)
