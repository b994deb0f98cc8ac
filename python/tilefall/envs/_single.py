"""One game as a Gymnasium environment."""

from __future__ import annotations

from typing import Any

import gymnasium
from numpy.typing import ArrayLike

from tilefall._games.game import Flags, Info, Keywords, Observation, refuse_unknown
from tilefall._pictures import Picture
from tilefall._support.seeds import EngineSeeds, seed_bits

from ._base import METADATA, Base


class Env(Base, gymnasium.Env[Any, Any]):
    """One game, such as "2048" or "puyo": what `gymnasium.make` builds."""

    metadata = METADATA

    def __init__(self, game: str, **options: Any) -> None:
        super().__init__(game, options, num_envs=1, autoreset=None)
        self.metadata = dict(METADATA)  # SyncVectorEnv writes its autoreset mode here
        self.observation_space, self.action_space = self._spaces()

    def reset(
        self, *, seed: int | None = None, options: Keywords | None = None
    ) -> tuple[Observation, Info]:
        """Start a new game, from any `board`, `pairs` and `garbage` that `options` gives."""
        options = options or {}
        refuse_unknown(options, self._game.start_options)
        start = self._start(self._reset_seeds(seed), options)
        if seed is not None:
            self._seed_generator(int(seed))
        return start

    def step(self, action: ArrayLike) -> tuple[Observation, float, bool, bool, Info]:
        """Play one action. A finished game stays as it is."""
        return self._batch.step(action)

    def action_masks(self) -> Flags:
        """Tell which actions are legal."""
        return self._batch.masks()

    def render(self) -> Any:
        """Draw the game as text or as an RGB array, as `render_mode` says."""
        return None if self.render_mode is None else self._frame(self._picture())

    def _seeds(self, seed: int | None) -> EngineSeeds:
        return None if seed is None else [seed_bits(seed)]

    def _picture(self) -> Picture:
        return self._game.picture(self._batch.boards(), f"score {self._batch.scores()}")
