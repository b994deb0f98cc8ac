"""`tilefall evaluate`."""

import json
from typing import Any

import click
import numpy as np

from tilefall import _evaluation
from tilefall._evaluation import Evaluation, Match, game_for
from tilefall._games.catalogue import DEFAULT_GAME, GAMES, PLAYERS

from .options import json_option, seed_option
from .policies import named_policy
from .variants import GAME_NAMES, env_options, game_choice, variant_options

_SETTINGS = ("games", "seed", "depth", "width", "prune", "downgrade")
"""The flags that are no options of a game."""
_POSITIVE = click.IntRange(min=1)
_HELP = f"""Play seeded games with a policy, and print how it did.

POLICY is {", ".join(PLAYERS)}, a file from 'tilefall train', or module:function for a
function from observations and action masks to actions.

GAME is {GAME_NAMES}: by default the player's own, or else {DEFAULT_GAME.name}. With
--opponent, which names a second policy, it is versus, and the win rate is printed.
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
    "max_episode_steps",
    type=_POSITIVE,
    metavar="COUNT",
    help=f"Stop each game after so many actions.  [default: {_LIMITS}]",
)
@variant_options
@click.option("--depth", type=int, metavar="COUNT", help="How far a search looks ahead.")
@click.option("--width", type=int, metavar="COUNT", help="How many fields beam keeps.")
@click.option(
    "--prune", type=float, metavar="CHANCE", help="Expectimax: cut rarer spawns short. 0 is exact."
)
@click.option(
    "--downgrade/--no-downgrade",
    default=None,
    help="Expectimax: search late boards as earlier ones.  [default: with a network]",
)
@click.option("--threads", type=_POSITIVE, metavar="COUNT", help="The most threads to use.")
@click.option(
    "--replay",
    type=click.Path(dir_okay=False),
    help="Versus: save the first game as .html or .gif.",
)
@json_option
def evaluate(
    policy: str, game: str | None, replay: str | None, as_json: bool, **flags: Any
) -> None:
    settings = {name: flags.pop(name) for name in _SETTINGS}
    played = game_for(policy, game, flags)
    options = env_options(played, flags)
    if replay and played.seats == 1:
        raise click.UsageError(f"--replay is no option of {played.name}")
    if replay and not replay.lower().endswith((".html", ".htm", ".gif")):
        raise click.UsageError(f"--replay is {replay!r}, but must end in .html or .gif")
    player = named_policy(policy)
    try:
        result: Evaluation | Match = _evaluation.evaluate(
            player, played.name, **settings, **options
        )
    except TypeError as error:  # The function returned something other than numbers.
        raise click.ClickException(str(error)) from None
    click.echo(_json(result) if as_json else result)
    if replay and isinstance(result, Match):
        result.replay().save(replay)


def _json(result: Evaluation | Match) -> str:
    if isinstance(result, Match):
        figures = {"win_rate": result.win_rate, "interval": result.interval} | result._asdict()
        del figures["actions"]
        return json.dumps(figures, default=np.ndarray.tolist)
    summary = {
        "mean": result.mean,
        "interval": result.interval if len(result.scores) > 1 else None,
        "rates": result.rates,
        "decisions_per_second": result.decisions_per_second,
    }
    return json.dumps(summary | result._asdict(), default=np.ndarray.tolist)
