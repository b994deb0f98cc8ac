"""The options and the player of 2048."""

from __future__ import annotations

from dataclasses import dataclass
from typing import ClassVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

from tilefall import _core
from tilefall._pictures.panel import VALUES
from tilefall._pictures.picture import Caption, Picture, draw
from tilefall.players import Choice, NTuple, default_rules, expectimax, search_settings

from ..game import Flags, Game, Keywords, Observation, Player, RandomPlayer

_CLASSIC = _core.RULES_2048["classic"]
_TILE_VALUES = np.array(VALUES, np.int64)


@dataclass(frozen=True)
class Expectimax(Player):
    game: Twenty48
    depth: int | None = None
    prune: float = _core.EXPECTIMAX_PRUNE
    downgrade: bool | None = None
    value: NTuple | None = None

    def __call__(self, observations: Observation, masks: Flags) -> ArrayLike:
        return np.asarray(self.choose(observations).action)

    def choose(self, observations: Observation) -> Choice:
        rules = self.game.own_options()
        del rules["rows"], rules["columns"]
        keywords = super().settings() | rules
        return expectimax(observations, exponents=True, threads=self.game.threads, **keywords)

    def settings(self) -> Keywords:
        return search_settings(win_tile=self.game.win_tile, **super().settings())


@dataclass(frozen=True, kw_only=True)
class Twenty48(Game):
    name = "2048"
    id = "tilefall/2048-v0"
    headline = "Largest tile"
    players: ClassVar = {
        "expectimax": Expectimax,
        "random": RandomPlayer,
    }

    rows: int = _core.SIZE_2048[0]
    columns: int = _core.SIZE_2048[1]
    rules: str = "classic"
    """To `configure`, the name of the defaults for the options that follow."""
    four_probability: float = _CLASSIC["four_probability"]
    spawn_on_noop: bool = _CLASSIC["spawn_on_noop"]
    win_tile: int | None = _CLASSIC["win_tile"]
    lose_when_full: bool = _CLASSIC["lose_when_full"]
    chain_merges: bool = _CLASSIC["chain_merges"]

    @classmethod
    def configure(cls, given: Keywords) -> Twenty48:
        return super().configure(default_rules(given) | given)

    def stall_steps(self) -> int | None:
        """Moves that merge nothing fill the board, and then `spawn_on_noop` allows endless more."""
        if not self.spawn_on_noop or self.lose_when_full or self.max_illegal_actions is None:
            return None
        return self.rows * self.columns + self.max_illegal_actions

    def picture(self, observations: Observation, caption: Caption) -> Picture:
        return draw(observations, "exponents", caption=caption)

    def board(self, observation: Observation) -> NDArray[np.int64]:
        return np.asarray(_TILE_VALUES[observation])

    def figure(self, observations: Observation, chains: NDArray[np.int64]) -> NDArray[np.int64]:
        exponents: NDArray[np.int64] = observations.max(axis=(1, 2)).astype(np.int64)
        return 1 << exponents
