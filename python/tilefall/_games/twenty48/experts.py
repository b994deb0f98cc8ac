"""Networks, solutions and endgame tables as players. Each knows boards of one size."""

from __future__ import annotations

import os
from dataclasses import dataclass
from numbers import Real
from typing import TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from tilefall import _core
from tilefall._support.archive import array_names
from tilefall._support.errors import ArgumentError
from tilefall.players import Choice
from tilefall.players._ntuple import NTuple

from ..game import Flags, Game, Keywords, Observation, Player
from .endgames import Endgames
from .game import Expectimax, Twenty48
from .solution import Solution

Expert: TypeAlias = NTuple | Solution | Endgames
ExpertOrFile: TypeAlias = Expert | str | os.PathLike[str]


@dataclass(frozen=True)
class Perfect(Player):
    """Plays by a solution, which has no settings."""

    game: Twenty48
    solution: Solution

    def __post_init__(self) -> None:
        refuse_variants(self.game, self.solution)

    def __call__(self, observations: Observation, masks: Flags) -> ArrayLike:
        return np.asarray(self.choose(observations).action)

    def choose(self, observations: Observation) -> Choice:
        return self.solution.choose(observations, exponents=True, threads=self.game.threads)

    def settings(self) -> Keywords:
        return {}


@dataclass(frozen=True)
class ByEndgames(Player):
    game: Twenty48
    endgames: Endgames
    depth: int = _core.ENDGAMES_DEPTH

    def __post_init__(self) -> None:
        refuse_variants(self.game, self.endgames)

    def __call__(self, observations: Observation, masks: Flags) -> ArrayLike:
        return np.asarray(self.choose(observations).action)

    def choose(self, observations: Observation) -> Choice:
        threads = self.game.threads
        return self.endgames.choose(observations, depth=self.depth, exponents=True, threads=threads)

    def settings(self) -> Keywords:
        return {"depth": self.depth}


def loaded(expert: ExpertOrFile) -> Expert:
    """Read a file of any kind, or pass on what has been read."""
    if isinstance(expert, Expert):
        return expert
    if not isinstance(expert, str | os.PathLike):
        kind = type(expert).__name__
        raise TypeError(
            f"the player is of type {kind}, but must be an NTuple, a Solution, Endgames or a path"
        )
    names = array_names(expert, "network, solution or set of endgame tables")
    if any(name.startswith("keys_") for name in names):
        return Endgames.load(expert)
    return Solution.load(expert) if "states" in names else NTuple.load(expert)


def name_of(expert: Expert) -> str:
    if isinstance(expert, NTuple):
        return "network"
    if isinstance(expert, Endgames):
        return "endgame player"
    return "solution" if expert.goal is None else f"solution for {expert.goal}"


def options_for(expert: Expert, options: Keywords) -> Keywords:
    """Give a game the options that an expert was made for, and refuse other values of them."""
    own: Keywords
    if isinstance(expert, NTuple):
        own = dict(zip(("rows", "columns"), expert._shape, strict=True))
    else:
        own = {name: getattr(expert, name) for name in ("rows", "columns", "four_probability")}
    for name, value in own.items():
        given = options.get(name, value)
        if (float(given) if isinstance(given, Real) else given) != value:
            whose = "solution" if isinstance(expert, Solution) else name_of(expert)
            raise ArgumentError(name, f"is {given}, but must be the {whose}'s {value}")
    return own | options


def refuse_variants(game: Twenty48, expert: Expert) -> None:
    """Refuse rules under which moves have other values than the classic ones that it knows."""
    for name in ("spawn_on_noop", "win_tile", "lose_when_full", "chain_merges"):
        value = getattr(game, name)
        is_goal = name == "win_tile" and isinstance(expert, Solution) and value == expert.goal
        if value != getattr(Twenty48, name) and not is_goal:
            problem = f"is {value}, but the {name_of(expert)} knows only the classic rules"
            raise ArgumentError(name, problem)


def player_for(expert: Expert, game: Game, **settings: object) -> Expectimax | Perfect | ByEndgames:
    """Set up an expert's player, if it can play this game."""
    name = name_of(expert)
    if not isinstance(game, Twenty48):
        raise ValueError(f"game is {game.name!r}, but the {name} plays only {Twenty48.name!r}")
    options_for(expert, game.options())
    if isinstance(expert, NTuple):
        return Expectimax.set_up("expectimax", game, seed=0, **settings, value=expert)
    if isinstance(expert, Endgames):
        return ByEndgames.set_up("endgame tables", game, seed=0, **settings, endgames=expert)
    return Perfect.set_up("a solution", game, seed=0, **settings, solution=expert)
