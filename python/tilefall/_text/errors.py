"""The one error that text can cause."""


class ParseError(ValueError):
    """Text that is wrong or ambiguous, with its `cause` and its `line` (from 1) if it has one.

    >>> print(ParseError("unknown cell 'x'", 3))
    line 3: unknown cell 'x'
    """

    def __init__(self, cause: str, line: int | None = None) -> None:
        super().__init__(cause, line)
        self.cause = cause
        self.line = line

    def __str__(self) -> str:
        return self.cause if self.line is None else f"line {self.line}: {self.cause}"
