"""`tilefall evaluate`."""

import json
from typing import Any

import click
import numpy as np

from tilefall import _evaluation
from tilefall._evaluation import Evaluation, Match, game_for
from tilefall._games.catalogue import DEFAULT_GAME, GAMES, PLAYERS

from .files import check_output, check_record_output, record_option
from .options import json_option, seed_option
from .policies import named_policy
from .variants import GAME_NAMES, env_options, game_choice, variant_options

_SETTINGS = ("games", "seed", "depth", "width", "score", "prune", "downgrade")
"""The flags that are no options of a game."""
_POSITIVE = click.IntRange(min=1)
_HELP = f"""Play seeded games with a policy, and print how it did.

POLICY is {", ".join(PLAYERS)}, a file from 'tilefall endgames', 'train' or 'solve', or
module:function for a function from observations and action masks to actions.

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
@click.option("--score", type=int, metavar="POINTS", help="Have beam aim at a chain of so many.")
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
    help="Save a game's replay as .html or .gif.",
)
@record_option
@click.option(
    "--pick",
    metavar="WHICH",
    help="The game to save: its number from 0, or worst or best.  [default: 0]",
)
@json_option
def evaluate(
    policy: str,
    game: str | None,
    replay: str | None,
    output: str | None,
    pick: str | None,
    as_json: bool,
    **flags: Any,
) -> None:
    settings = {name: flags.pop(name) for name in _SETTINGS}
    played = game_for(policy, game, flags)
    options = env_options(played, flags)
    if replay and not replay.lower().endswith((".html", ".htm", ".gif")):
        raise click.UsageError(f"--replay is {replay!r}, but must end in .html or .gif")
    if pick is not None:
        if not (replay or output):
            raise click.UsageError("--pick needs --replay or -o, to save the game to")
        _check_pick(pick, settings["games"])
    check_output(replay)
    check_record_output(output)
    player = named_policy(policy)
    try:
        result: Evaluation | Match = _evaluation.evaluate(
            player, played.name, **settings, **options
        )
    except TypeError as error:  # The function returned something other than numbers.
        raise click.ClickException(str(error)) from None
    click.echo(_json(result) if as_json else result)
    picked = _picked(pick or "0", result)
    if output:
        result.record(picked).save(output)
    if replay:
        result.replay(picked).save(replay)


def _check_pick(pick: str, games: int) -> None:
    if pick not in ("worst", "best") and not (pick.isdecimal() and int(pick) < games):
        choices = f"worst, best or a number from 0 to {games - 1}"
        raise click.UsageError(f"--pick is {pick!r}, but must be {choices}")


def _picked(pick: str, result: Evaluation | Match) -> int:
    """In a match, a game's outcome counts before its score."""
    if pick.isdecimal():
        return int(pick)
    keys = [result.scores, result.outcomes] if isinstance(result, Match) else [result.scores]
    worst_first = np.lexsort(keys)
    return int(worst_first[0] if pick == "worst" else worst_first[-1])


def _json(result: Evaluation | Match) -> str:
    summary: dict[str, object]
    if isinstance(result, Match):
        summary = {"win_rate": result.win_rate, "interval": result.interval}
    else:
        summary = {
            "mean": result.mean,
            "interval": result.interval if len(result.scores) > 1 else None,
            "rates": result.rates,
            "decisions_per_second": result.decisions_per_second,
        }
    figures = summary | result._asdict()
    del figures["actions"]
    return json.dumps(figures, default=np.ndarray.tolist)
