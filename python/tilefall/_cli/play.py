"""`tilefall play`."""

import click

from tilefall._games.catalogue import GAMES, SESSIONS
from tilefall._play import Play, terminal

from .files import check_record_output, read_source, record_option
from .options import seed_option
from .stops import stops_noted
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
@click.option(
    "--network",
    "--solution",
    "--endgames",
    "network",
    type=click.Path(dir_okay=False),
    help="2048: hints and --auto use this file from 'tilefall train', 'solve' or 'endgames'.",
)
@record_option
def play(
    game: str,
    start: str | None,
    seed: int | None,
    auto: bool,
    network: str | None,
    output: str | None,
    **variant: object,
) -> None:
    board = None if start is None else read_source(start)
    options = env_options(GAMES[game], variant)
    if network is not None:
        if "expectimax" not in GAMES[game].players:
            raise click.UsageError(
                f"--network is no option of {game}, nor is --solution or --endgames"
            )
        options["network"] = network
    check_record_output(output)
    session = SESSIONS[game](seed, options, board)
    ended_well = False
    try:
        terminal.run(session, auto)
        ended_well = True
    finally:
        # A game that could not even start must not replace an earlier one.
        if output is not None and (ended_well or session.now.moves):
            with stops_noted():  # A second Ctrl-C must not lose the game.
                Play(session).record.save(output)
