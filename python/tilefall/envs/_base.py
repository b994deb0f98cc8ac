"""What the single and the vector environment share: a batch of games in the engine."""

from __future__ import annotations

import copy
import pickle
import zlib
from collections.abc import Set
from typing import Any

import cloudpickle
import numpy as np
from gymnasium import Space, spaces
from gymnasium.envs.registration import EnvSpec
from gymnasium.utils import seeding
from numpy.typing import ArrayLike, NDArray

from tilefall import _core
from tilefall._games.catalogue import GAMES, find
from tilefall._games.game import RENDER_MODES, Flags, Game, Info, Keywords, Observation
from tilefall._pictures import Picture
from tilefall._support.formats import Format
from tilefall._support.seeds import EngineSeeds, SlotSeed

from ._spaces import observation_space

Frame = str | NDArray[np.uint8]

METADATA: dict[str, Any] = {"render_modes": RENDER_MODES, "render_fps": 4}

CHANGEABLE = ("opponent", "render_mode")
"""The options that may change while games are running."""

_ASSIGNED = -1
"""Gymnasium's `np_random_seed` once a generator has been assigned to `np_random`."""

# Checked along with the options. Any other attribute is a user's, and may refer to the environment.
_CHECKED = {"num_envs", "metadata", "render_mode", "autoreset_mode", "spec", "closed"}
_CHECKED |= {f"{each}{use}_space" for each in ("", "single_") for use in ("action", "observation")}
_CHECKED |= {"_np_random", "_np_random_seed", "_started"}


def _sealed(arguments: tuple[object, ...], games: bytes, attributes: Keywords) -> Keywords:
    own = {name: value for name, value in attributes.items() if name in _CHECKED}
    settings = cloudpickle.dumps((arguments, own), protocol=4)  # A `spec` may hold a lambda.
    return {
        "settings": settings,
        "checksum": zlib.crc32(settings),
        "games": games,
        "attributes": {name: value for name, value in attributes.items() if name not in own},
    }


def _opened(state: Keywords, part: str) -> Any:
    if zlib.crc32(state[part]) != state["checksum"]:
        raise ValueError("the pickle is damaged: its options are not as they were saved")
    return pickle.loads(state[part])


def _seal_attributes(state: Keywords) -> Keywords:
    """Format 1 had a checksum over the arguments alone."""
    arguments = _opened(state, "arguments")
    attributes = state["attributes"]
    _, _, num_envs, autoreset = arguments
    if autoreset is not None and attributes["num_envs"] != num_envs:
        raise ValueError("the pickle is damaged: num_envs is not as it was saved")
    return _sealed(arguments, state["games"], attributes)


_FORMAT = Format("pickle", (_seal_attributes,))


def _copied(value: object, memo: dict[int, object]) -> object:
    """Copy an attribute as `deepcopy` does, but share what only describes the environment."""
    if id(value) in memo:
        return memo[id(value)]
    if isinstance(value, np.random.Generator):
        twin = pickle.loads(pickle.dumps(value))  # In half the time of `deepcopy`.
    elif type(value) in (spaces.Box, spaces.Discrete, spaces.MultiDiscrete, EnvSpec):
        twin = copy.copy(value)
        if isinstance(twin, Space):
            twin._np_random = copy.deepcopy(twin._np_random, memo)
    else:
        return copy.deepcopy(value, memo)
    memo[id(value)] = twin
    return twin


