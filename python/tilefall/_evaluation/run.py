"""From the arguments of `evaluate` to its result."""

from __future__ import annotations

import os
from dataclasses import replace
from pathlib import Path
from typing import Any, overload

import numpy as np

from tilefall._games.catalogue import DEFAULT_GAME, PLAYERS, built_in, find
from tilefall._games.game import Game, Keywords, Policy
from tilefall._games.twenty48.experts import Expert, loaded, name_of, options_for, player_for
from tilefall._games.twenty48.game import Twenty48
from tilefall._games.versus.game import Versus
from tilefall._support.errors import ArgumentError
from tilefall._support.seeds import seed_bits

from .games import Games, Seat
from .match import Match
from .report import Evaluation

AnyPolicy = str | Policy | Expert | os.PathLike[str]


@overload
def evaluate(
    policy: AnyPolicy, game: str | None = None, *, opponent: str | Policy, **options: Any
) -> Match: ...
@overload
def evaluate(policy: AnyPolicy, game: str | None = None, **options: Any) -> Evaluation: ...
def evaluate(
    policy: AnyPolicy,
    game: str | None = None,
    *,
    games: int = 100,
    seed: int | None = 0,
    depth: int | None = None,
    width: int | None = None,
    score: int | None = None,
    prune: float | None = None,
    downgrade: bool | None = None,
    threads: int | None = None,
    progress: bool = True,
    **options: Any,
) -> Evaluation | Match:
    """Play seeded games with a policy, each to its end, and report how it did.

    Args:
        policy: "expectimax", "beam", "greedy", "random", or a function. That is called with the
            observations and bool action masks of the games still running, and returns an action
            for each. Or a network to search over, a `Solution`, `Endgames`, or the file of one.
        game: "2048", "puyo" or "versus". By default versus if there is an `opponent`, and else the
            player's own game, or 2048.
        games: The number of games. They are played side by side, as one batch.
        seed: Chooses the games, and the built-in players' random choices.
        depth: A setting of "expectimax", a network, endgame tables and "beam".
        width: A setting of "beam".
        score: Likewise: the points of the chain that it aims at.
        prune: A setting of "expectimax" and a network, as in `tilefall.players.expectimax`.
        downgrade: Likewise.
        threads: The most threads to use. Results never depend on it.
        progress: Whether to draw a progress bar, in a notebook or a terminal.
        options: Options of the environment. For Puyo, `max_episode_steps` is 60 unless given.
            For versus it is 500, `opponent` is a second policy, and the result is a `Match`.

    >>> def first_legal(boards, masks):
    ...     return masks.argmax(axis=1)
    >>> result = evaluate(first_legal, games=50, rows=3, columns=3)
    >>> len(result.scores), result.interval[0] < result.mean < result.interval[1]
    (50, True)
    """
    if options.get("opponent") is None:
        options.pop("opponent", None)
    policy = _loaded(policy)
    game_type = game_for(policy, game, options)
    if isinstance(policy, Expert) and game_type is Twenty48:
        options = options_for(policy, options)
    seed = seed_bits(seed)
    if not isinstance(games, int | np.integer):
        raise TypeError(f"games is {games!r}, but must be an integer")
    if games < 1:
        raise ArgumentError("games", f"is {games}, but must be at least 1")
    usual = {"max_episode_steps": game_type.evaluation_steps, "threads": threads}
    played = game_type.configure(usual | options)
    given = {"depth": depth, "width": width, "score": score, "prune": prune, "downgrade": downgrade}
    settings = {setting: value for setting, value in given.items() if value is not None}

    if isinstance(played, Versus):
        run = Games(replace(played, illegal_penalty=0.0), games, seed)  # A reward is an outcome.
        run.play(_rivals(policy, played, seed, settings), progress)
        return Match._of(run)
    run = Games(played, games, seed)
    run.play([_seat(policy, played, seed, settings)], progress)
    return Evaluation._of(run)


def game_for(policy: object, game: str | None, options: Keywords) -> type[Game]:
    """Find the game that was named, or else the likeliest."""
    if game is not None:
        return find(game)
    if options.get("opponent") is not None:
        return Versus
    return PLAYERS.get(policy, DEFAULT_GAME) if isinstance(policy, str) else DEFAULT_GAME


def policy_name(policy: Policy) -> str:
    """Name a function, or the class of another callable."""
    return str(getattr(policy, "__name__", type(policy).__name__))


def _loaded(policy: AnyPolicy) -> AnyPolicy:
    """Read the file that a path, or a name other than a player's, leads to."""
    if isinstance(policy, str) and (policy in PLAYERS or not Path(policy).is_file()):
        return policy
    return loaded(policy) if isinstance(policy, str | os.PathLike) else policy


def _rivals(policy: AnyPolicy, game: Versus, seed: int, settings: Keywords) -> list[Seat]:
    game = game.with_default_observations()  # Built-in players get those, whatever the options.
    own = _seat(policy, game, seed, settings)
    other_seed = seed ^ 1  # With one seed, like players would make like moves, and always draw.
    if game.opponent == "self":
        return [own, _seat(policy, game, other_seed, settings)]
    return [own, _seat(game.opponent, game, other_seed, {})]


def _seat(policy: AnyPolicy, game: Game, seed: int, settings: Keywords) -> Seat:
    if isinstance(policy, Expert):
        return Seat(name_of(policy), player_for(policy, game, **settings))
    if isinstance(policy, str):
        return Seat(policy, built_in(policy, game, seed, **settings))
    if not callable(policy):
        raise TypeError(f"policy is {policy!r}, but must be a function or the name of a player")
    if settings:
        raise ArgumentError(next(iter(settings)), "is a setting of the built-in players only")
    return Seat(policy_name(policy), policy)
