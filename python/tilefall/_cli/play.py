"""`tilefall play`."""

from typing import Any

import click

from tilefall._play import SESSIONS, terminal

from .files import read_source
from .options import seed_option
from .variants import GAME_NAMES, env_options, game_choice, variant_options

_HELP = f"""Play a game in the terminal.

GAME is {GAME_NAMES}. START is a file with a board to start from, or a Puyo link. Steer with the
arrow keys, wasd or hjkl. ? gives a hint, u undoes a move, r restarts and q quits.
"""


@click.command(help=_HELP)
@click.argument("game", type=game_choice, metavar="GAME")
@click.argument("start", required=False)
@variant_options
@seed_option(None, "Play the same game every time.")
@click.option("--auto", is_flag=True, help="Watch the built-in player.")
def play(game: str, start: str | None, seed: int | None, auto: bool, **variant: Any) -> None:
    kind, board = SESSIONS[game], None if start is None else read_source(start)
    terminal.run(kind(seed, env_options(kind.game, **variant), board), auto)
