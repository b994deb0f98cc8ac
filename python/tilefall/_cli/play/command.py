"""The command's arguments, and the session that each game gets."""

from typing import Any

import click

from ..options import seed_option
from ..variants import GAME_NAMES, env_options, game_choice, variant_options
from .loop import run
from .puyo import PuyoSession
from .session import Session
from .twenty48 import Twenty48Session

_KINDS: list[type[Session]] = [Twenty48Session, PuyoSession]
_SESSIONS = {kind.game.name: kind for kind in _KINDS}
_HELP = f"""Play a game in the terminal.

GAME is {GAME_NAMES}. Steer with the arrow keys, wasd or hjkl. ? gives a hint, u undoes a move,
r restarts and q quits.
"""


@click.command(help=_HELP)
@click.argument("game", type=game_choice, metavar="GAME")
@variant_options
@seed_option(None, "Play the same game every time.")
@click.option("--auto", is_flag=True, help="Watch the built-in player.")
def play(game: str, seed: int | None, auto: bool, **variant: Any) -> None:
    kind = _SESSIONS[game]
    run(kind(seed, env_options(kind.game, **variant)), auto)
