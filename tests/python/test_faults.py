"""At the edges of a process: no memory, other threads, forks, exits and interruptions."""

import math
import pickle
import pickletools
from collections import deque
from types import SimpleNamespace

import numpy as np
import pytest
from boundary import in_new_process, linux
from playing import GAME_2048, PUYO, plain, play, started
from threads import with_gil

import tilefall
from tilefall._support.memory import free_bytes

# Makes a call with 20 MB of address space to spare: ample for one task, too little for the whole.
SQUEEZE = """
    import resource
    from tilefall.envs import VectorEnv

    def squeeze(call):
        limits = resource.getrlimit(resource.RLIMIT_AS)
        used = int(Path("/proc/self/statm").read_text().split()[0]) * resource.getpagesize()
        resource.setrlimit(resource.RLIMIT_AS, (used + 20 * 2**20, limits[1]))
        with pytest.raises(MemoryError):
            call()
        resource.setrlimit(resource.RLIMIT_AS, limits)
"""
TILES = "np.resize(np.uint8([1, 0, 2, 0, 0, 3, 1]), {}), exponents=True"


@linux
@pytest.mark.parametrize(
    "arguments",
    [
        pytest.param(f"afterstates, {TILES.format((1000, 128, 128))}", id="a result"),
        pytest.param("legal_moves, np.broadcast_to(2, (4000, 128, 128))", id="a converted input"),
        pytest.param(
            "puyo.place, np.zeros((13, 6)), 'RG', np.zeros(10**6, 'u1')", id="a broadcast"
        ),
        pytest.param("settle, serpent(4000), 10**6, threads=1", id="the planes of a large board"),
        pytest.param("trace, tower(200, 2000), 2", id="the rounds of a trace"),
    ],
)
def test_what_grows_with_the_input_raises_when_memory_runs_out(arguments):
    script = f"""{SQUEEZE}
    call = partial(tilefall.{arguments})
    squeeze(call)
    call()
    """
    assert in_new_process(script) == ""


@linux
def test_with_no_memory_for_its_results_a_step_moves_no_game():
    script = f"""{SQUEEZE}
    options = dict(threads=1, observation="flat", observation_key="seen", mask_key="legal")
    envs = VectorEnv("2048", 300_000, **options)
    held = envs.reset(seed=0)  # Or else the step would find room where these were.
    before = envs.save_state()
    squeeze(partial(envs.step, np.zeros(envs.num_envs, np.uint8)))
    print(envs.save_state() == before)
    """
    assert in_new_process(script) == "True"


GB = 2**30
MACHINE = {"proc/meminfo": f"MemAvailable: {8 * 2**20} kB\nSwapFree: 0 kB\n"}
SWAPPING = {"proc/meminfo": f"MemAvailable: {8 * 2**20} kB\nSwapFree: {16 * 2**20} kB\n"}
V2_SWAP = {
    "sys/fs/cgroup/pod/memory.swap.max": f"{3 * GB}\n",
    "sys/fs/cgroup/pod/memory.swap.current": f"{GB}\n",
}
V1_SWAP = {
    "sys/fs/cgroup/memory/memory.memsw.limit_in_bytes": f"{6 * GB}\n",
    "sys/fs/cgroup/memory/memory.memsw.usage_in_bytes": f"{4 * GB}\n",
}
V2 = {
    "proc/self/cgroup": "0::/pod/job\n",
    "sys/fs/cgroup/pod/job/memory.max": "max\n",
    "sys/fs/cgroup/pod/memory.max": f"{4 * GB}\n",
    "sys/fs/cgroup/pod/memory.current": f"{4 * GB}\n",
    "sys/fs/cgroup/pod/memory.stat": f"anon {3 * GB}\ninactive_file {GB}\n",
}
V1 = {
    "proc/self/cgroup": "3:cpu:/\n2:memory:/docker/abc\n",
    "sys/fs/cgroup/memory/memory.limit_in_bytes": f"{4 * GB}\n",
    "sys/fs/cgroup/memory/memory.usage_in_bytes": f"{3 * GB}\n",
    "sys/fs/cgroup/memory/memory.stat": f"total_active_file {GB}\n",
}


