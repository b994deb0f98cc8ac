"""However an array lies in memory, the answer is that for a plain copy."""

import re

import numpy as np
import pytest
from boundary import CALLS, assert_same, every_call, parts
from numpy.testing import assert_array_equal

import tilefall


def unaligned(array):
    view = np.empty(array.nbytes + 1, np.uint8)[1:].view(array.dtype).reshape(array.shape)
    view[...] = array
    return view


def record_field(array):
    records = np.zeros(array.shape, [("padding", "u1"), ("cell", array.dtype)])
    records["cell"] = array
    return records["cell"]


class Subclass(np.ndarray):
    pass


LAYOUTS = {
    "plain": np.copy,
    "Fortran": np.asfortranarray,
    "transposed": lambda a: a.swapaxes(-1, -2).copy().swapaxes(-1, -2),
    "reversed": lambda a: np.flip(np.flip(a).copy()),
    "strided": lambda a: a.repeat(3, -1)[..., ::3],
    "mirrored": lambda a: np.flip(np.flip(a, -1).copy(), -1),
    "cropped": lambda a: np.concatenate([a, a], -1)[..., : a.shape[-1]],
    "broadcast": lambda a: np.broadcast_to(a[:1], a.shape),
    "unaligned": unaligned,
    "record field": record_field,
    "byte-swapped": lambda a: a.astype(a.dtype.newbyteorder()),
    "read-only": lambda a: np.frombuffer(a.tobytes(), a.dtype).reshape(a.shape),
    "subclass": lambda a: a.view(Subclass),
    "memoryview": memoryview,
    "list of arrays": list,
    "nested lists": np.ndarray.tolist,
}
every_layout = pytest.mark.parametrize("layout", LAYOUTS.values(), ids=list(LAYOUTS))


@every_layout
@every_call
def test_any_layout_gives_the_same_new_arrays(call, layout):
    # Small inputs are copied, and large ones are borrowed or read a part at a time.
    for boards in [call.boards(1)[0], call.boards(3), call.boards(2500)]:
        for dtype in [np.uint8, np.int64, np.float32]:
            given = layout(boards.astype(dtype))
            plain = np.array(given, np.int64, order="C")
            result = call.function(given)
            assert_array_equal(given, plain)
            assert_same(result, call.function(plain))
            for part in (part for part in parts(result) if np.ndim(part)):
                assert type(part) is np.ndarray
                assert (part.flags.c_contiguous, part.flags.writeable) == (True, True)
                assert not np.may_share_memory(part, given)


def random_view(rng, array):
    """The same numbers, with the axes in any order in memory, and some reversed or with gaps."""
    order = rng.permutation(array.ndim) if rng.random() < 0.7 else np.arange(array.ndim)
    steps = rng.choice([1, -1, 2], array.ndim, p=[0.7, 0.2, 0.1])
    room = np.array(array.shape) * abs(steps) + (rng.random(array.ndim) < 0.1)
    # The gaps hold a number that no call allows.
    base = np.full(room[order], 99, array.dtype).transpose(np.argsort(order))
    view = base[tuple(slice(None, None, step) for step in steps)][tuple(map(slice, array.shape))]
    view[...] = array
    return view


@pytest.mark.parametrize("dtype", ["u1", "i2", ">i4", "i8", "f2", "f4", "f8"])
def test_random_views_are_read_in_order_and_blame_their_first_bad_cell(dtype):
    rng = np.random.default_rng(0)
    batches = [(), (1,), (15,), (16,), (65,), (700,), (3, 40), (40, 1, 3), (2, 5000)]
    for _ in range(300):
        batch = batches[rng.integers(len(batches))]
        sides = rng.choice([1, 2, 3, 4, 4, 7, 17] if batch else [1, 20, 128], 2)
        boards = rng.integers(1, 49, (*batch, *sides), np.uint8)
        view = random_view(rng, boards.astype(dtype))
        assert_array_equal(tilefall.spawn(view, exponents=True), boards)  # They are full.

        cells = np.sort(rng.integers(boards.size, size=2))
        view.flat[cells] = 49
        first = [int(index) for index in np.unravel_index(cells[0], boards.shape)]
        with pytest.raises(ValueError, match=re.escape(f"boards{first} is 49")):
            tilefall.spawn(view, exponents=True)


@pytest.mark.parametrize("dtype", ["u1", "f4"])
@every_layout
def test_symmetries_take_any_layout(layout, dtype):
    given = layout(np.random.default_rng(0).integers(256, size=(700, 4, 4)).astype(dtype))
    assert_array_equal(tilefall.symmetries(given).board[:, 5], np.rot90(given, 1, (1, 2)))


@pytest.mark.parametrize("dtype", "bBhHiIlLqQefdgO")
@every_call
def test_any_dtype_gives_the_same_answer(call, dtype):
    boards = call.boards(5)
    assert_same(call.function(boards.astype(dtype)), call.function(boards))


@pytest.mark.parametrize("dtype", [np.uint8, np.int64])
@every_layout
def test_directions_and_pairs_may_have_any_layout(layout, dtype):
    numbers = np.random.default_rng(0).integers(1, 4, (1500, 2), dtype)
    given = layout(numbers)
    plain = np.array(given, np.int64, order="C")
    boards = CALLS["move"].boards(3000).reshape(1500, 2, 3, 5)
    assert_same(tilefall.move(boards, given), tilefall.move(boards, plain))
    fields = CALLS["puyo.afterstates"].boards(1500)
    assert_same(tilefall.puyo.afterstates(fields, given), tilefall.puyo.afterstates(fields, plain))
