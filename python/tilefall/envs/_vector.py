"""Many games as a Gymnasium vector environment, stepped in one call to the engine."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any

import gymnasium
import numpy as np
from gymnasium.vector import AutoresetMode
from gymnasium.vector.utils import batch_space
from numpy.typing import ArrayLike, NDArray

from tilefall._games.observations import row
from tilefall._pictures import Picture
from tilefall._seeds import seed_bits

from ._base import METADATA, Base, reset_options

Info = dict[str, Any]
Flags = NDArray[np.bool_]


class VectorEnv(Base, gymnasium.vector.VectorEnv[Any, Any, Any]):
    """Many games of one kind, such as "2048" or "puyo": what `gymnasium.make_vec` builds.

    The options are listed in docs/environments.md.
    """

    metadata = METADATA

    def __init__(
        self,
        game: str,
        num_envs: int = 1,
        *,
        autoreset_mode: AutoresetMode | str = AutoresetMode.NEXT_STEP,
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

    def __getstate__(self) -> dict[str, Any]:
        state = super().__getstate__()
        state["attributes"].pop("observation_space", None)
        return state

    def reset(
        self,
        *,
        seed: int | Sequence[int | None] | None = None,
        options: dict[str, Any] | None = None,
    ) -> tuple[Any, Info]:
        """Start new games: in the slots of `options["reset_mask"]`, from `options["board"]`.

        A list of seeds gives each slot the single environment's games for its seed. One seed is
        hashed with each slot's number.
        """
        board, mask = reset_options(options, "board", "reset_mask")
        if mask is not None:
            _check_mask(mask, self.num_envs)
        if isinstance(seed, np.ndarray):
            seed = seed.tolist()
        if isinstance(seed, Sequence) and not isinstance(seed, str | bytes):
            seeds = [
                None if each is None else seed_bits(each, f"seed[{slot}]")
                for slot, each in enumerate(seed)
            ]
            return self._batch.reset(seeds, mask, board)
        start = self._batch.reset(None if seed is None else seed_bits(seed), mask, board)
        super().reset(seed=None if seed is None else int(seed))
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

    def _picture(self) -> Picture:
        boards, scores = self._batch.boards(), self._batch.scores()
        return self._draw(boards, lambda slot: f"score {scores[slot]}")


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
