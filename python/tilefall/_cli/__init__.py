"""The `tilefall` command: a module for each subcommand, and one place where failures end."""

import atexit
import io
import os
import sys
from collections.abc import Sequence
from contextlib import suppress
from importlib import import_module
from typing import NoReturn, TextIO

import click

from tilefall import _core
from tilefall._support.errors import NamedError, printable

from .stops import stops_raised

_COMMANDS = [
    "check",
    "endgames",
    "evaluate",
    "move",
    "play",
    "review",
    "settle",
    "solve",
    "trace",
    "train",
]
_FLAGS = {
    "hidden_rows": "--hidden-rows",
    "link_steps": "--link-steps",
    "max_episode_steps": "--max-steps",
    "num_envs": "--games",
}
"""The keywords of the library whose flags are spelt otherwise."""


class _LazyGroup(click.Group):
    """Imports only the command that is run, from the module of its name."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return _COMMANDS

    def get_command(self, ctx: click.Context, name: str) -> click.Command | None:
        # For an unknown name they are all loaded, so that click can suggest one.
        for each in [name] if name in _COMMANDS else _COMMANDS:
            self.add_command(getattr(import_module(f"{__name__}.{each}"), each))
        return super().get_command(ctx, name)


@click.group(
    cls=_LazyGroup, no_args_is_help=False, context_settings={"help_option_names": ["-h", "--help"]}
)
@click.version_option(_core.VERSION, message="%(prog)s %(version)s")
@click.pass_context
def tilefall(context: click.Context) -> None:
    """Solve and play falling-tile and sliding-tile puzzles."""
    context.with_resource(stops_raised())


def main(arguments: Sequence[str] | None = None) -> NoReturn:
    """Run the command and exit.

    Commands report bad input by raising `ValueError`, `OSError` or a click error. Click itself
    ends quietly on a closed pipe, and turns Ctrl-C into `Abort`.
    """
    try:
        _check_writes()
        sys.exit(tilefall.main(arguments, "tilefall", standalone_mode=False) or 0)
    except click.Abort:
        sys.exit(130)
    except click.UsageError as error:
        command = error.ctx.command_path if error.ctx else "tilefall"
        _fail(f"{error.format_message()} (see '{command} --help')")
    except click.ClickException as error:
        _fail(error.format_message())
    except OSError as error:
        _fail(f"{error.filename}: {error.strerror}" if error.filename else str(error))
    except NamedError as error:
        _fail(f"{_FLAGS[error.name]} {error.problem}" if error.name in _FLAGS else str(error))
    except (ValueError, MemoryError, ImportError) as error:
        _fail(str(error) or "out of memory")


def _check_writes() -> None:
    """See to it that output which is lost is an error. Python lets two kinds of loss pass."""
    if sys.stdout is None:  # Closed: every write to this descriptor fails.
        sys.stdout = os.fdopen(os.open(os.devnull, os.O_RDONLY), "w")
        return
    raw = getattr(sys.stdout, "buffer", None)
    if isinstance(raw, io.FileIO):  # Unbuffered: it ignores a short write.
        sys.stdout = open(raw.fileno(), "w", encoding=sys.stdout.encoding, closefd=False)  # noqa: SIM115
        atexit.register(_close_quietly, sys.stdout)


def _close_quietly(stream: TextIO) -> None:
    """Drop what a closed pipe has refused. Python 3.13 and later would complain of it again."""
    with suppress(OSError):
        stream.close()


def _fail(message: str) -> NoReturn:
    try:
        sys.stdout.flush()
    except OSError:
        sys.stdout = io.StringIO()  # Or else Python would try again on its way out, and complain.
    one_line = " ".join(message.split())
    click.echo(f"tilefall: {printable(one_line)}", err=True)
    sys.exit(2)
