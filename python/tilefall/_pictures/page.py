"""A web page of its own, and the files that go into one."""

from importlib.resources import files

from . import palette

COLOURS = ";".join(
    f"--{name}:rgb{colour}"
    for name, colour in {"card": palette.CARD, "edge": palette.EDGE, "muted": palette.MUTED}.items()
)
"""The variables that `card.css` uses."""


def page(body: str) -> str:
    """Put a fragment of HTML in a page of its own."""
    return (
        '<!doctype html>\n<html lang="en">\n<meta charset="utf-8">\n'
        '<meta name="viewport" content="width=device-width, initial-scale=1">\n'
        '<meta name="color-scheme" content="light dark">\n'
        '<link rel="icon" href="data:,">\n<title>tilefall</title>\n'
        '<body style="display:grid;justify-content:center;font-family:system-ui">\n'
        f"{body}</body>\n</html>\n"
    )


def asset(name: str) -> str:
    return files("tilefall._pictures").joinpath(name).read_text("utf-8")
