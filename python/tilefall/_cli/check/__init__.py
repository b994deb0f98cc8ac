"""`tilefall check`: the `command` tries `cases` on a `solution` to USACO's Mooyo Mooyo."""

from .command import check

__all__ = ["check"]
