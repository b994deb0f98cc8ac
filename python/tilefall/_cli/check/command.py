"""The command's arguments and its report."""

import math
import time
from collections.abc import Iterator
from contextlib import suppress
from itertools import zip_longest

import click

from tilefall._pictures import trace
from tilefall._pictures.picture import counted
from tilefall._support.progress import progress_bar
from tilefall._text import format_board

from ..options import seed_option
from .cases import Case, generate, shrink
from .solution import Failure, Solution

SHRINK_SECONDS = 20
STDERR_LINES = 4
"""How many to show from each end: Java names its error first, and Python last."""
ROUNDS = 7


@click.command(
    short_help="Test a Mooyo Mooyo solution in any language.",
    context_settings={"allow_interspersed_args": False},
)
@click.argument("command", nargs=-1, required=True, type=click.UNPROCESSED)
@click.option(
    "--cases",
    type=click.IntRange(min=1),
    default=200,
    show_default=True,
    metavar="COUNT",
    help="The number of inputs to try.",
)
@click.option(
    "--timeout",
    type=click.FloatRange(min=0, min_open=True),
    default=4,
    show_default=True,
    metavar="SECONDS",
    help="The time limit for each input.",
)
@seed_option(0, "Another number gives other inputs.")
@click.pass_context
def check(
    context: click.Context, command: tuple[str, ...], cases: int, timeout: float, seed: int
) -> None:
    """Test a Mooyo Mooyo solution, and print the smallest input that it fails.

    COMMAND runs in a scratch folder. It reads standard input or mooyomooyo.in, and writes standard
    output or mooyomooyo.out. For example: tilefall check -- python3 solution.py
    """
    if math.isnan(timeout):  # It passes every range check.
        raise click.UsageError("--timeout is nan, but must be more than 0")
    solution = Solution(command, timeout)
    with progress_bar("Checking", cases) as bar:
        for case in generate(cases, seed):
            if failure := solution.judge(case):
                break
            bar.update()
    if failure:
        click.echo("\n".join(_report(*_smallest(solution, case, failure))))
        context.exit(1)
    click.echo(f"Passed {cases} of {cases} cases.")


def _smallest(solution: Solution, case: Case, failure: Failure) -> tuple[Case, Failure]:
    click.echo(f"Shrinking a failure for up to {SHRINK_SECONDS} s; Ctrl-C shows it now", err=True)
    deadline = time.monotonic() + SHRINK_SECONDS
    with suppress(KeyboardInterrupt):
        for smaller, fault in shrink(case, solution.judge):
            if fault:
                case, failure = smaller, fault
            if time.monotonic() > deadline:
                break
    return case, failure


def _report(case: Case, failure: Failure) -> Iterator[str]:
    yield f"Failed: {failure.cause}\n\nInput:\n{case.question()}"
    yield "Expected      Yours"
    expected = case.answer()
    shown = failure.answer[: len(expected) + 3]
    for right, yours in zip_longest(expected, shown, fillvalue=""):
        yield f"{right:10} {'  ' if right == yours else '!='} {_printable(yours)}".rstrip()
    if more := len(failure.answer) - len(shown):
        yield f"{'':13} and {more:,} more"
    yield from _rounds(case)
    if lines := failure.stderr:
        yield "\nStandard error:"
        if (skipped := len(lines) - 2 * STDERR_LINES) > 1:
            lines = [*lines[:STDERR_LINES], f"({skipped:,} more lines)", *lines[-STDERR_LINES:]]
        yield from map(_printable, lines)


def _rounds(case: Case) -> Iterator[str]:
    """Draw the board after each round side by side, or after the first few and the last."""
    boards = trace(case.board, case.k).boards
    rounds = [(f"Round {n}", *format_board(board).split()) for n, board in enumerate(boards, 1)]
    yield f"\nThe expected answer takes {counted(len(rounds), 'round')}{':' if rounds else '.'}"
    del rounds[ROUNDS - 1 : -1]
    for row in zip(*rounds, strict=True):
        yield " ".join(f"{part:10}" for part in row).rstrip()


def _printable(line: str) -> str:
    """Cut a line short, and escape what a terminal would obey or hide."""
    if len(line) > 200:
        line = f"{line[:200]}..."
    return line.expandtabs().encode("unicode_escape").decode()
