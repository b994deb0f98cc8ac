"""Ctrl-C at every point of a call."""

import signal
import sys
from itertools import count


def interrupt_everywhere(call):
    """Run `call` with Ctrl-C after its first call of a built-in, then after its second, and so on.

    Each must end it with KeyboardInterrupt. Returns how many were sent.
    """

    def countdown(frame, event, argument):
        nonlocal left
        if event == "c_return" and (left := left - 1) == -1:
            signal.raise_signal(signal.SIGINT)

    signal.signal(signal.SIGINT, signal.default_int_handler)
    for sent in count():
        left = sent
        try:
            sys.setprofile(countdown)
            call()
        except KeyboardInterrupt:
            continue
        finally:
            sys.setprofile(None)
        assert left >= 0, f"interrupt {sent} was lost"
        return sent
