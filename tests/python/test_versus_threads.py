"""Nothing comes between an opponent's choice and the step that it is for."""

import copy
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from boundary import in_new_process, linux
from playing import VERSUS, started


def leftmost(_, masks):
    return masks.argmax(axis=1)


class Watched:
    """A lock that sets an event when a thread has to wait for it."""

    def __init__(self, lock, event):
        self.lock = lock
        self.event = event

    def __enter__(self):
        if not self.lock.acquire(blocking=False):
            self.event.set()
            self.lock.acquire()

    def __exit__(self, *_):
        self.lock.release()


CALLS = {
    "step": lambda envs, _: envs.step([1, 4]),
    "reset": lambda envs, _: envs.reset(seed=9),
    "restore": lambda envs, state: envs.restore_state(state, seed=9),
}


@pytest.mark.parametrize("call", CALLS.values(), ids=CALLS)
@pytest.mark.parametrize("opponent", ["greedy", "beam", leftmost])
def test_a_call_from_another_thread_waits_for_the_step(opponent, call):
    in_turn = started(VERSUS, 2, opponent=opponent)
    shared = copy.deepcopy(in_turn)
    state = in_turn.save_state()
    in_turn.step([0, 5])
    call(in_turn, state)

    batch = shared._batch
    choose = batch.policy
    done_or_waiting = threading.Event()
    lock = Watched(batch._turn(), done_or_waiting)
    batch._turn = lambda: lock

    def choose_while_another_thread_calls(seen, masks):
        batch.policy = choose
        pool.submit(call, shared, state).add_done_callback(lambda _: done_or_waiting.set())
        done_or_waiting.wait()
        return choose(seen, masks)

    batch.policy = choose_while_another_thread_calls
    with ThreadPoolExecutor(1) as pool:
        shared.step([0, 5])
    assert shared.save_state() == in_turn.save_state()


def test_an_opponent_may_use_its_own_environment():
    def opponent(seen, masks):
        envs.restore_state(envs.save_state(), seed=0)
        return leftmost(seen, masks)

    envs = started(VERSUS, 2, opponent=opponent)
    assert envs.step([0, 0])[0]["clock"].tolist() == [[1], [1]]


@linux
def test_a_child_forked_while_the_opponent_chooses_plays_on():
    script = """
        import os, signal, threading
        parent, choosing, forked = os.getpid(), threading.Event(), threading.Event()
        def opponent(_, masks):
            if os.getpid() == parent:
                choosing.set()
                forked.wait()
            return masks.argmax(axis=1)
        envs = tilefall.envs.VectorEnv("versus", 1, opponent=opponent)
        envs.reset(seed=0)
        threading.Thread(target=envs.step, args=([0],)).start()
        choosing.wait()
        if not (child := os.fork()):
            signal.alarm(60)
            os._exit(envs.step([0])[0]["clock"].item())
        forked.set()
        print(os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]))
    """
    assert in_new_process(script) == "1"
