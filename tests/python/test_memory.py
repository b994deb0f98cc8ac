"""Large inputs: refused at once if they cannot fit, and otherwise in proportionate space."""

import numpy as np
import pytest
from boundary import CALLS, in_new_process, linux, serpent, tower

import tilefall


def test_a_batch_too_large_for_memory_is_refused_and_the_interpreter_lives():
    script = """
        for call in CALLS.values():
            for count in [2**40, 2**56]:
                boards = np.broadcast_to(np.zeros(call.shape, np.uint8), (count, *call.shape))
                with pytest.raises((MemoryError, ValueError)):
                    call.function(boards)
        print(tilefall.settle([[1, 1]], 2).cleared)
    """
    assert in_new_process(script) == "2"


@pytest.mark.parametrize(
    ("function", "shape"),
    [
        (tilefall.settle, (65_537, 1)),
        (tilefall.settle, (8193, 8192)),
        (tilefall.afterstates, (129, 1)),
    ],
)
def test_a_board_past_the_limit_is_refused(function, shape):
    with pytest.raises(ValueError, match=r"boards has shape .*, but must be"):
        function(np.broadcast_to(0, shape))


def assert_modest_memory(boards, call):
    script = f"""
        def resident(field):
            return int(Path("/proc/self/status").read_text().split(field)[1].split()[0]) * 1024

        boards = {boards}
        Path("/proc/self/clear_refs").write_text("5")  # Forgets the peak so far.
        before = resident("VmRSS:")
        result = {call}
        print(resident("VmHWM:") - before, boards.nbytes)
        print(sum(np.asarray(part).nbytes for part in parts(result)))
    """
    extra, given, returned = map(int, in_new_process(script).split())
    # The slack is for code that is paged in, the stacks of threads, and huge pages.
    assert extra <= 2 * given + returned + 8 * 2**20


@linux
@pytest.mark.parametrize("name", CALLS)
def test_a_batch_needs_at_most_twice_its_input_besides_its_output(name):
    call, dtype = f"CALLS[{name!r}]", np.min_scalar_type(max(CALLS[name].allowed))
    size = 2**20 if name == "spawn_outcomes" else 2**24
    copies = size // CALLS[name].boards(1000).astype(dtype).nbytes
    boards = f"np.tile({call}.boards(1000).astype('{dtype}'), ({copies}, 1, 1))"
    assert_modest_memory(boards, f"{call}.function(boards)")


@linux
@pytest.mark.parametrize(
    ("board", "k"),
    [("serpent(4000)", 10**6), ("np.resize(np.arange(256, dtype='u1'), (4000, 4001))", 4)],
    ids=["one group", "every colour"],
)
def test_so_does_one_large_board(board, k):
    assert_modest_memory(board, f"tilefall.settle(boards, {k})")


@pytest.mark.parametrize("turns", [0, 1])
def test_one_group_that_winds_through_a_million_cells(turns):
    board = np.rot90(serpent(1000), turns)
    size = int((board == 1).sum())
    assert tilefall.settle(board, size + 1).cleared == 0
    assert 1 not in tilefall.settle(board, size).board


def test_a_tall_board_with_thousands_of_rounds():
    assert tilefall.settle(tower(10_000, 10), 2)[1:] == (5000, 100_000)


@pytest.mark.parametrize(
    "name", ["settle", "move", "afterstates exponents", "spawn", "puyo.resolve"]
)
def test_time_is_not_quadratic_in_the_batch(name):
    # This takes about 1 s. At a nanosecond for each pair of boards, it would take half an hour.
    script = f"""
        call = CALLS[{name!r}]
        boards = np.tile(call.boards(1000).astype(np.uint8), (2000, 1, 1))
        print(len(parts(call.function(boards))[0]))
    """
    assert in_new_process(script) == "2000000"
