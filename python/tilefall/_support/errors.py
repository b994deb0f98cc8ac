"""Errors that carry the argument at fault as data, so that a caller can name it in its own way."""

from collections.abc import Sequence


class NamedError(Exception):
    """An argument's `name`, the `index` of any element at fault, and what the `problem` is."""

    def __init__(self, name: str, problem: str, index: Sequence[int] = ()) -> None:
        super().__init__(name, problem, index)
        self.name = name
        self.problem = problem
        self.index = tuple(index)

    def __str__(self) -> str:
        place = str(list(self.index)) if self.index else ""
        return f"{self.name}{place} {self.problem}"


class ArgumentError(NamedError, ValueError):
    """An argument that is not allowed.

    >>> print(ArgumentError("boards", "is 3, but must be a power of two", (0, 1)))
    boards[0, 1] is 3, but must be a power of two
    """


class TooLargeError(NamedError, MemoryError):
    """An argument that asks for more memory than is free."""


def printable(text: str) -> str:
    r"""Escape the characters that a terminal would obey or hide.

    >>> print(printable("\x1b[2Jcafé"))
    \x1b[2Jcafé
    """
    return "".join(each if each.isprintable() else ascii(each)[1:-1] for each in text)
