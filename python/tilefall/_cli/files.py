"""The input and output that commands share."""

import re
import shutil
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import click

from tilefall._text import MAX_SIZE, Document, ParseError

file_argument = click.argument("file", type=click.Path(dir_okay=False, allow_dash=True))
output_option = click.option(
    "-o",
    "--output",
    type=click.Path(dir_okay=False, readable=False, writable=True, allow_dash=True),
    default="-",
    help="Write to this file instead of standard output.",
)


def read_input(file: str) -> bytes:
    """Read a file or `-`, stopping as soon as it is known to be past the size limit."""
    if file == "-" and sys.stdin is None:
        raise OSError("standard input is closed")
    with click.open_file(file, "rb") as stream:
        data: bytes = stream.read(MAX_SIZE + 1)
    return data


@contextmanager
def cells_located(document: Document) -> Iterator[None]:
    """Give the line of a cell that the engine refuses, in place of its index."""
    try:
        yield
    except ValueError as error:
        if cell := re.fullmatch(r"boards\[(\d+), (\d+)\](.*)", str(error)):
            cause = f"cell {int(cell[2]) + 1}{cell[3]}"
            raise ParseError(cause, document.lines[int(cell[1])]) from None
        raise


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
