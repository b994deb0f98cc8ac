"""Policies as the command line names them."""

import pkgutil
import sys
from pathlib import Path

import click
from numpy.typing import ArrayLike

from tilefall._evaluation import policy_name
from tilefall._games.game import Flags, Observation, Policy


def named_policy(name: str) -> str | Policy:
    """Pass on the name of a built-in player or of a file, or import module:function."""
    return _imported(name) if ":" in name and not Path(name).is_file() else name


def _imported(name: str) -> Policy:
    """Import a function. What it raises keeps its traceback, and is not taken for bad input."""
    sys.path.insert(0, "")  # As `python -m` does, which an installed command does not.
    try:
        policy: Policy = pkgutil.resolve_name(name)
    except (ImportError, AttributeError, ValueError) as error:
        raise click.UsageError(f"cannot import {name} as module:function: {error}") from None
    if not callable(policy):
        raise click.UsageError(f"{name} is not a function")

    def guarded(observations: Observation, masks: Flags) -> ArrayLike:
        try:
            return policy(observations, masks)
        except Exception as error:
            raise RuntimeError(f"{name} raised the error above") from error

    guarded.__name__ = policy_name(policy)
    return guarded
