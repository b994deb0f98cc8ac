"""The input and output that commands share."""

import shutil
import sys
import tempfile
from pathlib import Path

import click

from .._text import MAX_SIZE

file_argument = click.argument("file", type=click.Path(dir_okay=False, allow_dash=True))
output_option = click.option(
    "-o",
    "--output",
    type=click.Path(dir_okay=False, readable=False, writable=True, allow_dash=True),
    default="-",
    help="Write to this file instead of standard output.",
)
json_option = click.option("--json", "as_json", is_flag=True, help="Print the full result as JSON.")


def read_input(file: str) -> bytes:
    """Read a file or `-`, stopping as soon as it is known to be past the size limit."""
    if file == "-" and sys.stdin is None:
        raise OSError("standard input is closed")
    with click.open_file(file, "rb") as stream:
        data: bytes = stream.read(MAX_SIZE + 1)
    return data


def write_output(output: str, text: str) -> None:
    """Write to a file or `-`. An existing file is replaced whole or not at all."""
    if output == "-":
        click.echo(text)
    elif not Path(output).is_file():  # Nothing to lose: a new file, a device or a pipe.
        Path(output).write_text(f"{text}\n", encoding="utf-8")
    else:
        # click.open_file(atomic=True) would put a half-written file in place after an error.
        path = Path(output).resolve()
        with tempfile.TemporaryDirectory(dir=path.parent) as folder:
            draft = Path(folder, path.name)
            draft.write_text(f"{text}\n", encoding="utf-8")
            shutil.copymode(path, draft)
            draft.replace(path)
