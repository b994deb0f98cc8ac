"""The options and the players of Puyo for two."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np
from numpy.typing import ArrayLike

from tilefall import _core
from tilefall._pictures.picture import Caption, Picture, draw_rivals
from tilefall._support.errors import ArgumentError

from ..game import Flags, Observation, Policy, RandomPlayer
from ..puyo.game import Beam, Greedy, PuyoGame, Side
from .opponent import OpposedBatch

HELD, RELEASED, CARRY, ALL_CLEAR, BUSY, UNPAID = range(6)
"""The columns of a status."""

_NO_OPPONENT = "opponent is 'self', but a single game must have another player"


@dataclass(frozen=True)
class VersusBeam(Beam):
    """It also weighs each side's garbage and chain, and the clock."""

    depth: int = 5
    width: int = 8

    def __call__(self, observations: Observation, masks: Flags) -> ArrayLike:
        field, pairs = self.game.side(observations)
        statuses = observations["status"].reshape(-1, 2, 6).tolist()
        clocks = observations["clock"].ravel().tolist()
        standings = list(zip(statuses, clocks, strict=True))
        settings = self.width, self.depth, self.score
        actions, _ = _core.beam(field, pairs, settings, self.seed, self.game.threads, standings)
        return np.asarray(actions)


def _read_garbage(given: ArrayLike | None) -> object:
    if given is None:
        return None
    counts = _core.array_of(given, "garbage")
    if counts.ndim > 2 or counts.shape[-1:] != (2,):
        raise ValueError(f"garbage has shape {counts.shape}, but must have (2,) or (games, 2)")
    for index, count in np.ndenumerate(counts.astype(object)):
        is_whole = isinstance(count, int | float) and count % 1 == 0
        if not (is_whole and 0 <= count <= _core.MAX_GARBAGE):
            problem = f"is {count!r}, but must be a whole number from 0 to {_core.MAX_GARBAGE}"
            raise ArgumentError("garbage", problem, index)
    return counts.reshape(-1, 2).astype(int).tolist()


@dataclass(frozen=True, kw_only=True)
class Versus(PuyoGame):
    name = "versus"
    id = "tilefall/PuyoVersus-v0"
    players: ClassVar = {
        "beam": VersusBeam,
        "greedy": Greedy,
        "random": RandomPlayer,
    }
    seats = 2
    start_options: ClassVar = {**PuyoGame.start_options, "garbage": _read_garbage}
    evaluation_steps = 500  # Two good players could answer each other for ever.

    opponent: str | Policy = "greedy"
    link_steps: int = _core.LINK_STEPS

    def __post_init__(self) -> None:
        names = [*self.players, "self"]
        is_named = isinstance(self.opponent, str) and self.opponent in names
        if not (is_named or callable(self.opponent)):
            raise ValueError(
                f"opponent is {self.opponent!r}, but must be a function or one of {names}"
            )
        super().__post_init__()

    def side(self, observations: Observation, seat: int = 0) -> Side:
        field = observations["field"][..., seat, :, :]
        return Side(field, observations["pairs"][..., seat, :, :])

    def picture(self, observations: Observation, caption: Caption) -> Picture:
        fields = observations["field"]
        pairs = observations["pairs"]
        waiting = observations["status"][..., [HELD, RELEASED]].sum(axis=-1)
        return draw_rivals(fields, pairs, waiting, caption=caption, garbage=self.garbage_colour)

    def opponent_policy(self) -> Policy | None:
        """Set up the opponent. None is the engine's random player, which follows the seed."""
        if callable(self.opponent):
            return self.opponent
        if self.opponent == "self":
            raise ValueError(_NO_OPPONENT)
        if self.opponent == "random":
            return None
        return self.with_default_observations().player(self.opponent, seed=0)

    def env_batch(self, num_envs: int, autoreset: str | None) -> _core.Batch:
        if self.opponent == "self":
            if autoreset is None:
                raise ValueError(_NO_OPPONENT)
            return self.batch(num_envs, autoreset)
        batch = self.batch(num_envs, autoreset, opposed=True, batch_type=OpposedBatch)
        self.update(batch)
        return batch

    def update(self, env_batch: _core.Batch) -> None:
        if isinstance(env_batch, OpposedBatch) == (self.opponent == "self"):
            raise ValueError(
                "opponent cannot change to or from 'self': that would change the number of games"
            )
        if isinstance(env_batch, OpposedBatch):
            env_batch.set_policy(self.opponent_policy(), plain=isinstance(self.opponent, str))
