"""The options and the players of Puyo."""

from dataclasses import dataclass
from typing import ClassVar, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from tilefall import _core
from tilefall._pictures import Trace
from tilefall._pictures.picture import Caption, Picture, draw
from tilefall.players import beam
from tilefall.puyo import trace
from tilefall.puyo._pairs import as_pairs

from ..game import Flags, Game, Keywords, Observation, Player, RandomPlayer


class Side(NamedTuple):
    """One seat's part of default observations."""

    field: NDArray[np.uint8]
    pairs: NDArray[np.uint8]


@dataclass(frozen=True, kw_only=True)
class PuyoGame(Game):
    """What Puyo for one and for two share."""

    headline = "Longest chain"
    start_options: ClassVar = {**Game.start_options, "pairs": as_pairs}

    rows: int = _core.TSU["rows"]
    columns: int = _core.TSU["columns"]
    colours: int = _core.TSU["colours"]
    k: int = _core.TSU["k"]

    @property
    def garbage_colour(self) -> int:
        return _core.puyo_garbage(self.colours)

    def side(self, observations: Observation) -> Side:
        """Pick the player's own field and pairs."""
        return Side(observations["field"], observations["pairs"])

    def board(self, observation: Observation) -> NDArray[np.uint8]:
        return np.asarray(observation["field"])

    def trace(self, side: Side, action: int) -> Trace:
        """Trace what an action would set off."""
        return trace(side.field, side.pairs, action, colours=self.colours, k=self.k)

    def figure(self, observations: Observation, chains: NDArray[np.int64]) -> NDArray[np.int64]:
        return chains


@dataclass(frozen=True)
class Beam(Player):
    requires: ClassVar = {**Player.requires, **_core.TSU}

    game: PuyoGame
    depth: int = _core.BEAM_DEPTH
    width: int = _core.BEAM_WIDTH
    score: int | None = None

    def __call__(self, observations: Observation, masks: Flags) -> ArrayLike:
        field, pairs = self.game.side(observations)
        choice = beam(field, pairs, seed=self.seed, threads=self.game.threads, **self.settings())
        return np.asarray(choice.action)

    def settings(self) -> Keywords:
        return {name: value for name, value in super().settings().items() if value is not None}


@dataclass(frozen=True)
class Greedy(Player):
    game: PuyoGame

    def __call__(self, observations: Observation, masks: Flags) -> ArrayLike:
        field, pairs = self.game.side(observations)
        rules = self.game.k, self.game.colours
        return _core.greedy(field, pairs[..., 0, :], rules, self.seed, self.game.threads)


@dataclass(frozen=True, kw_only=True)
class Puyo(PuyoGame):
    name = "puyo"
    id = "tilefall/Puyo-v0"
    players: ClassVar = {
        "beam": Beam,
        "greedy": Greedy,
        "random": RandomPlayer,
    }
    evaluation_steps = 60  # A good player never dies.

    reward: str = "score"

    def picture(self, observations: Observation, caption: Caption) -> Picture:
        field, pairs = self.side(observations)
        return draw(field, "puyo", caption=caption, pairs=pairs, garbage=self.garbage_colour)
