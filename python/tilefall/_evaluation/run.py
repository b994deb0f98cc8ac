"""From the arguments of `evaluate` to its result."""

import os
from pathlib import Path
from typing import Any, overload

import numpy as np

from tilefall._errors import ArgumentError
from tilefall._games import PLAYERS, Game, Options, Policy, built_in, find, home_game
from tilefall._games.game import DEFAULT_FORM
from tilefall._games.policies import default_settings
from tilefall._games.twenty48.game import sized_for
from tilefall._games.versus.game import Versus
from tilefall._ntuple import NTuple
from tilefall._seeds import seed_bits
from tilefall.players import search_settings

from .games import Games, Seat
from .match import Match
from .report import Evaluation

Player = str | Policy | NTuple | os.PathLike[str]

_WITHOUT_EFFECT = ("render_mode", "threads")
"""The options that no result depends on."""


@overload
def evaluate(
    policy: Player, game: str | None = None, *, opponent: str | Policy, **options: Any
) -> Match: ...
@overload
def evaluate(policy: Player, game: str | None = None, **options: Any) -> Evaluation: ...
def evaluate(
    policy: Player,
    game: str | None = None,
    *,
    games: int = 100,
    seed: int | None = 0,
    depth: int | None = None,
    width: int | None = None,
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
            for each. Or a network for expectimax to search over, or its file.
        game: "2048", "puyo" or "versus". By default versus if there is an `opponent`, and else the
            player's own game, or 2048.
        games: The number of games. They are played side by side, as one batch.
        seed: Chooses the games, and the built-in players' random choices.
        depth: A setting of "expectimax", a network and "beam".
        width: A setting of "beam".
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
    if isinstance(policy, NTuple):
        options = sized_for(policy, options)
    played = game_for(policy, game, options)
    seed = seed_bits(seed)
    if not isinstance(games, int | np.integer):
        raise TypeError(f"games is {games!r}, but must be an integer")
    if games < 1:
        raise ArgumentError("games", f"is {games}, but must be at least 1")
    usual = {"max_episode_steps": played.evaluation_steps, "threads": threads}
    options = played.options(usual | options | played.evaluation_options)
    given = {"depth": depth, "width": width, "prune": prune, "downgrade": downgrade}
    settings = {setting: value for setting, value in given.items() if value is not None}
    if "opponent" in options:
        return _match(policy, played, options, games, seed, settings, progress)
    run = Games(played, options, games)
    own = _seat(policy, played, options, seed, settings)
    run.play([own], seed, progress)
    figures = run.scores, run.largest, run.steps, run.illegal, run.truncated
    recorded = _recorded(games, seed, own, options)
    return Evaluation(own.name, played.name, *figures, run.seconds[0], recorded)


def _match(
    policy: Any, game: Game, options: Options, games: int, seed: int, settings: Options, shown: bool
) -> Match:
    run = Games(game, options | {"opponent": "self"}, 2 * games)
    opponent = options["opponent"]
    sides = [(policy, settings), (policy, settings) if opponent == "self" else (opponent, {})]
    seats = []
    for number, (player, given) in enumerate(sides):
        # With one seed, two like players would make like moves, and draw every game.
        seat = _seat(player, game, options | DEFAULT_FORM, seed ^ number, given)
        seats.append(seat._replace(plain=isinstance(player, str)))
    run.play(seats, seed, shown)
    own, other = seats
    names = [name for name in (*game.defaults({}), "illegal_action") if name != "opponent"]
    rules = {name: options[name] for name in names}
    recorded = _recorded(games, seed, own, options)
    recorded |= {"opponent": other.name, "opponent_settings": other.settings}
    return Match._of(run, own.name, rules, recorded)


def _recorded(games: int, seed: int, seat: Seat, options: Options) -> Options:
    """Gather all that decides a result, besides the policy, as plain Python values."""
    settings = {"games": games, "seed": seed} | seat.settings | options
    return {
        name: value.item() if isinstance(value, np.generic | np.ndarray) else value
        for name, value in settings.items()
        if name not in _WITHOUT_EFFECT
    }


def _loaded(policy: Player) -> str | Policy | NTuple:
    """Read a network, if that is what a path or a name other than a player's leads to."""
    if isinstance(policy, str) and (policy in PLAYERS or not Path(policy).is_file()):
        return policy
    return NTuple.load(policy) if isinstance(policy, str | os.PathLike) else policy


def game_for(policy: object, game: str | None, options: Options) -> Game:
    """Find the game that was named, or else the likeliest."""
    if game is not None:
        return find(game)
    return Versus() if options.get("opponent") is not None else home_game(policy)


def policy_name(policy: Policy) -> str:
    """Name a function, or the class of another callable."""
    return str(getattr(policy, "__name__", type(policy).__name__))


def _seat(policy: Any, game: Game, options: Options, seed: int, given: Options) -> Seat:
    if isinstance(policy, NTuple):
        return _built_in_seat("expectimax", policy, game, options, seed, given)
    if isinstance(policy, str):
        return _built_in_seat(policy, None, game, options, seed, given)
    if not callable(policy):
        raise TypeError(f"policy is {policy!r}, but must be a function or the name of a player")
    if given:
        raise ArgumentError(next(iter(given)), "is a setting of the built-in players only")
    return Seat(policy_name(policy), policy, {})


def _built_in_seat(
    name: str, network: NTuple | None, game: Game, options: Options, seed: int, given: Options
) -> Seat:
    if network is not None:
        given = given | {"value": network}
    policy = built_in(name, game, options, seed, **given)
    settings = default_settings(name, game) | given
    if "value" in settings:
        settings = search_settings(settings.pop("value"), options, **settings)
    return Seat(name if network is None else "network", policy, settings)
