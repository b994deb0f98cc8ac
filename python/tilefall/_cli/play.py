"""`tilefall play`."""

from typing import Any

import click

from .._terminal import Puyo, Twenty48, run
from .options import seed_option
from .variants import env_options, game_choice, variant_options


@click.command()
@click.argument("game", type=game_choice, metavar="GAME")
@variant_options
@seed_option(None, "Play the same game every time.")
@click.option("--auto", is_flag=True, help="Watch the built-in player.")
def play(game: str, seed: int | None, auto: bool, **variant: Any) -> None:
    """Play a game in the terminal.

    GAME is 2048 or puyo. Steer with the arrow keys, wasd or hjkl. ? gives a hint, u undoes a move,
    r restarts and q quits.
    """
    kind = Puyo if game == "puyo" else Twenty48
    run(kind(seed, env_options(game, **variant)), auto)
