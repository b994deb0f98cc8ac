"""What the games that people play share: an environment, its history, and the keys for both."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from itertools import pairwise
from typing import Any, ClassVar, NamedTuple

from tilefall._games import Game, Options
from tilefall._pictures import Picture, Replay
from tilefall._pictures.panel import Panel
from tilefall.envs import Env


class Position(NamedTuple):
    """A moment of a game, as shown and as saved."""

    observation: Any
    score: int
    moves: int
    over: bool
    action: int | None
    """The one that led here."""
    state: bytes


class Scene(NamedTuple):
    """What the player sees."""

    heading: tuple[str, int, int]
    """The name of the game, the score and the number of moves."""
    board: Panel
    hand: Panel | None
    """What the player steers above the board."""
    status: str
    over: bool = False


class Session(ABC):
    """A game that answers to keys. Every rule is its environment's.

    Args:
        options: Those of the environment, and of its `reset` but for the board.
        board: Where the game starts, in any form that the subclass takes, or None.
    """

    game: ClassVar[Game]
    auto_seconds: ClassVar[float]
    """The pause before each move of the built-in player."""
    controls: ClassVar[Mapping[str, str]]
    """Keys, and what they do."""
    buttons: ClassVar[Mapping[str, str]]
    """For a mouse: the key that each button presses, and what it does."""
    mouse: ClassVar[str]
    """How else a mouse plays."""
    commands: ClassVar[Mapping[str, str]] = {"?": "hint", "u": "undo", "r": "restart"}

    def __init__(self, seed: int | None, options: Options, board: Any = None) -> None:
        options = dict(options) if board is None else self._starting(board, dict(options))
        self._start = {name: options.pop(name, None) for name in self.game.start_options}
        self._env = Env(self.game.name, **options)
        self._seed = seed
        self._rules = self.game.options(options)
        for name in ("observation", "observation_key", "max_episode_steps"):
            if self._rules[name] != self.game.options({})[name]:
                raise ValueError(f"{name} is an option for agents, and not for play")
        self._history: list[Position] = []
        self._unshown: list[Scene] = []
        self._restart()

    @property
    def now(self) -> Position:
        return self._history[-1]

    def press(self, key: str) -> None:
        """Obey a key, or ignore it. Even a restart can be undone."""
        self._note = ""
        if key == "r":
            self._restart()
        elif key == "u" and len(self._history) > 1:
            self._history.pop()
            self._env.restore_state(self.now.state, same_future=True)
            self._begin_turn()
        elif key == "?" and not self.now.over:
            self._hint(self.best_action())
        elif not self.now.over:
            self._steer(key)

    def point(self, column: int) -> None:  # noqa: B027
        """Follow a mouse over the board, if the game has anything to aim."""

    def play(self, action: int) -> None:
        """Make a legal move."""
        before = self._env._batch.scores()
        moves = self.now.moves + 1
        seen, _, over, _, info = self._env.step(action)
        score = self.now.score + info["score"] - before
        self._record(seen if over else self._dealt(seen, moves), score, moves, over, action)

    def best_action(self) -> int:
        """Ask the built-in player."""
        return self.game.hint(self.now.observation, self._env.action_masks(), self._rules)

    def scene(self) -> Scene:
        """Show the game as it stands."""
        status = self._ending() if self.now.over else self._note
        return Scene(self._heading(self.now.score), *self._panels(), status, self.now.over)

    def animation(self) -> list[Scene]:
        """Hand over the scenes that lead up to the present one, if they have not been shown."""
        scenes = self._unshown
        self._unshown = []
        return scenes

    def picture(self) -> Picture:
        return self._picture(self.now)

    def replay(self) -> Replay:
        """Replay the game since its start, without the moves that were undone."""
        positions = self._history[-1 - self.now.moves :]
        replay = Replay([self._picture(positions[0])])
        for before, after in pairwise(positions):
            self._replay_move(replay, before, after)
        return replay

    @abstractmethod
    def position(self) -> dict[str, Any]:
        """Name the parts of the position, in the form that the game's functions take."""

    @abstractmethod
    def _starting(self, board: Any, options: Options) -> Options:
        """Add to the options what it takes to start from a board: at least itself and its size."""

    @abstractmethod
    def _steer(self, key: str) -> None: ...

    @abstractmethod
    def _hint(self, action: int) -> None: ...

    @abstractmethod
    def _panels(self) -> tuple[Panel, Panel | None]: ...

    @abstractmethod
    def _ending(self) -> str: ...

    def _dealt(self, seen: Any, moves: int) -> Any:
        """Change what the environment dealt after so many moves, if the start says otherwise."""
        return seen

    def _replay_move(self, replay: Replay, before: Position, after: Position) -> None:
        replay.add(self._picture(after))

    def _picture(self, position: Position) -> Picture:
        caption = f"move {position.moves:,}, score {position.score:,}"
        return self._env._draw(position.observation, caption)

    def _heading(self, score: int) -> tuple[str, int, int]:
        return self.game.name.title(), score, self.now.moves

    def _begin_turn(self) -> None:
        self._note = ""

    def _restart(self) -> None:
        seen, info = self._env.reset(seed=self._seed, options={"board": self._start["board"]})
        self._record(self._dealt(seen, 0), 0, 0, not info["action_mask"].any(), None)

    def _record(self, seen: Any, score: int, moves: int, over: bool, action: int | None) -> None:
        self._history.append(Position(seen, score, moves, over, action, self._env.save_state()))
        self._begin_turn()


def sized(board: Any) -> Options:
    """Give the options that start a game from one board."""
    if board.ndim != 2:
        raise ValueError(f"board has shape {board.shape}, but must be one board")
    return {"board": board, "rows": board.shape[0], "columns": board.shape[1]}
