"""Ctrl-C, Python threads and forks."""

import os
from concurrent.futures import ThreadPoolExecutor

import pytest
from boundary import assert_same, every_call, in_new_process, linux


@pytest.mark.parametrize("threads", [1, 3])
def test_a_thread_runs_during_a_long_call_and_ctrl_c_ends_it(threads):
    # Left alone the call takes minutes, so the script ends only if both are true.
    script = f"""
        import signal, threading

        signal.signal(signal.SIGINT, signal.default_int_handler)
        boards = np.stack([tower(65_536, 1024)] * 3)
        threading.Timer(0.5, signal.raise_signal, [signal.SIGINT]).start()
        with pytest.raises(KeyboardInterrupt):
            tilefall.settle(boards, 2, threads={threads})
        print(tilefall.settle([[1, 1]], 2).cleared)
    """
    assert in_new_process(script, timeout=60) == "2"


@pytest.mark.skipif(os.name != "posix", reason="needs an alarm signal")
def test_the_error_of_any_signal_handler_comes_through():
    script = """
        import signal

        signal.signal(signal.SIGALRM, lambda *_: 1 / 0)
        board = tower(65_536, 1024)
        signal.alarm(1)
        try:
            tilefall.settle(board, 2)
        except Exception as error:
            print(type(error).__name__)
    """
    assert in_new_process(script, timeout=60) == "ZeroDivisionError"


@every_call
def test_threads_can_call_at_once_on_the_same_memory(call):
    boards = call.boards(3000).astype("uint8")
    slices = [boards[start:] for start in range(0, 3000, 200)]
    with ThreadPoolExecutor(8) as pool:
        for given, result in zip(slices, pool.map(call.function, slices), strict=True):
            assert_same(result, call.function(given))


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
def test_a_forked_child_can_use_threads_after_its_parent_has():
    script = """
        import multiprocessing

        work = partial(tilefall.settle, CALLS["settle"].boards(50_000), threads=4)
        expected = work()
        with multiprocessing.get_context("fork").Pool(1) as pool:
            assert_same(pool.apply_async(work).get(60), expected)
        print("same")
    """
    assert in_new_process(script) == "same"


@linux
def test_neither_importing_nor_calling_leaves_a_thread(monkeypatch):
    monkeypatch.setenv("OPENBLAS_NUM_THREADS", "1")  # NumPy starts threads of its own.
    script = """
        import os, time

        print(len(os.listdir("/proc/self/task")))
        tilefall.settle(CALLS["settle"].boards(50_000), threads=4)
        while len(os.listdir("/proc/self/task")) > 1:
            time.sleep(0.01)
    """
    assert in_new_process(script) == "1"
