"""Options that several commands take."""

from collections.abc import Callable
from typing import Any, TypeVar

import click

Command = TypeVar("Command", bound=Callable[..., Any])


json_option = click.option("--json", "as_json", is_flag=True, help="Print the full result as JSON.")


def seed_option(default: int | None, effect: str) -> Callable[[Command], Command]:
    """Add `--seed`, with its help."""
    return click.option(
        "--seed", type=click.IntRange(min=0), default=default, metavar="NUMBER", help=effect
    )
