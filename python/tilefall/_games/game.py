"""What a game and a built-in player must tell Python, and the options that all games share."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, fields, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any, ClassVar, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from tilefall import _core
from tilefall._pictures.picture import Caption, Picture
from tilefall._support.errors import ArgumentError
from tilefall._support.seeds import EngineSeeds, seed_bits

if TYPE_CHECKING:
    from typing_extensions import Self

Keywords = dict[str, Any]
"""Values by name, as a user gives or reads them."""
Observation: TypeAlias = Any
"""An array, or a dict of observations. The game and its options decide which."""
Info = dict[str, Any]
Flags = NDArray[np.bool_]
Policy = Callable[[Observation, Flags], ArrayLike]
"""From a batch of observations and their action masks to an action for each."""

RENDER_MODES = ["ansi", "rgb_array"]


@dataclass(frozen=True, kw_only=True)
class Game(ABC):
    """A game, whose fields are its options. The engine has its rules, and checks most options."""

    name: ClassVar[str]
    """What users and the engine call it."""
    id: ClassVar[str]
    """What Gymnasium calls it."""
    headline: ClassVar[str]
    """What `figure` measures."""
    players: ClassVar[Mapping[str, type[Player]]]
    """The first that can play with the options gives the hints."""
    seats: ClassVar[int] = 1
    start_options: ClassVar[Mapping[str, Callable[[Any], Any]]] = {"board": lambda board: board}
    """What `reset` may start from, in the engine's order, and how to read it."""
    evaluation_steps: ClassVar[int | None] = None
    """Where `evaluate` stops a game, unless told otherwise."""

    observation: str = "default"
    observation_key: str | None = None
    mask_key: str | None = None
    illegal_action: str = "ignore"
    illegal_penalty: float = 0.0
    max_illegal_actions: int | None = 100
    max_episode_steps: int | None = None
    render_mode: str | None = None
    threads: int | None = None

    @abstractmethod
    def picture(self, observations: Observation, caption: Caption) -> Picture:
        """Draw one default observation, or a batch."""

    @abstractmethod
    def board(self, observation: Observation) -> NDArray[Any]:
        """Take the board from a default observation, in the form that the game's functions take."""

    @abstractmethod
    def figure(self, observations: Observation, chains: NDArray[np.int64]) -> NDArray[np.int64]:
        """Rate finished games, from their last default observations and their longest chains."""

    @classmethod
    def configure(cls, given: Keywords) -> Self:
        """Read a user's options."""
        refuse_unknown(given, [field.name for field in fields(cls)])
        limit = given.get("max_episode_steps")
        if limit is not None and np.array_equal(limit, -1):  # Gymnasium's way to ask for no limit
            given = given | {"max_episode_steps": None}
        return cls(**given)

    def __post_init__(self) -> None:
        """Check the options that the engine does not see."""
        if self.render_mode not in (None, *RENDER_MODES):
            raise ValueError(
                f"render_mode is {self.render_mode!r}, but must be 'ansi', 'rgb_array' or None"
            )
        key = self.observation_key
        if not isinstance(key, str | None) or key == "action_mask":
            raise ValueError(
                f"observation_key is {key!r}, but must be a string other than 'action_mask'"
            )
        mask_key = self.mask_key
        if mask_key is not None and (not isinstance(mask_key, str) or key in (None, mask_key)):
            raise ValueError(
                f"mask_key is {mask_key!r}, but must be a string, and needs a different one "
                "as observation_key"
            )

    def stall_steps(self) -> int | None:
        """Tell how many legal steps in a row with no points show that a game is stuck, if any."""
        return None

    def own_options(self) -> Keywords:
        """Return the options that not all games have."""
        return {name: value for name, value in vars(self).items() if name not in SHARED_OPTIONS}

    def options(self) -> Keywords:
        """Return every option, the game's own first."""
        return self.own_options() | vars(self)

    def with_default_observations(self) -> Self:
        return replace(self, observation="default", observation_key=None, mask_key=None)

    def player(self, name: str, seed: int, **settings: object) -> Player:
        """Set up one of `players`."""
        return self.players[name].set_up(name, self, seed, **settings)

    def adviser(self, seed: int) -> Player:
        """Set up the player that gives hints."""
        options = self.options().items()
        able = [each for each in self.players.values() if each.requires.items() <= options]
        return able[0](self, seed)

    def batch(
        self,
        rows: int,
        autoreset: str | None,
        *,
        opposed: bool = False,
        batch_type: type[_core.Batch] = _core.Batch,
    ) -> _core.Batch:
        """Set up games in the engine, with a row for each seat, or if `opposed` for the first."""
        sizes = {"num_envs": rows, "autoreset_mode": autoreset, "opposed": opposed}
        return batch_type(self.name, vars(self) | sizes, seed_bits(None))

    def env_batch(self, num_envs: int, autoreset: str | None) -> _core.Batch:
        """Set up the games of an environment, with any opponent that the options name."""
        return self.batch(num_envs, autoreset)

    def update(self, env_batch: _core.Batch) -> None:  # noqa: B027
        """Apply to an environment's running games the options that can change, or raise."""

    def reset(
        self, batch: _core.Batch, seeds: EngineSeeds, start: Keywords, mask: Flags | None = None
    ) -> tuple[Observation, Info]:
        """Start new games from any `start_options`, in the rows of the mask or in all."""
        parts = [read(start.get(name)) for name, read in self.start_options.items()]
        return batch.reset(seeds, mask, *parts)


SHARED_OPTIONS = {field.name: field.default for field in fields(Game)}


@dataclass(frozen=True)
class Player(ABC):
    """A built-in policy. The fields that a subclass adds are the settings that a user may give."""

    requires: ClassVar[Mapping[str, object]] = {"observation": "default", "observation_key": None}
    """The values that it needs options of the game to have."""

    game: Game
    seed: int

    @abstractmethod
    def __call__(self, observations: Observation, masks: Flags) -> ArrayLike:
        """Choose an action for one game, or for each of a batch."""

    @classmethod
    def set_up(cls, name: str, game: Game, seed: int, **settings: object) -> Self:
        """Make the player, if it has these settings and can play with the game's options."""
        for setting in settings:
            if setting not in cls.setting_names():
                raise ArgumentError(setting, f"is no setting of {name}")
        for option, required in cls.requires.items():
            if (value := getattr(game, option)) != required:
                raise ValueError(f"{option} is {value!r}, but must be {required!r} for {name}")
        return cls(game, seed, **settings)

    @classmethod
    def setting_names(cls) -> list[str]:
        return [field.name for field in fields(cls) if field.name not in ("game", "seed")]

    def settings(self) -> Keywords:
        """Return the settings that it really plays with."""
        return {name: getattr(self, name) for name in self.setting_names()}


class RandomPlayer(Player):
    """Takes any legal action, in any game."""

    requires: ClassVar[Mapping[str, object]] = {}

    @cached_property
    def _rng(self) -> np.random.Generator:
        return np.random.default_rng(self.seed)

    def __call__(self, observations: Observation, masks: Flags) -> ArrayLike:
        actions: NDArray[np.intp] = (masks + self._rng.random(masks.shape)).argmax(axis=-1)
        return actions


def refuse_unknown(given: Keywords, known: Collection[str]) -> None:
    for name in given:
        if name not in known:
            # TorchRL tries keywords of its own, and gives one up only on these words.
            raise TypeError(
                f"{name!r} is no option here (unexpected keyword argument {name!r}); "
                f"the options are {', '.join(known)}"
            )
