"""Boards as text: reading what people type or paste, and printing what can be read back."""

from .cells import COLOURS
from .errors import ParseError
from .reader import Document, Puzzle, load, parse, read, read_puzzle
from .source import MAX_SIZE, decode, is_link
from .writer import format_board

__all__ = [
    "COLOURS",
    "MAX_SIZE",
    "Document",
    "ParseError",
    "Puzzle",
    "decode",
    "format_board",
    "is_link",
    "load",
    "parse",
    "read",
    "read_puzzle",
]