@pytest.mark.parametrize(
    ("files", "free"),
    [
        ({}, math.inf),
        ({"proc/meminfo": "", "proc/self/cgroup": "nonsense"}, math.inf),
        (MACHINE, 8 * GB),
        (MACHINE | V2, GB),
        (MACHINE | V1, 2 * GB),
        (MACHINE | V2 | {"sys/fs/cgroup/pod/memory.stat": None}, 0),
        (MACHINE | V1 | {"sys/fs/cgroup/memory/memory.stat": None}, GB),
        (MACHINE | V2 | {"sys/fs/cgroup/pod/memory.current": None}, 5 * GB),
        (SWAPPING, 24 * GB),
        (SWAPPING | V2, 17 * GB),
        (SWAPPING | V2 | {"sys/fs/cgroup/pod/job/memory.swap.max": "0\n"}, GB),
        (SWAPPING | V2 | V2_SWAP, 3 * GB),
        (SWAPPING | V1, 18 * GB),
        (SWAPPING | V1 | {"sys/fs/cgroup/memory/memory.swappiness": "0\n"}, 2 * GB),
        (SWAPPING | V1 | V1_SWAP, 3 * GB),
    ],
)
def test_free_memory_is_what_the_tightest_container_has_left(tmp_path, files, free):
    for name, text in files.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        if text is not None:
            (tmp_path / name).write_text(text)
    assert free_bytes(tmp_path) == free


# Shutting down takes long enough for any other thread to ask for the GIL.
SLOW_EXIT = """
    import atexit, os, threading, time
    from threads import in_the_middle_of

    class Slow:
        def __del__(self, sleep=time.sleep):
            sleep(0.3)

    sys.modules["slow to go"] = Slow()
"""


@pytest.mark.parametrize(
    "call",
    [
        "partial(tilefall.legal_moves, np.zeros((30_000, 4, 4), np.uint8), exponents=True)",
        "partial(tilefall.settle, np.zeros((3000, 9, 9), np.float32)[:, ::-1])",
        "partial(tilefall.playouts, np.eye(30) * 2, 1)",
        "partial(envs.step, np.zeros(20_000, np.uint8))",
    ],
    ids=["plain", "cast", "endless", "environment"],
)
def test_the_process_exits_cleanly_with_a_daemon_thread_in_the_engine(call):
    script = f"""{SLOW_EXIT}
    envs = tilefall.envs.VectorEnv("2048", 20_000)
    envs.reset()
    in_the_middle_of({call})
    """
    assert in_new_process(script) == ""


def test_the_exit_waits_for_a_call_that_is_in_a_users_code():
    script = f"""{SLOW_EXIT}
    inside, exiting = threading.Event(), threading.Event()

    class Board:
        def __array__(self, *_, **__):
            inside.set()
            exiting.wait()
            time.sleep(0.05)
            os.write(1, b"returned")
            return np.zeros((2, 2))

    atexit.register(exiting.set)
    threading.Thread(target=tilefall.move, args=[Board(), 0], daemon=True).start()
    inside.wait()
    """
    assert in_new_process(script) == "returned"


@linux
@with_gil
def test_a_child_forked_during_a_step_gets_an_error_and_does_not_wait():
    script = """
        import os
        from threads import in_the_middle_of

        # Only the engine releases the GIL, once a first step has set up what PyO3 makes lazily.
        envs = tilefall.envs.VectorEnv("puyo", 8, rows=1000, columns=30, threads=1)
        envs.reset(seed=0)
        envs.step(np.zeros(8, np.uint8))
        stepped = in_the_middle_of(partial(envs.step, np.zeros(8, np.uint8)))
        if not os.fork():
            with pytest.raises(RuntimeError, match="forked"):
                envs.save_state()
            os._exit(7)
        stepped.result()
        print(os.waitstatus_to_exitcode(os.wait()[1]))
    """
    assert in_new_process(script) == "7"


