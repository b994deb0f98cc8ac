"""Acting at the moment when another thread's call has released the GIL."""

import sys
import threading
from concurrent.futures import Future

import pytest

with_gil = pytest.mark.skipif(
    not getattr(sys, "_is_gil_enabled", lambda: True)(), reason="the GIL forces the order"
)


def in_the_middle_of(call):
    """Return while a daemon thread is inside `call`, with a future for that call's outcome.

    Threads are no longer preempted from here on, so use this in a process of its own. This thread
    then runs only while the other has released the GIL, and the call cannot return until this one
    releases it in turn. A call that ends before this thread has woken is made again.
    """
    sys.setswitchinterval(1e6)
    started, outcome = threading.Event(), Future()
    awake = False

    def repeat():
        started.set()
        try:
            result = call()
            while not awake:
                result = call()
            outcome.set_result(result)
        except BaseException as error:  # A panic is no `Exception`.
            outcome.set_exception(error)

    threading.Thread(target=repeat, daemon=True).start()
    started.wait()
    awake = True
    assert not outcome.done(), outcome.exception()
    return outcome
