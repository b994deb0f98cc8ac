"""The input and output that commands share."""

from __future__ import annotations

import os
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING

import click

from tilefall._support.errors import ArgumentError
from tilefall._support.files import check_writable, is_stream, write_whole
from tilefall._text import MAX_SIZE, Document, ParseError, is_link

if TYPE_CHECKING:
    from tilefall._pictures import Picture
    from tilefall._pictures.film import Film

_PICTURES = {".gif", ".png", ".svg", ".html", ".htm"}
_OTHER_PICTURES = {".jpg", ".jpeg", ".webp", ".bmp", ".tif", ".tiff", ".pdf", ".mp4", ".webm"}

file_argument = click.argument("file", type=click.Path(dir_okay=False, allow_dash=True))
output_option = click.option(
    "-o",
    "--output",
    type=click.Path(dir_okay=False, readable=False, writable=True, allow_dash=True),
    default="-",
    help="Write to this file. A .gif, .html, .png or .svg gets a picture.",
)
record_option = click.option(
    "-o",
    "--output",
    type=click.Path(dir_okay=False, readable=False),
    help="Save the game's record, for 'tilefall review' or tilefall.Record.load.",
)


def read_input(file: str) -> bytes:
    """Read a file or `-`, stopping as soon as it is known to be past the size limit."""
    if file == "-" and sys.stdin is None:
        raise OSError("standard input is closed")
    if is_link(file) and not os.path.exists(file):  # noqa: PTH110 (a long link is no error here)
        raise click.UsageError("that is a link: 'tilefall trace' and 'tilefall play puyo' take one")
    with click.open_file(file, "rb") as stream:
        data: bytes = stream.read(MAX_SIZE + 1)
    return data


def read_source(source: str) -> str | bytes:
    """Read a file or `-`, or else pass on a link."""
    return source if is_link(source) else read_input(source)


@contextmanager
def cells_located(document: Document) -> Iterator[None]:
    """Give the line of a cell that the engine refuses, in place of its index."""
    try:
        yield
    except ArgumentError as error:
        if error.name != "boards" or not error.index:
            raise
        row, column = error.index
        raise ParseError(f"cell {column + 1} {error.problem}", document.lines[row]) from None


def check_output(output: str | None) -> None:
    """Refuse a file that cannot be written, before the work that it is to hold."""
    if output is not None and not is_stream(output):
        check_writable(output)


def check_record_output(output: str | None) -> None:
    """Do the same for a record, which must not pass for a picture."""
    if output is not None and Path(output).suffix.lower() in _PICTURES | _OTHER_PICTURES:
        raise click.UsageError(f"-o saves a record, but {output!r} is the name of a picture")
    check_output(output)


def write_output(
    output: str, text: str, still: Callable[[], Picture], film: Callable[[], Film | Picture]
) -> None:
    """Write text to a file or `-`, or one of the pictures if the file's name asks for that."""
    suffix = Path(output).suffix.lower()
    if suffix in _OTHER_PICTURES:
        raise click.UsageError(f"-o cannot write {suffix}, but it can write .gif, .png or .svg")
    if suffix in _PICTURES:
        if click.get_current_context().params["as_json"]:
            raise click.UsageError(f"--json writes text, but -o names a {suffix} file")
        (still() if suffix in (".png", ".svg") else film()).save(output)
    elif output == "-":
        click.echo(text)
    elif (descriptor := _open_as(output)) is not None:
        with open(descriptor, "w", encoding="utf-8", closefd=False) as stream:
            print(text, file=stream)
    else:
        write_whole(output, f"{text}\n".replace("\n", os.linesep).encode())


def _open_as(output: str) -> int | None:
    """Find the descriptor that a name like /dev/stdout stands for. Opening it would truncate."""
    path = Path(output)
    numbered = [int(path.name)] if path.name.isdecimal() and path.parent.name == "fd" else []
    for descriptor in [*numbered, 1, 2]:
        with suppress(OSError, OverflowError):
            if os.path.samestat(path.stat(), os.fstat(descriptor)):
                return descriptor
    return None