def test_arrays_that_are_overwritten_during_a_call_cause_no_panic():
    script = """
        from threads import in_the_middle_of

        envs = tilefall.envs.VectorEnv("2048", 200_000)
        envs.reset()
        shapes = [(), (4, 4), (13, 6)]
        numbers, tiles, fields = (np.zeros((200_000, *shape), np.uint8) for shape in shapes)
        long = np.zeros((4000, 100, 3), np.uint8)
        calls = [
            partial(envs.step, numbers),
            partial(tilefall.move, tiles, numbers, exponents=True),
            partial(tilefall.move, long, 0, exponents=True),
            partial(tilefall.step, tiles, numbers, exponents=True),
            partial(tilefall.playouts, tiles, 1, max_moves=1, exponents=True),
            partial(tilefall.settle, fields),
            partial(tilefall.groups, fields[-20_000:]),
            partial(puyo.place, fields, "RG", numbers),
            partial(puyo.afterstates, fields[-5000:], "RG"),
            partial(puyo.resolve, fields),
        ]
        for call in calls:
            for array in numbers, tiles, fields, long:
                outcome = in_the_middle_of(call)
                array[-1] = 255
                assert isinstance(outcome.exception(), ValueError | None), call
                array[-1] = 0
    """
    assert in_new_process(script) == ""


@pytest.mark.parametrize("error", [KeyboardInterrupt, TimeoutError])
def test_an_interruption_during_a_conversion_comes_through(error):
    class Number:
        def __index__(self):
            raise error

        __int__ = __index__

    with pytest.raises(error):
        tilefall.settle(np.array([[1, Number()]], object))
    with pytest.raises(error):
        tilefall.settle([[1]], Number())


MASKED = np.ma.array([[1, 1], [1, 1]], mask=[[0, 1], [0, 0]])


@pytest.mark.parametrize(
    ("call", "place"),
    [
        (lambda: tilefall.settle([MASKED.data, MASKED]), r"boards\[1, 0, 1\]"),
        (lambda: tilefall.settle(deque([(MASKED[1], MASKED[0])])), r"boards\[0, 1, 1\]"),
        (lambda: tilefall.spawn([[[[0]]] * 2], seed=[MASKED[0]]), r"seed\[0, 1\]"),
        (
            lambda: tilefall.settle(SimpleNamespace(__array__=lambda *_, **__: MASKED)),
            r"boards\[0, 1\]",
        ),
        (lambda: started(PUYO, 2).reset(seed=MASKED[0]), r"seed\[1\]"),
        (lambda: tilefall.puyo.to_url(np.zeros((13, 6)), MASKED), r"pairs\[0, 1\]"),
        (lambda: tilefall.evaluate(lambda *_: MASKED[0], games=2), r"actions\[1\]"),
        (lambda: started(PUYO).reset(options={"pairs": [[1, 1], *MASKED]}), r"pairs\[1, 1\]"),
    ],
)
def test_a_masked_value_is_refused_wherever_it_is(call, place):
    with pytest.raises(ValueError, match=f"{place} is masked"):
        call()


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("num_envs", [None, 3])
def test_a_pickle_with_a_flipped_bit_is_refused_or_whole(num_envs):
    def contents(env):
        return [vars(env).keys(), env.action_space, env.metadata, env.spec, plain(play(env, 3))]

    def layout(data):
        return [place for _, _, place in pickletools.genops(data)]

    stored = pickle.dumps(started(GAME_2048, num_envs), protocol=4)
    whole, tried = contents(pickle.loads(stored)), 0
    for place in range(stored.index(b"format"), len(stored) - 3):
        damaged = bytearray(stored)
        damaged[place] ^= 1
        try:
            # A wrong length has `pickle` obey random bytes, which can make it fill all memory.
            if layout(bytes(damaged)) != layout(stored):
                continue
            tried += 1
            env = pickle.loads(damaged)
        except Exception:  # The pickle module raises all sorts.
            continue
        assert not hasattr(env, "step") or contents(env) == whole, place
    assert tried > 0.9 * len(stored)
