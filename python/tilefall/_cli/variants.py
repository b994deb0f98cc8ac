"""The options that choose a variant of a game, for `play` and `evaluate`."""

import re

import click

from tilefall import _core
from tilefall._games.catalogue import GAMES
from tilefall._games.game import Game, Keywords
from tilefall._games.versus.game import Versus

from .options import Command
from .policies import named_policy

GAME_NAMES = " or ".join(", ".join(GAMES).rsplit(", ", 1))
game_choice = click.Choice(list(GAMES), case_sensitive=False)

_SIZES = ", ".join(
    "{rows}x{columns} for {0}".format(name, **game().options()) for name, game in GAMES.items()
)

FLAGS = [
    click.option(
        "--rules",
        type=click.Choice(list(_core.RULES_2048), case_sensitive=False),
        help="2048: console is won at 1024, and lost on a full board.",
    ),
    click.option(
        "--chain-merges",
        is_flag=True,
        default=None,
        help="2048: a tile that was just made can merge again.",
    ),
    click.option(
        "--colours",
        type=int,
        metavar="COUNT",
        help=f"Puyo: from 2 to 9.  [default: {Versus.colours}]",
    ),
    click.option(
        "-k",
        type=int,
        metavar="SIZE",
        help=f"Puyo: the smallest group that vanishes.  [default: {Versus.k}]",
    ),
    click.option(
        "--opponent", metavar="POLICY", help=f"Versus: whom to play.  [default: {Versus.opponent}]"
    ),
    click.option(
        "--link-steps",
        type=int,
        metavar="COUNT",
        help=f"Versus: how long each link of a chain takes.  [default: {Versus.link_steps}]",
    ),
]
"""Each serves the games that have an option of its name."""

_size_option = click.option(
    "--size",
    metavar="ROWSxCOLUMNS",
    help=f"One number for a square. A hidden row counts.  [default: {_SIZES}]",
)


def variant_options(command: Command) -> Command:
    """Add the options that `env_options` reads."""
    for option in reversed([_size_option, *FLAGS]):
        command = option(command)
    return command


def env_options(game: type[Game], flags: Keywords) -> Keywords:
    """Turn the flags that were given into options of the environment, which checks their values."""
    options = {name: value for name, value in flags.items() if value is not None}
    size = options.pop("size", None)
    for flag in click.get_current_context().command.params:
        if flag.name in options and flag.name not in game().options():
            raise click.UsageError(f"{flag.opts[0]} is no option of {game.name}")
    if "opponent" in options:
        options["opponent"] = named_policy(options["opponent"])
    return options | sides(size)


def sides(size: str | None, name: str = "--size") -> dict[str, int]:
    """Read a size, from the flag or argument of this name."""
    if size is None:
        return {}
    if not (given := re.fullmatch(r"(\d{1,9})(?:[xX](\d{1,9}))?", size)):
        raise click.UsageError(f"{name} is {size!r}, but must be like 5 or 4x6")
    return {"rows": int(given[1]), "columns": int(given[2] or given[1])}
