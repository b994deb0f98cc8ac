"""One game as a Gymnasium environment."""

from typing import Any

import gymnasium
import numpy as np
from numpy.typing import NDArray

from tilefall._pictures import Picture
from tilefall._seeds import seed_bits
from tilefall.envs._base import METADATA, Base, reset_options
from tilefall.envs._observations import row


class Env(Base, gymnasium.Env[Any, Any]):
    """One game of "2048" or "puyo": what `gymnasium.make` builds.

    The options are listed in docs/environments.md.
    """

    metadata = METADATA

    def __init__(self, game: str, **options: Any) -> None:
        super().__init__(game, options, num_envs=1, autoreset=None)
        self.metadata = dict(METADATA)  # SyncVectorEnv writes its autoreset mode here
        self.observation_space, self.action_space = self._spaces()

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Any, dict[str, Any]]:
        """Start a new game, from `options["board"]` if there is one."""
        [board] = reset_options(options, "board")
        self._batch.reset(None if seed is None else [seed_bits(seed)], None, board)
        super().reset(seed=None if seed is None else int(seed))
        return self._unbatch(*self._batch.observe())

    def step(self, action: Any) -> tuple[Any, float, bool, bool, dict[str, Any]]:
        """Play one action. A finished game stays as it is."""
        if not isinstance(action, int | np.integer) and np.ndim(action):
            raise ValueError(f"action is {action!r}, but must be a single number")
        observations, reward, terminated, truncated, masks, scores, _ = self._batch.step([action])
        observation, info = self._unbatch(observations, masks, scores)
        return observation, reward.item(), terminated.item(), truncated.item(), info

    def action_masks(self) -> NDArray[np.bool_]:
        """Tell which actions are legal."""
        return self._batch.masks().ravel()

    def render(self) -> Any:
        """Draw the game as text or as an RGB array, as `render_mode` says."""
        frames = self._frames()
        return frames and frames[0]

    def _picture(self) -> Picture:
        return next(self._each_picture())

    def _unbatch(
        self, observations: Any, masks: NDArray[np.int8], scores: NDArray[np.int64]
    ) -> tuple[Any, dict[str, Any]]:
        info = {"action_mask": masks[0], "score": scores.item()}
        return row(self._with_masks(observations, masks), 0), info
