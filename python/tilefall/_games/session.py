"""What the games that people play share: an episode, and the keys that undo and restart it."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from typing import Any, ClassVar, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from tilefall._pictures import Picture
from tilefall._pictures.panel import Panel
from tilefall._support.seeds import seed_bits

from .episode import Episode, Step
from .game import SHARED_OPTIONS, Game, Keywords, Player

_LETTERS = {"up": "wk", "right": "dl", "down": "sj", "left": "ah"}
_DIRECTIONS = {letter: name for name, letters in _LETTERS.items() for letter in letters}


class Scene(NamedTuple):
    """What the player sees."""

    score: int
    moves: int
    board: Panel
    hand: Panel | None
    """What the player steers above the board."""
    status: str


class Session(ABC):
    """A game that answers to keys. Every rule is the engine's.

    Args:
        seed: Play this game after each restart, or with None a new one.
        options: Those of the environment, and of its `reset` but for the board.
        board: Where the game starts, in any form that the subclass takes, or None.
    """

    game_type: ClassVar[type[Game]]
    episode_type: ClassVar[type[Episode]] = Episode
    auto_seconds: ClassVar[float]
    """The pause before each move of the built-in player."""
    controls: ClassVar[Mapping[str, str]]
    """Keys, and what they do."""
    buttons: ClassVar[Mapping[str, str]]
    """For a mouse: the key that each button presses, and what it does."""
    mouse: ClassVar[str]
    """How else a mouse plays."""
    commands: ClassVar[Mapping[str, str]] = {"?": "hint", "u": "undo", "r": "restart"}

    note: str
    """What the player is told, until the next key."""

    def __init__(self, seed: int | None, options: Keywords, board: ArrayLike | None = None) -> None:
        options = dict(options) if board is None else self._starting(board, dict(options))
        self._seed = seed
        self._start = {name: options.pop(name, None) for name in self.game_type.start_options}
        self.game = self.game_type.configure(options)
        for name in ("observation", "observation_key", "max_episode_steps"):
            if getattr(self.game, name) != SHARED_OPTIONS[name]:
                raise ValueError(f"{name} is an option for agents, and not for play")
        self._earlier_episodes: list[Episode] = []
        self._unshown: list[Scene] = []
        self.episode = self._new_episode()
        self._begin_turn()

    @property
    def now(self) -> Step:
        return self.episode.now

    def press(self, key: str) -> None:
        """Obey a character or an arrow's direction, or ignore it. Even a restart can be undone."""
        self.note = ""
        if key == "r":
            self._earlier_episodes.append(self.episode)
            self.episode = self._new_episode()
            self._begin_turn()
        elif key == "u":
            self._undo()
        elif key == "?" and not self.now.over:
            self._hint(self.best_action())
        elif not self.now.over:
            self._steer(_DIRECTIONS.get(key, key))

    def point(self, column: int) -> None:  # noqa: B027
        """Follow a mouse over the board, if the game has anything to aim."""

    def play(self, action: int) -> None:
        """Make a legal move."""
        self.episode.step(action)
        self._begin_turn()

    def best_action(self) -> int:
        """Ask the built-in player, which is told neither the seed nor the random state."""
        action = self._adviser()(self.now.observation, self.now.mask)
        return int(np.asarray(action))

    def scene(self) -> Scene:
        """Show the game as it stands."""
        status = self._ending() if self.now.over else self.note
        return Scene(self.now.score, self.now.moves, *self._panels(), status)

    def animation(self) -> list[Scene]:
        """Hand over the scenes that lead up to the present one, if they have not been shown."""
        scenes = self._unshown
        self._unshown = []
        return scenes

    def picture(self) -> Picture:
        return self.episode.picture(self.now)

    @abstractmethod
    def position(self) -> dict[str, NDArray[Any]]:
        """Name the parts of the position, in the form that the game's functions take."""

    @abstractmethod
    def _starting(self, board: ArrayLike, options: Keywords) -> Keywords:
        """Add to the options what it takes to start from a board: at least itself and its size."""

    @abstractmethod
    def _steer(self, key: str) -> None: ...

    @abstractmethod
    def _hint(self, action: int) -> None: ...

    @abstractmethod
    def _panels(self) -> tuple[Panel, Panel | None]: ...

    @abstractmethod
    def _ending(self) -> str: ...

    def _adviser(self) -> Player:
        return self.game.adviser(seed=0)

    def _new_episode(self) -> Episode:
        return self.episode_type(self.game, seed_bits(self._seed), start=self._start)

    def _undo(self) -> None:
        if self.now.moves:
            self.episode = self.episode.up_to(self.now.moves - 1)
        elif self._earlier_episodes:
            self.episode = self._earlier_episodes.pop()
        self._begin_turn()

    def _begin_turn(self) -> None:
        self.note = ""


def sized(board: NDArray[Any]) -> Keywords:
    """Give the options that start a game from one board."""
    if board.ndim != 2:
        raise ValueError(f"board has shape {board.shape}, but must be one board")
    return {"board": board, "rows": board.shape[0], "columns": board.shape[1]}
