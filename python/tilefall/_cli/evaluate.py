"""`tilefall evaluate`."""

import json
import pkgutil
import sys
from typing import Any

import click
import numpy as np

from tilefall import _evaluation
from tilefall._evaluation import Evaluation, policy_name
from tilefall._games import GAMES, PLAYERS, Policy, home_game
from tilefall._games.catalogue import DEFAULT

from .options import json_option, seed_option
from .variants import GAME_NAMES, env_options, game_choice, variant_options

_POSITIVE = click.IntRange(min=1)
_HELP = f"""Play seeded games with a policy, and print how it did.

POLICY is {", ".join(PLAYERS)}, or module:function for a function from observations and action
masks to actions. GAME is {GAME_NAMES}: by default the player's own, or else {DEFAULT.name}.
"""
_LIMITS = ", ".join(
    f"{game.evaluation_steps} for {name}" for name, game in GAMES.items() if game.evaluation_steps
)


@click.command(help=_HELP)
@click.argument("policy")
@click.argument("game", type=game_choice, required=False, metavar="[GAME]")
@click.option(
    "--games", type=_POSITIVE, default=100, metavar="COUNT", help="How many.  [default: 100]"
)
@seed_option(0, "Another number gives other games.")
@click.option(
    "--max-steps",
    type=_POSITIVE,
    metavar="COUNT",
    help=f"Stop each game after so many actions.  [default: {_LIMITS}]",
)
@variant_options
@click.option("--depth", type=int, metavar="COUNT", help="How far expectimax or beam looks ahead.")
@click.option("--width", type=int, metavar="COUNT", help="How many fields beam keeps.")
@click.option("--threads", type=_POSITIVE, metavar="COUNT", help="The most threads to use.")
@json_option
def evaluate(
    policy: str,
    game: str | None,
    games: int,
    seed: int,
    max_steps: int | None,
    depth: int | None,
    width: int | None,
    threads: int | None,
    as_json: bool,
    **variant: Any,
) -> None:
    game = game or home_game(policy).name
    options = env_options(GAMES[game], **variant)
    if max_steps:
        options["max_episode_steps"] = max_steps
    player = _imported(policy) if ":" in policy else policy
    try:
        result = _evaluation.evaluate(
            player,
            game,
            games=games,
            seed=seed,
            depth=depth,
            width=width,
            threads=threads,
            **options,
        )
    except TypeError as error:  # The function returned something other than numbers.
        raise click.ClickException(str(error)) from None
    click.echo(_json(result) if as_json else result)


def _imported(name: str) -> Policy:
    """Import a function. What it raises keeps its traceback, and is not taken for bad input."""
    sys.path.insert(0, "")  # As `python -m` does, which an installed command does not.
    try:
        policy = pkgutil.resolve_name(name)
    except (ImportError, AttributeError, ValueError) as error:
        raise click.UsageError(f"cannot import {name} as module:function: {error}") from None
    if not callable(policy):
        raise click.UsageError(f"{name} is not a function")

    def guarded(observations: Any, masks: Any) -> Any:
        try:
            return policy(observations, masks)
        except Exception as error:
            raise RuntimeError(f"{name} raised the error above") from error

    guarded.__name__ = policy_name(policy)
    return guarded


def _json(result: Evaluation) -> str:
    summary = {
        "mean": result.mean,
        "interval": result.interval if len(result.scores) > 1 else None,
        "rates": result.rates,
        "decisions_per_second": result.decisions_per_second,
    }
    return json.dumps(summary | result._asdict(), default=np.ndarray.tolist)
