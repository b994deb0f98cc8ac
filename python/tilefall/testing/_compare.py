"""Search for a small case in which a function and the engine disagree."""

import math
from collections.abc import Callable
from contextlib import suppress
from copy import deepcopy
from typing import Any

import hypothesis
import numpy as np
from hypothesis import strategies as st

from ._report import MAX_LETTERS_QUOTED, is_grid, shown


def compare(
    function: Callable[..., object],
    engine: Callable[..., dict[str, Any]],
    explain: Callable[..., list[str]],
    stages: list[st.SearchStrategy[tuple[Any, ...]]],
    examples: int,
) -> None:
    """Raise `AssertionError` for the smallest failure.

    A case is a tuple of arguments, a board first. The stages share the examples, in turn.
    """
    failures: list[tuple[str, Exception | None]] = []

    def fails(case: tuple[Any, ...]) -> bool:
        expected = engine(*case)
        cause = None
        try:
            answer = function(*deepcopy(case))
        except Exception as error:
            cause = error
            faults = [f"raised {repr(error)[:MAX_LETTERS_QUOTED]}"]
        else:
            faults = _faults(answer, expected)
        if faults:
            arguments = ", ".join(str(np.asarray(argument).tolist()) for argument in case)
            call = f"{getattr(function, '__name__', 'function')}({arguments})"
            report = [f"{call} is wrong", shown("given", case[0]), *explain(*case)]
            failures.append(("\n".join(report + faults), cause))
        return bool(faults)

    phases = [hypothesis.Phase.generate, hypothesis.Phase.shrink]
    each = math.ceil(examples / len(stages))
    settings = hypothesis.settings(
        max_examples=each, phases=phases, deadline=None, database=None, derandomize=True
    )
    for cases in stages:
        # A flaky function has state, and was still wrong once.
        with suppress(hypothesis.errors.NoSuchExample, hypothesis.errors.Flaky):
            hypothesis.find(cases, fails, settings=settings)
        if failures:
            report, cause = failures[-1]
            raise AssertionError(report) from cause


def _faults(answer: object, expected: dict[str, Any]) -> list[str]:
    """Describe each part of the answer that differs from its field of the engine's result."""
    parts = answer if isinstance(answer, tuple) and answer and is_grid(answer[0]) else (answer,)
    if len(parts) > len(expected):
        return [f"returned {len(parts)} values, but may return only {', '.join(expected)}"]
    return [
        f"{shown(f'expected {name}', right)}\n{shown(f'returned {name}', part)}"
        for (name, right), part in zip(expected.items(), parts, strict=False)
        if not np.array_equal(np.asarray(part, object), right)
    ]
