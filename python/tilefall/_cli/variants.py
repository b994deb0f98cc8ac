"""The options that choose a variant of a game, for `play` and `evaluate`."""

import re
from typing import Any

import click

from tilefall._games import GAMES, Game, Options

from .options import Command
from .policies import named_policy

GAME_NAMES = " or ".join(", ".join(GAMES).rsplit(", ", 1))
game_choice = click.Choice(list(GAMES), case_sensitive=False)

_SIZES = ", ".join(
    "{rows}x{columns} for {0}".format(name, **game.defaults({})) for name, game in GAMES.items()
)
_size_option = click.option(
    "--size",
    metavar="ROWSxCOLUMNS",
    help=f"One number for a square. A hidden row counts.  [default: {_SIZES}]",
)


def variant_options(command: Command) -> Command:
    """Add the options that `env_options` reads. Games may share one."""
    flags = dict.fromkeys(flag for game in GAMES.values() for flag in game.flags)
    for option in reversed([_size_option, *flags]):
        command = option(command)
    return command


def env_options(game: Game, size: str | None, **flags: Any) -> Options:
    """Turn the flags that were given into options of the environment, which checks their values."""
    options = {name: value for name, value in flags.items() if value is not None}
    for flag in click.get_current_context().command.params:
        if flag.name in options.keys() - game.defaults({}).keys():
            raise click.UsageError(f"{flag.opts[0]} is no option of {game.name}")
    if "opponent" in options:
        options["opponent"] = named_policy(options["opponent"])
    return options | sides(size)


def sides(size: str | None) -> Options:
    """Read `--size`."""
    if size is None:
        return {}
    if not (given := re.fullmatch(r"(\d{1,9})(?:[xX](\d{1,9}))?", size)):
        raise click.UsageError(f"--size is {size!r}, but must be like 5 or 4x6")
    return {"rows": int(given[1]), "columns": int(given[2] or given[1])}