class Base:
    """A batch of games with its options, seeds, saved state and pictures.

    The games' random streams are in the engine. Gymnasium's `np_random` and `np_random_seed` give
    them their seeds wherever the caller gives none.
    """

    render_mode: str | None
    _arguments: tuple[str, Keywords, int, str | None]
    _game: Game
    _batch: _core.Batch
    _started: bool
    _np_random: np.random.Generator | None
    _np_random_seed: int | None
    _option_names: Set[str] = frozenset()
    _rebuilt: tuple[str, ...] = ("_arguments", "_game", "_option_names", "_batch")
    """Left out of a pickle, so that its format does not depend on private attributes."""

    def __init__(self, game: str, given: Keywords, num_envs: int, autoreset: str | None) -> None:
        self._build(game, given, num_envs, autoreset)
        self._seed_generator(None)

    def _build(self, game: str, given: Keywords, num_envs: int, autoreset: str | None) -> None:
        """Set up all that follows from the constructor's arguments."""
        options = find(game).configure(given)
        vars(self).update(
            _arguments=(game, given, num_envs, autoreset),
            _game=options,
            _batch=options.env_batch(num_envs, autoreset),
            _option_names=frozenset(vars(options)),
            _started=False,
            render_mode=options.render_mode,
        )

    def save_state(self) -> bytes:
        """Return the games in progress, with their random streams."""
        return self._batch.save()

    def snapshots(self) -> NDArray[np.uint8]:
        """Return a row of bytes for each game, to clone games by indexing.

        The rows are for this release alone. To store games, use `save_state`.
        """
        return self._batch.snapshots()

    def restore_state(
        self, state: bytes | ArrayLike, *, seed: SlotSeed = None, same_future: bool = False
    ) -> None:
        """Go back to saved games, from here or from an environment with the same rules.

        What a player can see comes back. The rest is drawn afresh, so that a search cannot learn
        the real future.

        Args:
            state: What `save_state` returned, or a row of `snapshots` for each game here.
            seed: Picks that draw, in any form that `reset` takes. Without one, `np_random` does.
            same_future: Bring back the random streams too, for a checkpoint or an undo.

        Raises:
            ValueError: The state is damaged, newer or of other games. No game has changed.
        """
        if same_future:
            if seed is not None:
                raise ValueError(f"seed is {seed!r}, but must be None with same_future=True")
            self._batch.restore(state, None)
        elif seed is None:
            self._batch.restore(state, self._draw_seed())
        else:
            self._batch.restore(state, self._fill_seeds(self._seeds(seed)))
        if not self._started:
            self._started = True

    def __setattr__(self, name: str, value: object) -> None:
        """Let an option take effect, or refuse it. Other attributes are ordinary."""
        if self._is_option(name):
            if name in CHANGEABLE:
                self._change_option(name, value)
            elif not np.array_equal(np.asarray(value, object), getattr(self, name)):
                raise ValueError(f"{name} cannot change: make a new environment")
        super().__setattr__(name, value)

    def __repr__(self) -> str:
        return f"{type(self).__name__}({self._game.id})\n{self._picture().text()}"

    __str__ = __repr__

    def __getstate__(self) -> dict[str, Any]:
        kept = self._not_rebuilt(vars(self))
        return {"format": _FORMAT.version} | _sealed(self._arguments, self.save_state(), kept)

    def __setstate__(self, state: dict[str, Any]) -> None:
        try:
            state = _FORMAT.current(state.get("format"), state)
            arguments, own = _opened(state, "settings")
            games = state["games"]
            attributes = state["attributes"] | own
        except (AttributeError, KeyError, TypeError) as error:
            raise ValueError(f"the pickle is damaged: {error!r}") from None
        self._build(*arguments)
        self.restore_state(games, same_future=True)
        vars(self).update(self._not_rebuilt(attributes))

    def __deepcopy__(self, memo: dict[int, object]) -> Base:
        game, given, num_envs, autoreset = self._arguments
        if any(map(callable, given.values())):  # An opponent may keep a state, even in a closure.
            given = pickle.loads(cloudpickle.dumps(given))
        twin = memo[id(self)] = object.__new__(type(self))
        twin._build(game, given, num_envs, autoreset)
        twin._batch.restore(self.save_state(), None)
        for name, value in self._not_rebuilt(vars(self)).items():
            vars(twin)[name] = _copied(value, memo)
        return twin

    def _not_rebuilt(self, attributes: Keywords) -> Keywords:
        """Leave out the attributes that follow from the constructor's arguments."""
        rebuilt = {*self._rebuilt, *(self._option_names - _CHECKED)}
        return {name: value for name, value in attributes.items() if name not in rebuilt}

    def _is_option(self, name: str) -> bool:
        return name in self._option_names

    def _change_option(self, name: str, value: object) -> None:
        game, given, num_envs, autoreset = self._arguments
        given = given | {name: value}
        changed = self._game.configure(given)
        changed.update(self._batch)
        self._game = changed
        self._arguments = game, given, num_envs, autoreset

    def _seeds(self, seed: Any) -> EngineSeeds:
        """Check a seed as the user gave it."""
        raise NotImplementedError

    def _seed_generator(self, seed: int | None) -> None:
        """Set `np_random` and `np_random_seed`, from fresh entropy if there is no seed."""
        self._np_random, self._np_random_seed = seeding.np_random(seed)

    def _draw_seed(self) -> int:
        if self._np_random is None:
            self._np_random, _ = seeding.np_random()
        return self._np_random.bit_generator.random_raw()

    def _fill_seeds(self, seeds: EngineSeeds) -> EngineSeeds:
        """Draw from `np_random` each seed that is missing."""
        if seeds is None:
            return self._draw_seed()
        if isinstance(seeds, list) and None in seeds:
            return [self._draw_seed() if seed is None else seed for seed in seeds]
        return seeds

    def _default_seed(self) -> int | None:
        """Return the seed of a reset that is given none: `np_random_seed`, the first time."""
        if self._started or self._np_random_seed == _ASSIGNED:
            return None
        return self._np_random_seed

    def _reset_seeds(self, seed: SlotSeed) -> EngineSeeds:
        """Choose the seeds of a reset. Running streams carry on, unless a generator is assigned."""
        seeds = self._seeds(self._default_seed() if seed is None else seed)
        if self._started and self._np_random_seed != _ASSIGNED:
            return seeds
        return self._fill_seeds(seeds)

    def _start(
        self, seeds: EngineSeeds, options: Keywords, mask: Flags | None = None
    ) -> tuple[Observation, Info]:
        """Reset the engine's games."""
        start = self._game.reset(self._batch, seeds, options, mask)
        if not self._started:
            self._started = True
        return start

    def _spaces(self) -> tuple[Space[Any], Space[Any]]:
        """Return one game's observation space and action space."""
        return observation_space(self._batch, self._game), spaces.Discrete(self._batch.actions)

    def _frame(self, picture: Picture) -> Frame:
        return picture.text() if self.render_mode == "ansi" else picture.rgb()

    def _picture(self) -> Picture:
        raise NotImplementedError

    def _repr_svg_(self) -> str:
        return self._picture().svg()

    def _repr_html_(self) -> str:
        return self._picture()._repr_html_()


class _Option:
    """An option, read as an attribute. A `__getattr__` would slow down every other attribute."""

    def __init__(self, name: str) -> None:
        self._name = name

    def __get__(self, env: Base | None, owner: type[Base]) -> object:
        if env is None:
            return self
        if self._name not in env._option_names:
            raise AttributeError(f"{owner.__name__!r} object has no attribute {self._name!r}")
        return getattr(env._game, self._name)


for _game in GAMES.values():
    for _name in _game().options().keys() - _CHECKED:
        setattr(Base, _name, _Option(_name))
