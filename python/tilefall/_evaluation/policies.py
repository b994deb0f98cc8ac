"""The built-in players, in the form of a user's policy."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

import tilefall
from tilefall.envs._games import GAMES, Options

Policy = Callable[[Any, NDArray[np.bool_]], ArrayLike]
"""From a batch of observations and their action masks to an action for each."""

_SETTINGS = {"expectimax": ["depth"], "beam": ["depth", "width"], "random": []}


def home_game(policy: object) -> str:
    """Name the game that a policy plays unless told otherwise."""
    return "puyo" if policy == "beam" else "2048"


def policy_name(policy: Policy) -> str:
    """Name a function, or the class of another callable."""
    return getattr(policy, "__name__", type(policy).__name__)


def built_in(
    name: str, game: str, options: Options, seed: int, threads: int | None = None, **settings: int
) -> Policy:
    """Set up a player for a game with the given environment options.

    Raises:
        ValueError: There is no such player, or it cannot play this game with these settings.
    """
    if name not in _SETTINGS:
        raise ValueError(f"policy is {name!r}, but must be a function or one of {list(_SETTINGS)}")
    for setting in settings.keys() - _SETTINGS[name]:
        raise ValueError(f"{setting} is no setting of {name}")
    if name == "random":
        rng = np.random.default_rng(seed)
        return lambda _, masks: (masks + rng.random(masks.shape)).argmax(axis=1)

    if game != home_game(name):
        raise ValueError(f"game is {game!r}, but {name} plays only {home_game(name)!r}")
    standard = GAMES[game].defaults(options) | {"observation": "default", "observation_key": None}
    rules: Options = standard | options
    fixed = ["observation", "observation_key"]
    for option in [*fixed, "rows", "columns", "colours", "k"] if name == "beam" else fixed:
        if rules[option] != standard[option]:
            raise ValueError(
                f"{option} is {rules[option]!r}, but must be {standard[option]!r} for {name}"
            )

    def expectimax(boards: Any, _: object) -> Any:
        fours = rules["four_probability"]
        return tilefall.players.expectimax(
            boards, exponents=True, four_probability=fours, threads=threads, **settings
        ).action

    def beam(seen: Any, _: object) -> Any:
        return tilefall.players.beam(
            seen["field"], seen["pairs"], seed=seed, threads=threads, **settings
        ).action

    return beam if name == "beam" else expectimax
