"""Judging a solution to USACO's Mooyo Mooyo, written in any language."""

from .cases import Case, generate, shrink
from .solution import Failure, Solution

__all__ = ["Case", "Failure", "Solution", "generate", "shrink"]
