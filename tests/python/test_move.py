import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import tilefall

SHAPES = [(1, 1), (1, 5), (2, 3), (4, 4), (6, 6), (5, 9), (17, 16), (64, 64)]


def random_exponents(shape, count=70):
    return np.random.default_rng(shape).integers(0, 4, (count, *shape), np.uint8)


def values(exponents):
    return np.where(exponents, 2 ** exponents.astype(np.int64), 0)


@pytest.mark.parametrize(
    ("before", "after", "reward"),
    [
        ([0, 2, 0, 4], [2, 4, 0, 0], 0),
        ([2, 0, 0, 2], [4, 0, 0, 0], 4),
        ([2, 2, 2, 0], [4, 2, 0, 0], 4),
        ([2, 2, 2, 2], [4, 4, 0, 0], 8),
        ([2, 2, 4, 8], [4, 4, 8, 0], 4),
        ([4, 2, 2, 0], [4, 4, 0, 0], 4),
        ([2, 4, 2, 4], [2, 4, 2, 4], 0),
        ([32768, 32768], [65536, 0], 65536),
        ([2**48, 2**48], [2**49, 0], 2**49),
    ],
)
@pytest.mark.parametrize("name", ["up", "right", "down", "left"])
def test_worked_example(before, after, reward, name):
    number = getattr(tilefall, name.upper())
    board, expected = (np.rot90([row], 3 - number) for row in (before, after))
    for direction in [name, name.upper(), number, np.int8(number)]:
        result = tilefall.move(board, direction)
        assert_array_equal(result.board, expected)
        assert (result.reward, result.moved) == (reward, before != after)


@pytest.mark.parametrize("shape", SHAPES, ids=str)
class TestProperties:
    def test_a_move_keeps_the_sum_of_the_tiles(self, shape):
        boards = values(random_exponents(shape))
        after = tilefall.afterstates(boards).board
        assert (after.sum((2, 3)) == boards.sum((1, 2))[:, None]).all()

    def test_values_and_exponents_agree(self, shape):
        boards = random_exponents(shape) * 15
        fast, plain = tilefall.move(boards, 1, exponents=True), tilefall.move(values(boards), 1)
        assert (fast.board.dtype, plain.board.dtype) == (np.uint8, np.int64)
        assert_array_equal(values(fast.board), plain.board)
        assert_array_equal(fast.reward, plain.reward)

    def test_a_batch_equals_its_boards(self, shape):
        boards, directions = values(random_exponents(shape)), np.arange(70) % 4
        singles = zip(*map(tilefall.move, boards, directions), strict=True)
        for together, alone in zip(tilefall.move(boards, directions), singles, strict=True):
            assert_array_equal(together, alone)

    def test_afterstates_and_legal_moves_are_the_four_moves(self, shape):
        boards = values(random_exponents(shape))
        after = tilefall.afterstates(boards)
        assert_array_equal(tilefall.legal_moves(boards), after.moved)
        for direction in range(4):
            for four, one in zip(after, tilefall.move(boards, direction), strict=True):
                assert_array_equal(four[:, direction], one)

    def test_spawn_adds_one_tile_where_there_is_room(self, shape):
        boards = values(random_exponents(shape))
        after = tilefall.spawn(boards, seed=1)
        new = after != boards
        assert_array_equal(new.sum((1, 2)), (boards == 0).any((1, 2)))
        assert not boards[new].any()
        assert set(after[new]) <= {2, 4}


def test_the_largest_board_of_the_largest_tiles_does_not_overflow():
    assert tilefall.move(np.full((128, 128), 2**48), "up").reward == 2**62


def test_spawn_depends_on_the_seed_and_not_on_the_batch_size():
    boards = np.zeros((10_000, 4, 4), int)
    assert_array_equal(tilefall.spawn(boards, seed=5)[:9], tilefall.spawn(boards[:9], seed=5))
    for first, second in [(5, 6), (5, 5 + 2**64), (None, None)]:
        assert (tilefall.spawn(boards, seed=first) != tilefall.spawn(boards, seed=second)).any()


def test_spawn_follows_the_listed_outcomes():
    board = [[0, 8, 0], [2, 0, 4]]
    outcomes, probability = tilefall.spawn_outcomes(board, four_probability=0.25)
    assert_allclose(probability * 12, [3, 1, 0, 0, 3, 1, 0, 0, 3, 1, 0, 0])
    drawn = tilefall.spawn(np.broadcast_to(board, (100_000, 2, 3)), seed=0, four_probability=0.25)
    assert_allclose((drawn[:, None] == outcomes).all((2, 3)).mean(0), probability, atol=0.005)


@pytest.mark.parametrize("batch", [(0,), (1,), (2, 3), (2, 0, 3)], ids=str)
def test_results_have_the_batch_shape(batch):
    boards = np.zeros((*batch, 2, 3), int)
    moved = tilefall.move(boards, np.zeros(batch, int))
    assert [part.shape for part in moved] == [boards.shape, batch, batch]
    assert tilefall.afterstates(boards).board.shape == (*batch, 4, 2, 3)
    assert tilefall.legal_moves(boards).shape == (*batch, 4)
    assert tilefall.spawn(boards).shape == boards.shape
    assert tilefall.spawn_outcomes(boards).board.shape == (*batch, 12, 2, 3)


@pytest.mark.parametrize("tile", [1, 3, 6, -2, 2**49])
def test_a_value_that_is_no_tile_points_to_exponents(tile):
    with pytest.raises(ValueError, match=rf"boards\[0, 1\] is {tile}, .*exponents=True"):
        tilefall.move([[2, tile]], "left")


@pytest.mark.parametrize("count", [1, 100])
@pytest.mark.parametrize(
    ("row", "after", "reward"),
    [
        ([2, 2, 4, 8], [16, 0, 0, 0], 28),
        ([4, 2, 2, 0], [4, 4, 0, 0], 4),
        ([2, 0, 2, 4], [8, 0, 0, 0], 12),
    ],
)
def test_chained_merges(row, after, reward, count):
    one = tilefall.move([[row]] * count, "left", chain_merges=True)
    assert (one.board[-1].tolist(), one.reward[-1]) == ([after], reward)
    assert tilefall.afterstates([[row]] * count, chain_merges=True).board[-1, 3].tolist() == [after]
