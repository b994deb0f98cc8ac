"""Many games as a Gymnasium vector environment, stepped in one call to the engine."""

from __future__ import annotations

import inspect
from collections.abc import Mapping
from functools import cached_property
from types import MappingProxyType
from typing import Any

import gymnasium
import numpy as np
from gymnasium.vector import AutoresetMode
from gymnasium.vector.utils import batch_space
from numpy.typing import ArrayLike, NDArray

from tilefall._games.game import Flags, Info, Keywords, Observation, refuse_unknown
from tilefall._games.observations import row
from tilefall._pictures import Picture
from tilefall._support.seeds import EngineSeeds, SlotSeed, slot_seeds

from ._base import CHANGEABLE, METADATA, Base


class VectorEnv(Base, gymnasium.vector.VectorEnv[Any, Any, Any]):
    """Many games of one kind, such as "2048" or "puyo": what `gymnasium.make_vec` builds.

    `autoreset_mode` is "NextStep", "SameStep" or "Disabled".
    """

    metadata = METADATA
    _rebuilt = (*Base._rebuilt, "observation_space")
    _slot_attributes: Mapping[str, tuple[Any, ...]] = MappingProxyType({})

    def __init__(
        self,
        game: str,
        num_envs: int = 1,
        *,
        autoreset_mode: AutoresetMode | str = AutoresetMode.NEXT_STEP,
        disable_env_checker: bool | None = None,  # `make` takes it, and there is none to disable.
        **options: Any,
    ) -> None:
        mode = _autoreset_mode(autoreset_mode)
        super().__init__(game, options, num_envs, mode.value)
        self.num_envs = int(num_envs)
        self.metadata = METADATA | {"autoreset_mode": mode}
        self.single_observation_space, self.single_action_space = self._spaces()
        self.action_space = batch_space(self.single_action_space, self.num_envs)

    @cached_property
    def observation_space(self) -> gymnasium.Space[Any]:  # type: ignore[override]
        """Made on first use, and left out of pickles: its bounds outweigh the games many times."""
        return batch_space(self.single_observation_space, self.num_envs)

    @cached_property
    def autoreset_mode(self) -> AutoresetMode:
        """What becomes of a slot whose episode has ended."""
        return AutoresetMode(self.metadata["autoreset_mode"])

    def reset(
        self,
        *,
        seed: SlotSeed = None,
        options: Keywords | None = None,
    ) -> tuple[Observation, Info]:
        """Start new games: in the slots of `options["reset_mask"]`, or in all.

        They start from any `board`, `pairs` and `garbage` that `options` gives.

        A list of seeds gives each slot the single environment's games for its seed. One seed is
        hashed with each slot's number.
        """
        options = options or {}
        refuse_unknown(options, [*self._game.start_options, "reset_mask"])
        if (mask := options.get("reset_mask")) is not None:
            _check_mask(mask, self.num_envs)
        seeds = self._reset_seeds(seed)
        reseeded = mask if self._started else None  # The first reset starts every slot.
        start = self._start(seeds, options, mask)
        if isinstance(seeds, list):
            self._record_slot_seeds(np.asarray(seed, object).tolist(), seeds, reseeded)
        elif seed is not None:
            self._record_shared_seed(np.asarray(seed).item(), reseeded)
        return start

    def step(
        self, actions: ArrayLike
    ) -> tuple[Observation, NDArray[np.float64], Flags, Flags, Info]:
        """Play one action in each game. If any action is refused, no game has moved."""
        return self._batch.step(actions)

    def action_masks(self) -> Flags:
        """Tell which actions are legal in each game."""
        return self._batch.masks()

    def render(self) -> tuple[Any, ...] | None:
        """Draw each game as text or as an RGB array, as `render_mode` says."""
        if self.render_mode is None:
            return None
        boards = self._batch.boards()
        return tuple(
            self._frame(self._game.picture(row(boards, slot), f"score {score}"))
            for slot, score in enumerate(self._batch.scores())
        )

    def call(self, name: str, *args: Any, **kwargs: Any) -> tuple[Any, ...]:
        """Return each game's value of an attribute or option, or its answer if that is callable.

        Of the environment's own methods, `action_masks` and `render` have an answer for each game.
        """
        if name in ("action_masks", "render"):
            answers = getattr(self, name)(*args, **kwargs)
            return (None,) * self.num_envs if answers is None else tuple(answers)
        if name in self._slot_attributes:
            values = self._slot_attributes[name]
            return tuple(each(*args, **kwargs) if callable(each) else each for each in values)
        value = getattr(self, single(name))
        if inspect.ismethod(value) and name not in self._option_names:
            raise AttributeError(f"method is {name!r}, but must be 'action_masks' or 'render'")
        if name == "np_random_seed" and isinstance(value, tuple):
            return value
        return (value,) * self.num_envs

    def get_attr(self, name: str) -> tuple[Any, ...]:
        """Return each game's value of an attribute or option."""
        return self.call(name)

    def set_attr(self, name: str, values: object) -> None:
        """Set an attribute of your own: one value, or a list or tuple with one for each game.

        `opponent` and `render_mode` can be set too, to one value for all games.
        """
        each = tuple(values) if isinstance(values, list | tuple) else (values,) * self.num_envs
        if len(each) != self.num_envs:
            raise ValueError(f"values has length {len(each)}, but must have {self.num_envs}")
        if not hasattr(self, name):
            self._slot_attributes = {**self._slot_attributes, name: each}
        elif name not in CHANGEABLE:
            raise ValueError(f"{name} belongs to the whole environment, and cannot be set here")
        elif each.count(each[0]) != self.num_envs:
            raise ValueError(f"{name} belongs to the whole environment, and must be one value")
        else:
            setattr(self, name, each[0])

    def _is_option(self, name: str) -> bool:
        if name in ("num_envs", "autoreset_mode"):
            return "num_envs" in vars(self)  # Until the constructor has set it, anything goes.
        return super()._is_option(name)

    def _seeds(self, seed: SlotSeed) -> EngineSeeds:
        return slot_seeds(seed)

    def _check_starts(self, starts: list[Keywords]) -> None:
        """Raise what resets with these options would raise, by trying them on other games."""
        game, given, num_envs, _ = self._arguments
        trial = VectorEnv(game, num_envs, autoreset_mode=self.autoreset_mode, **given)
        for options in starts:
            trial.reset(options=options)

    def _own_seeds(self) -> list[int | None]:
        """Return the seed that a list gave to each slot, or None where none did."""
        seeds: object = self._np_random_seed
        return list(seeds) if isinstance(seeds, tuple) else [None] * self.num_envs

    def _record_shared_seed(self, seed: int, mask: Flags | None) -> None:
        """Seed `np_random`. Slots that were not reset keep any seeds of their own on record."""
        kept: list[int | None] = []
        if mask is not None:
            kept = [
                None if reset else own for own, reset in zip(self._own_seeds(), mask, strict=True)
            ]
        self._seed_generator(seed)
        if any(own is not None for own in kept):
            self._np_random_seed = tuple(kept)  # type: ignore[assignment]

    def _record_slot_seeds(
        self, given: list[int | None], used: list[int | None], mask: Flags | None
    ) -> None:
        """Put each slot's new seed in `np_random_seed`, and seed `np_random` from them all."""
        slots = range(self.num_envs) if mask is None else np.flatnonzero(mask).tolist()
        seeded = [slot for slot in slots if used[slot] is not None]
        if not seeded:
            return
        own = self._own_seeds()
        for slot in seeded:
            seed = given[slot]
            own[slot] = used[slot] if seed is None else int(seed)
        self._np_random_seed = tuple(own)  # type: ignore[assignment]
        # NumPy takes an array of 32-bit words whole, and any other an entry at a time.
        words = np.array([used[slot] for slot in seeded], "<u8").view("<u4")
        self._np_random = np.random.default_rng(words)

    def _picture(self) -> Picture:
        scores = self._batch.scores()
        return self._game.picture(self._batch.boards(), lambda slot: f"score {scores[slot]}")


def single(name: str) -> str:
    """Name the attribute of a vector environment that holds one game's attribute."""
    return f"single_{name}" if name in ("observation_space", "action_space") else name


def _autoreset_mode(mode: AutoresetMode | str) -> AutoresetMode:
    try:
        return AutoresetMode(mode)
    except ValueError:
        names = [each.value for each in AutoresetMode]
        raise ValueError(f"autoreset_mode is {mode!r}, but must be one of {names}") from None


def _check_mask(mask: object, num_envs: int) -> None:
    """Hold a reset mask to Gymnasium's terms, on which its wrappers rely."""
    if not isinstance(mask, np.ndarray) or mask.dtype != np.bool_:
        raise TypeError(f"reset_mask is {mask!r}, but must be a NumPy array of bool")
    if mask.shape != (num_envs,):
        raise ValueError(f"reset_mask has shape {mask.shape}, but must have shape ({num_envs},)")
    if not mask.any():
        raise ValueError("reset_mask is all False, but must choose at least one game")
