"""Ctrl-C, and the signals that stop a command in the same way."""

import signal
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

_OTHERS = [each for each in signal.Signals if each.name in ("SIGTERM", "SIGHUP", "SIGQUIT")]


@contextmanager
def stops_raised() -> Iterator[None]:
    """Make every stop raise `KeyboardInterrupt`, so that a command cleans up after itself."""
    with _replacing(_OTHERS, signal.SIG_DFL, signal.default_int_handler):
        yield


@contextmanager
def stops_noted() -> Iterator[list[int]]:
    """Let no stop raise within the block: each is only added to a list."""
    noted: list[int] = []
    stops = [signal.SIGINT, *_OTHERS]
    with _replacing(stops, signal.default_int_handler, lambda stop, _: noted.append(stop)):
        yield noted


@contextmanager
def _replacing(signals: list[signal.Signals], old: Any, new: Any) -> Iterator[None]:
    """Swap one handler for another. Any other stays: `nohup` ignores a signal on purpose."""
    with ExitStack() as stack:
        for each in signals:
            if signal.getsignal(each) is old:
                stack.callback(signal.signal, each, old)
                signal.signal(each, new)
        yield
