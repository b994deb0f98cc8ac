"""Ctrl-C, and the signals that stop a command in the same way."""

import signal
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager
from types import FrameType

_OTHERS = [each for each in signal.Signals if each.name in ("SIGTERM", "SIGHUP", "SIGQUIT")]
_Handler = Callable[[int, FrameType | None], object] | signal.Handlers


def stops_raised() -> AbstractContextManager[None]:
    """Make every stop raise `KeyboardInterrupt`, so that a command cleans up after itself."""
    return _replacing(_OTHERS, signal.SIG_DFL, signal.default_int_handler)


@contextmanager
def stops_noted() -> Iterator[list[int]]:
    """Let no stop raise within the block: each is only added to a list."""
    noted: list[int] = []
    stops = [signal.SIGINT, *_OTHERS]
    with _replacing(stops, signal.default_int_handler, lambda stop, _: noted.append(stop)):
        yield noted


@contextmanager
def _replacing(signals: list[signal.Signals], old: _Handler, new: _Handler) -> Iterator[None]:
    """Swap one handler for another. Any other stays: `nohup` ignores a signal on purpose."""
    with ExitStack() as stack:
        for each in signals:
            if signal.getsignal(each) is old:
                stack.callback(signal.signal, each, old)
                signal.signal(each, new)
        yield
