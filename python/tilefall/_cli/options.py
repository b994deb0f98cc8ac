"""Options that several commands take, and their names in messages."""

import re
from collections.abc import Callable
from typing import Any, TypeVar

import click

Command = TypeVar("Command", bound=Callable[..., Any])

_FLAGS = {
    "exponents=True": "--exponents",
    "hidden_rows": "--hidden-rows",
    "link_steps": "--link-steps",
    "max_episode_steps": "--max-steps",
    "num_envs": "--games",
}

json_option = click.option("--json", "as_json", is_flag=True, help="Print the full result as JSON.")


def seed_option(default: int | None, effect: str) -> Callable[[Command], Command]:
    """Add `--seed`, with its help."""
    return click.option(
        "--seed", type=click.IntRange(min=0), default=default, metavar="NUMBER", help=effect
    )


def as_flags(message: str) -> str:
    """Reword a message from the library, where a keyword differs from its flag."""
    return re.sub(rf"\b(?:{'|'.join(_FLAGS)})\b", lambda name: _FLAGS[name[0]], message)
