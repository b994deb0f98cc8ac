"""Tables, and figures of three digits."""

from collections.abc import Iterable, Sequence


def table(heading: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    """Lay out rows that each hold a label and then figures."""
    rule = ["---"] + ["--:"] * (len(heading) - 1)
    return "\n".join(f"| {' | '.join(row)} |" for row in [heading, rule, *rows])


def duration(seconds: float) -> str:
    """Write 0.00001234 as 12.3 µs."""
    return _scaled(seconds * 1e9, [" ns", " µs", " ms", " s"])


def amount(number: float) -> str:
    """Write 12,345,678 as 12.3M."""
    return _scaled(number, ["", "k", "M", "G"])


def size(count: float) -> str:
    """Write 12,345,678 bytes as 12.3 MB."""
    return _scaled(count, [" B", " kB", " MB", " GB"])


def _scaled(number: float, units: Sequence[str]) -> str:
    if number >= 999.5 and len(units) > 1:
        return _scaled(number / 1000, units[1:])
    return f"{number:.3g}{units[0]}"
