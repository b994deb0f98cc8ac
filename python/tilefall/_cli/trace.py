"""`tilefall trace`."""

import json
from dataclasses import replace
from typing import Any

import click

from tilefall import puyo
from tilefall._pictures import Replay, Trace, draw
from tilefall._pictures.cascade import chain_in_words
from tilefall._text import COLOURS
from tilefall.puyo._text import Game, read_game, read_link
from tilefall.puyo._trace import trace_moves

from .files import output_option, read_source, write_output
from .options import json_option


@click.command(short_help="Print each link of a Puyo chain.")
@click.argument("field")
@output_option
@json_option
def trace(field: str, output: str, as_json: bool) -> None:
    """Print each link of a Puyo chain, with its points and the garbage that it sends.

    FIELD is a link, a file with a typed field, or - for standard input. A link's moves are played
    in turn.
    """
    source = read_source(field)
    game = read_game(source)
    traces = [*trace_moves(game)] or [puyo.trace(game.field)]
    last = draw(traces[-1].board, "puyo", caption="The end")
    if as_json:
        text = json.dumps({"chains": [*map(_figures, traces)], "field": traces[-1].board.tolist()})
    else:
        numbered = enumerate(traces, 1 if len(game.actions) else 0)
        chains = [_text(links, move) for move, links in numbered if len(links)]
        text = "\n\n".join([*chains, last.text()])
    write_output(output, text, lambda: last, lambda: Replay(traces, fps=2))
    if pairs := _unplaced(game):
        click.echo(f"The link has pairs that it does not place: {pairs}", err=True)
    if (link := read_link(source)) and link.goal_code:
        click.echo("The link has a puzzle's goal, which is not checked.", err=True)


def _unplaced(game: Game) -> str:
    letters = {colour: letter for letter, colour in COLOURS.items()}
    pairs = game.pairs[len(game.actions) :].tolist()
    return " ".join(letters[axis] + letters[child] for axis, child in pairs)


def _figures(links: Trace) -> dict[str, Any]:
    assert links.scores is not None
    return {
        "links": links.scores.tolist(),
        "score": int(links.scores.sum()),
        "garbage": links.garbage,
    }


def _text(links: Trace, move: int) -> str:
    heading = chain_in_words(len(links), _figures(links)["score"])
    if move:
        heading = f"Move {move}: {heading}"
    rows = (links[first : first + 4] for first in range(0, len(links), 4))
    return "\n\n".join([heading, *(replace(row, _note="").text() for row in rows)])
