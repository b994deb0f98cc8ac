"""What the terminal games share: an environment, its history and the frame around its board."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping
from typing import Any, ClassVar, NamedTuple

import click

from tilefall._games import Game, Options
from tilefall.envs import Env


class Position(NamedTuple):
    """A moment of a game, as shown and as saved."""

    observation: Any
    score: int
    moves: int
    over: bool
    state: bytes


class Session(ABC):
    """A game that answers to keys. Every rule is its environment's."""

    game: ClassVar[Game]
    auto_seconds: ClassVar[float]
    """The pause before each move of the built-in player."""
    controls: ClassVar[Mapping[str, str]]
    commands: ClassVar[Mapping[str, str]] = {"?": "hint", "u": "undo", "r": "restart", "q": "quit"}

    def __init__(self, seed: int | None, options: Options) -> None:
        self._env = Env(self.game.name, **options)
        self._seed, self._rules = seed, self.game.options(options)
        self._history: list[Position] = []
        self._restart()

    @property
    def over(self) -> bool:
        return self._now.over

    def press(self, key: str) -> None:
        """Obey a key, or ignore it. Even a restart can be undone."""
        self._note = ""
        if key == "r":
            self._restart()
        elif key == "u" and len(self._history) > 1:
            self._history.pop()
            self._env.restore_state(self._now.state)
            self._begin_turn()
        elif key == "?" and not self.over:
            self._hint(self.best_action())
        elif not self.over:
            self._steer(key)

    def play(self, action: int) -> None:
        """Make a legal move."""
        observation, _, over, _, info = self._env.step(action)
        self._record(observation, info["score"], self._now.moves + 1, over)

    def best_action(self) -> int:
        """Ask the built-in player."""
        return self.game.hint(self._now.observation, self._env.action_masks(), self._rules)

    def frame(self, colour: bool) -> str:
        """Draw the game as it stands."""
        status = click.style(self._ending(), bold=True) if self.over else self._note
        return self._framed(self._board(colour), self._now.score, status)

    def animation(self, colour: bool) -> Iterator[str]:
        """Yield the frames that lead up to the present one, if they have not been shown."""
        return iter(())

    @abstractmethod
    def _steer(self, key: str) -> None: ...

    @abstractmethod
    def _hint(self, action: int) -> None: ...

    @abstractmethod
    def _board(self, colour: bool) -> str: ...

    @abstractmethod
    def _ending(self) -> str: ...

    @property
    def _now(self) -> Position:
        return self._history[-1]

    def _begin_turn(self) -> None:
        self._note = ""

    def _restart(self) -> None:
        observation, info = self._env.reset(seed=self._seed)
        self._record(observation, info["score"], 0, not info["action_mask"].any())

    def _record(self, observation: Any, score: int, moves: int, over: bool) -> None:
        self._history.append(Position(observation, score, moves, over, self._env.save_state()))
        self._begin_turn()

    def _framed(self, board: str, score: int, status: str) -> str:
        title = click.style(self.game.name.title(), bold=True)
        points = click.style(f"{score:,}", bold=True)
        return f"{title}   Score {points}   Moves {self._now.moves:,}\n\n{board}\n\n{status}"
