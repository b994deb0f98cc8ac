"""Many games as a Gymnasium vector environment, stepped in one call to the engine."""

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

from tilefall._games.observations import row
from tilefall._pictures import Picture
from tilefall._seeds import SlotSeed, slot_seeds

from ._base import METADATA, Base

Info = dict[str, Any]
Flags = NDArray[np.bool_]


class VectorEnv(Base, gymnasium.vector.VectorEnv[Any, Any, Any]):
    """Many games of one kind, such as "2048" or "puyo": what `gymnasium.make_vec` builds.

    The options are listed in docs/environments.md.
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
        options: dict[str, Any] | None = None,
    ) -> tuple[Any, Info]:
        """Start new games: in the slots of `options["reset_mask"]`, or in all.

        They start from any `board`, `pairs` and `garbage` that `options` gives.

        A list of seeds gives each slot the single environment's games for its seed. One seed is
        hashed with each slot's number.
        """
        options = self._reset_options(options, "reset_mask")
        if (mask := options["reset_mask"]) is not None:
            _check_mask(mask, self.num_envs)
        start = self._start(seed, options, mask)
        self._note_seed(np.asarray(seed, object).tolist(), mask)
        return start

    def step(self, actions: ArrayLike) -> tuple[Any, NDArray[np.float64], Flags, Flags, Info]:
        """Play one action in each game. If any action is refused, no game has moved."""
        return self._batch.step(actions)

    def action_masks(self) -> Flags:
        """Tell which actions are legal in each game."""
        return self._batch.masks()

    def render(self) -> tuple[Any, ...] | None:
        """Draw each game as text or as an RGB array, as `render_mode` says."""
        if self.render_mode is None:
            return None
        boards, scores = self._batch.boards(), self._batch.scores()
        return tuple(
            self._frame(self._draw(row(boards, slot), f"score {score}"))
            for slot, score in enumerate(scores)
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
        if name in self._options and not hasattr(self, name):
            return (self._options[name],) * self.num_envs
        value = getattr(self, single(name))
        if inspect.ismethod(value):
            raise AttributeError(f"method is {name!r}, but must be 'action_masks' or 'render'")
        each = name == "np_random_seed" and isinstance(value, tuple)
        return value if each else (value,) * self.num_envs

    def get_attr(self, name: str) -> tuple[Any, ...]:
        """Return each game's value of an attribute or option."""
        return self.call(name)

    def set_attr(self, name: str, values: Any) -> None:
        """Give the games an attribute of your own: one value, or a list or tuple with one each."""
        each = tuple(values) if isinstance(values, list | tuple) else (values,) * self.num_envs
        if len(each) != self.num_envs:
            raise ValueError(f"values has length {len(each)}, but must have {self.num_envs}")
        if name in self._options or hasattr(self, name):
            raise ValueError(f"{name} belongs to the whole environment, and not to each game")
        self._slot_attributes = {**self._slot_attributes, name: each}

    def _seeds(self, seed: SlotSeed) -> int | list[int | None] | None:
        return slot_seeds(seed)

    def _note_seed(self, seed: Any, mask: Flags | None) -> None:
        """Keep `np_random_seed` true: the one seed, or each slot's own if any has one."""
        known: Any = self._np_random_seed
        if not isinstance(seed, list):
            super().reset(seed=None if seed is None else int(seed))
            if seed is None or mask is None or not isinstance(known, tuple):
                return
        own = list(known) if isinstance(known, tuple) else [None] * self.num_envs
        for slot in range(self.num_envs) if mask is None else np.flatnonzero(mask):
            if not isinstance(seed, list):
                own[slot] = None
            elif seed[slot] is not None:
                own[slot] = int(seed[slot])
        if any(each is not None for each in own):
            _ = self.np_random  # Made later, it would write its own seed over these.
            self._np_random_seed = tuple(own)  # type: ignore[assignment]

    def _picture(self) -> Picture:
        boards, scores = self._batch.boards(), self._batch.scores()
        return self._draw(boards, lambda slot: f"score {scores[slot]}")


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
