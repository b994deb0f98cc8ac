"""Threads that share a network take turns, in the order in which they came."""

import os
import pickle
import signal
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import partial
from itertools import count
from types import SimpleNamespace

import numpy as np
import pytest
from boundary import in_new_process
from turns import once_in_use, wait_until

from tilefall.players import NTuple, expectimax
from tilefall.players._ntuple import network

BOARD = np.diag([2, 4, 0, 0])
READS = {
    "value": lambda net: net.value(BOARD),
    "pickle": lambda net: pickle.loads(pickle.dumps(net)).value(BOARD),
    "search": lambda net: expectimax(BOARD, value=net, depth=1).values.max(),
}


class ReleasedError(Exception):
    pass


def train_for_ever(net):
    net._network.train(10**15, 0, 1, network.Settings(explore=True))


def search_for_ever(net):
    expectimax([BOARD] * 1000, value=net, depth=12, prune=0, threads=1)


def during(hold, net, action):
    """Run `action` in the middle of an endless call, end that, and return the result."""
    results = []

    def act():
        results.append(action())
        raise ReleasedError

    once_in_use(net, act)
    with suppress(ReleasedError):
        hold(net)
    return results[0]


def queued(pool, net, *calls):
    """Start each call on a thread, once the one before it is waiting."""
    futures = []
    for callers, call in enumerate(calls, start=2):
        futures.append(pool.submit(call))
        wait_until(lambda callers=callers: futures[-1].done() or net._network.callers() == callers)
        assert not futures[-1].done(), futures[-1].exception()
    return futures


@pytest.fixture
def net():
    handler = signal.getsignal(signal.SIGINT)
    yield NTuple("5x4")
    signal.signal(signal.SIGINT, handler)


@pytest.fixture
def pool():
    with ThreadPoolExecutor(4) as pool:
        yield pool


@pytest.mark.parametrize("read", READS.values(), ids=READS)
def test_a_reader_waits_for_the_trainer(net, pool, read):
    [reader] = during(train_for_ever, net, lambda: queued(pool, net, partial(read, net)))
    assert reader.result() == read(net) > 0


def test_the_trainer_waits_for_a_reader(net, pool):
    train = partial(net.train, 50_000)
    [trainer] = during(search_for_ever, net, lambda: queued(pool, net, train))
    assert len(trainer.result().scores) > 0


def test_readers_do_not_wait_for_each_other(net, pool):
    assert during(search_for_ever, net, lambda: pool.submit(net.value, BOARD).result()) == 0


def test_no_reader_overtakes_a_writer_and_no_writer_a_reader(net, pool):
    read = partial(net.value, BOARD)
    calls = [partial(net.update, BOARD, 80), read, partial(net.update, BOARD, 160), read]
    futures = during(search_for_ever, net, lambda: queued(pool, net, *calls))
    assert [future.result() for future in futures] == [None, 80, None, 160]


def test_another_network_is_not_held_up(net, pool):
    other = NTuple("5x4")
    assert during(train_for_ever, net, lambda: pool.submit(other.value, BOARD).result()) == 0


@pytest.mark.parametrize(("callers", "pauses"), [(0, []), (1, [7, 7])])
def test_the_trainer_gives_others_as_long_as_it_had(net, monkeypatch, callers, pauses):
    slept = []
    clock = SimpleNamespace(monotonic=count(step=7).__next__, sleep=slept.append)
    monkeypatch.setattr(network, "time", clock)
    net._network = SimpleNamespace(train=lambda *_: [], callers=lambda: callers)
    net.train(3 * network.SLICE)
    assert slept == pauses


@pytest.mark.parametrize("read", READS.values(), ids=READS)
def test_a_signal_handler_reads_a_network_in_training(net, read):
    net.update(BOARD, 80)
    assert during(train_for_ever, net, partial(read, net)) == read(net) > 0


def test_a_signal_handler_that_writes_during_a_read_gets_an_error_and_does_not_wait(net):
    with pytest.raises(RuntimeError, match="in use"):
        during(search_for_ever, net, lambda: net.update(BOARD, 80))
    assert net._network.callers() == 0


def test_ctrl_c_ends_a_wait_and_the_exit_does_not_wait():
    script = """
        import threading
        from test_ntuple_threads import BOARD, once_in_use, train_for_ever, wait_until

        def interrupt():
            raise KeyboardInterrupt

        net = tilefall.players.NTuple("5x4")
        threading.Thread(target=train_for_ever, args=[net], daemon=True).start()
        wait_until(net._network.callers)
        once_in_use(net, interrupt, callers=2)
        with pytest.raises(KeyboardInterrupt):
            net.value(BOARD)
        print(net._network.callers())
    """
    assert in_new_process(script) == "1"


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
@pytest.mark.parametrize(
    ("hold", "call", "status"),
    [
        (search_for_ever, READS["value"], 0),
        (train_for_ever, READS["value"], 0),
        (search_for_ever, lambda net: net.update(BOARD, 0), 7),
    ],
)
def test_a_forked_child_does_not_wait_for_threads_that_it_lacks(net, pool, hold, call, status):
    def call_in_child():
        if child := os.fork():
            return os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
        try:
            call(net)
        except RuntimeError:
            os._exit(7)
        finally:
            os._exit(0)

    def behind_a_writer():
        queued(pool, net, partial(net.update, BOARD, 0))
        return pool.submit(call_in_child).result()

    assert during(hold, net, behind_a_writer) == status
