"""The options that choose a variant of a game, for `play` and `evaluate`."""

import re
from typing import Any

import click

from ..envs._games import GAMES, Options
from .options import Command

game_choice = click.Choice(list(GAMES), case_sensitive=False)

_OPTIONS = [
    click.option(
        "--size",
        metavar="ROWSxCOLUMNS",
        help="One number for a square. 2048 is 4x4, and Puyo 13x6 with its hidden row.",
    ),
    click.option(
        "--rules",
        type=click.Choice(["classic", "console"], case_sensitive=False),
        help="2048: console is won at 1024, and lost on a full board.",
    ),
    click.option("--colours", type=int, metavar="COUNT", help="Puyo: from 2 to 9.  [default: 4]"),
    click.option(
        "-k", type=int, metavar="SIZE", help="Puyo: the smallest group that vanishes.  [default: 4]"
    ),
]


def variant_options(command: Command) -> Command:
    """Add the options that `env_options` reads."""
    for option in reversed(_OPTIONS):
        command = option(command)
    return command


def env_options(game: str, size: str | None, **flags: Any) -> Options:
    """Turn the flags that were given into options of the environment, which checks their values."""
    options = {name: value for name, value in flags.items() if value is not None}
    for name in options.keys() - GAMES[game].defaults({}).keys():
        raise click.UsageError(f"{'-k' if name == 'k' else f'--{name}'} is no option of {game}")
    if size is None:
        return options
    if not (sides := re.fullmatch(r"(\d{1,9})(?:[xX](\d{1,9}))?", size)):
        raise click.UsageError(f"--size is {size!r}, but must be like 5 or 4x6")
    return options | {"rows": int(sides[1]), "columns": int(sides[2] or sides[1])}
