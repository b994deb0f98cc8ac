import numpy as np
import pytest
from numpy.testing import assert_array_equal

import tilefall

SHAPES = [(1, 1), (1, 70), (70, 1), (13, 6), (9, 63), (9, 64), (100, 10), (33, 129)]


def digits(text):
    return np.array([[int(cell) for cell in row] for row in text.replace(".", "0").split()])


def random_boards(shape, colours=4, count=70):
    return np.random.default_rng(shape).integers(0, colours + 1, (count, *shape), np.uint8)


def largest_group(board):
    cells = {place: colour for place, colour in np.ndenumerate(board) if colour}
    largest = 0
    while cells:
        place, colour = cells.popitem()
        group = [place]
        for r, c in group:
            for near in [(r + 1, c), (r - 1, c), (r, c + 1), (r, c - 1)]:
                if cells.get(near) == colour:
                    del cells[near]
                    group.append(near)
        largest = max(largest, len(group))
    return largest


@pytest.mark.parametrize(
    ("before", "options", "after", "chains", "cleared"),
    [
        pytest.param("1.2 ... ..3", {}, "... ..2 1.3", 0, 0, id="floating tiles fall"),
        pytest.param("1. .1", {"k": 2}, ".. ..", 1, 2, id="they fall before groups form"),
        pytest.param("12 21", {"k": 2}, "12 21", 0, 0, id="diagonals do not join"),
        pytest.param("2.. 111 223", {"k": 3}, "... ... ..3", 2, 6, id="a chain"),
        pytest.param("2.. 11. 221", {"k": 2}, "... ... 2.1", 1, 4, id="all at one moment"),
        pytest.param("12 34", {"k": 1}, ".. ..", 1, 4, id="k of one"),
        pytest.param("111 121 111", {"k": 8}, "... ... .2.", 1, 8, id="a ring of exactly k"),
        pytest.param("111 121 111", {"k": 9}, "111 121 111", 0, 0, id="a ring short of k"),
        pytest.param("11", {"k": 10**30}, "11", 0, 0, id="a huge k"),
        pytest.param("99119", {"k": 2, "garbage": 9}, "9....", 1, 2, id="garbage"),
        pytest.param("1 1 2", {"k": 2, "hidden_rows": 1}, "1 1 2", 0, 0, id="hidden: no link"),
        pytest.param("11 22", {"k": 2, "hidden_rows": 1}, ".. ..", 2, 4, id="hidden: falls"),
        pytest.param(
            "9. 11", {"k": 2, "hidden_rows": 1, "garbage": 9}, ".. 9.", 1, 2, id="hidden garbage"
        ),
    ],
)
def test_worked_example(before, options, after, chains, cleared):
    result = tilefall.settle(digits(before), **options)
    assert_array_equal(result.board, digits(after))
    assert (result.chains, result.cleared) == (chains, cleared)
    assert (result.board.dtype, type(result.chains)) == (np.uint8, int)


@pytest.mark.parametrize("k", [2, 3, 4, 5, 9, 20])
@pytest.mark.parametrize("shape", SHAPES, ids=str)
class TestProperties:
    def test_no_group_and_no_gap_is_left(self, shape, k):
        boards = random_boards(shape, colours=2 if k > 5 else 4, count=3)
        after, _, cleared = tilefall.settle(boards, k)
        assert all(largest_group(board) < k for board in after)
        assert not ((after[:, :-1] != 0) & (after[:, 1:] == 0)).any()
        assert_array_equal(cleared, (boards != 0).sum((1, 2)) - (after != 0).sum((1, 2)))

    def test_settling_twice_changes_nothing(self, shape, k):
        once = tilefall.settle(random_boards(shape), k)
        twice = tilefall.settle(once.board, k)
        assert_array_equal(twice.board, once.board)
        assert not twice.chains.any()

    def test_mirroring_and_recolouring_commute(self, shape, k):
        boards, paint = random_boards(shape, colours=3), np.array([0, 255, 7, 128])
        plain, changed = tilefall.settle(boards, k), tilefall.settle(paint[boards[..., ::-1]], k)
        assert_array_equal(changed.board, paint[plain.board[..., ::-1]])
        assert_array_equal(changed.chains, plain.chains)

    def test_a_batch_equals_its_boards_on_any_threads(self, shape, k):
        boards = random_boards(shape, colours=3)
        singles = list(zip(*(tilefall.settle(board, k) for board in boards), strict=True))
        for threads in [1, 3]:
            batch = tilefall.settle(boards, k, threads=threads)
            for together, alone in zip(batch, singles, strict=True):
                assert_array_equal(together, alone)


@pytest.mark.parametrize("batch", [(0,), (1,), (2, 3), (2, 0, 3)], ids=str)
def test_results_have_the_batch_shape(batch):
    board, chains, cleared = tilefall.settle(np.ones((*batch, 2, 5), int))
    assert (board.shape, chains.shape, cleared.shape) == ((*batch, 2, 5), batch, batch)
    assert (cleared == 10).all()


def test_the_largest_promised_board():
    board = np.random.default_rng(0).integers(1, 5, (4096, 4096), np.uint8)
    after, chains, cleared = tilefall.settle(board)
    assert chains > 10
    assert cleared == board.size - np.count_nonzero(after)
    assert largest_group(after[-60:, -200:]) < 4


def test_fall_and_groups_are_the_steps_of_settle():
    boards = before = np.random.default_rng(0).integers(0, 4, (300, 9, 7))
    for _ in range(20):
        boards = tilefall.fall(boards)
        boards *= tilefall.groups(boards).size < 4
    assert (boards == tilefall.settle(before).board).all()


def test_groups_are_numbered_by_their_first_cells():
    label, size = tilefall.groups([[1, 2, 1, 0], [1, 2, 1, 2], [1, 1, 1, 0]])
    assert label.tolist() == [[1, 2, 1, 0], [1, 2, 1, 3], [1, 1, 1, 0]]
    assert size.tolist() == [[7, 2, 7, 0], [7, 2, 7, 1], [7, 7, 7, 0]]
    assert label.dtype == size.dtype == np.int32
