"""Holding a network in the middle of a call, so that a test decides what happens meanwhile."""

import signal
import threading
import time


def wait_until(condition):
    while not condition():
        time.sleep(0.001)


def once_in_use(net, action, callers=1):
    """Run `action` as a signal handler, once this many calls use the network or wait for it.

    The main thread's call must be among them, and must not end by itself.
    """

    def send():
        wait_until(lambda: net._network.callers() == callers)
        signal.raise_signal(signal.SIGINT)

    signal.signal(signal.SIGINT, lambda *_: action())
    threading.Thread(target=send, daemon=True).start()
