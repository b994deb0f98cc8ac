"""Still pictures: text, SVG and pixels."""

import pickle
import re
from xml.etree import ElementTree

import gymnasium
import numpy as np
import pytest

import tilefall
from tilefall import puyo
from tilefall._pictures import draw, palette
from tilefall.puyo import Chain, Placements

FIELD = puyo.parse("P.....\n" + "B.....\nG.....\n" * 5 + "Y#....\nRRGGB.")


def words(svg):
    return [text.text for text in ElementTree.fromstring(svg).findall(".//{*}text")]


def test_a_result_is_aligned_text_with_its_figures():
    assert repr(tilefall.settle([[1, 12], [1, 1]], 3)) == " .  .\n . 12\nchains 1, cleared 3"


@pytest.mark.parametrize(("board", "exponents"), [([[64, 64]], False), ([[6, 6]], True)])
def test_a_move_shows_tile_values(board, exponents):
    moved = tilefall.move(board, "left", exponents=exponents)
    assert words(moved._repr_svg_()) == ["128", "reward 128, moved"]


def test_outcomes_show_only_what_can_happen():
    title, _, boards, captions = str(tilefall.spawn_outcomes([[8, 0]])).splitlines()
    assert title == "2 possible spawns"
    assert boards.split() == ["8", "2", "8", "4"]
    assert captions.split() == ["probability", "0.9", "probability", "0.1"]


def test_puyo_results_show_their_figures():
    assert str(Chain(FIELD, 2, 360)).endswith("R R G G B .\nchains 2, score 360")
    actions = np.arange(22)
    text = str(Placements(np.stack([FIELD] * 22), actions, actions * 10, actions == 7))
    assert text.startswith("1 legal placement\n")
    assert text.endswith("action 7: chains 7, score 70")


def test_a_result_stays_a_plain_tuple():
    result = pickle.loads(pickle.dumps(tilefall.settle([[1, 1]], 2)))
    assert type(result) is tilefall.Settled
    assert result[1:] == (1, 2)
    assert not hasattr(result, "__dict__")
    assert repr(result._replace(board=None)) == "Settled(board=None, chains=1, cleared=2)"


def test_the_dtype_never_implies_exponents():
    assert words(tilefall.show(np.array([[1, 11]], np.uint8)).svg()) == ["1", "11"]
    assert words(tilefall.show([[1, 17]], "exponents").svg()) == ["2", "131072"]
    assert tilefall.show([[2, 8]]).svg() == tilefall.show([[1, 3]], "exponents").svg()


def test_a_puyo_field_marks_its_hidden_row_and_parses_back():
    text = tilefall.show(FIELD, "puyo").text()
    assert text.startswith("p _ _ _ _ _\nB . . . . .")
    assert np.array_equal(puyo.parse(text), FIELD)


def test_a_preview_puts_each_child_above_its_axis():
    lines = draw(FIELD, "puyo", pairs=[[1, 2], [3, 4]]).text().splitlines()
    assert (lines[1][-3:], lines[2][-3:]) == ("G Y", "R B")


def test_a_batch_shows_its_first_boards_and_its_size():
    boards = np.broadcast_to(np.arange(1, 101)[:, None, None], (10_000, 100, 1, 1))
    assert words(tilefall.show(boards).svg()) == ["8 of 1,000,000 boards", *"12345678"]


def test_an_empty_batch_says_so():
    picture = tilefall.show(np.zeros((0, 4, 4)))
    assert [picture.text()] == words(picture.svg()) == ["0 boards"]


def test_a_contest_board_is_whole_and_a_huge_one_is_cut():
    assert len(words(tilefall.show(np.ones((100, 10))).svg())) == 1000
    board = np.zeros((4096, 4096), np.uint8)
    board[-1, 0] = 7
    picture = tilefall.show(board)
    assert words(picture.svg()) == ["bottom left 24 x 24 of 4096 x 4096", "7"]
    assert max(picture.rgb().shape) < 1000


def test_a_wrapped_environment_shows_itself():
    env = gymnasium.wrappers.RecordEpisodeStatistics(gymnasium.make("tilefall/2048-v0"))
    board, _ = env.reset(seed=1)
    assert tilefall.show(env).text().startswith(tilefall.show(board, "exponents").text())


def test_a_vector_environment_shows_a_grid():
    envs = gymnasium.make_vec("tilefall/Puyo-v0", 20)
    envs.reset(seed=1)
    assert tilefall.show(envs).text().startswith("8 of 20 boards")


def test_a_picture_keeps_its_own_copy():
    board = np.array([[1, 2]], np.uint8)
    picture = tilefall.show(board)
    board[:] = 0
    assert picture.text() == "1 2"


def test_a_caption_stays_text():
    picture = tilefall.show([[0]], caption="<b>&\x1b[2J\0")
    assert words(picture.svg()) == ["<b>& [2J"]
    assert "\x1b" not in picture.text()


def test_coloured_text_is_aligned():
    coloured = tilefall.show([[0, 2], [131072, 64]]).text(colour=True)
    plain = re.sub(r"\x1b\[[\d;]*m", "", coloured)
    assert plain != coloured
    assert plain.split() == [".", "2", "131072", "64"]
    assert len({len(line) for line in plain.splitlines() if line}) == 1


@pytest.mark.parametrize(("kind", "top"), [("colours", 255), ("puyo", 6), ("exponents", 48)])
def test_pixels_have_one_even_size_for_a_shape(kind, top):
    empty = draw(np.zeros((5, 3)), kind).rgb()
    full = draw(np.full((5, 3), top), kind, caption="words " * 20, pairs=[[1, 2]]).rgb()
    assert (empty.dtype, empty.shape) == (np.uint8, full.shape)
    assert [side % 2 for side in empty.shape] == [0, 0, 1]


@pytest.mark.parametrize(("kind", "top"), [("colours", 20), ("puyo", 10), ("exponents", 48)])
def test_tiles_differ_by_more_than_colour(kind, top):
    marks = set()
    for cell in range(1, top + 1):
        image = draw([[cell]], kind, garbage=10 if kind == "puyo" else None, hidden_rows=0).rgb()
        fill = palette.power(cell) if kind == "exponents" else palette.colour(cell)
        marks.add((image.sum(axis=2) < sum(fill) * 0.6).tobytes())
    assert len(marks) == top


@pytest.mark.parametrize(
    ("arguments", "error", "message"),
    [
        (([[0, -1]],), ValueError, r"board\[0, 1\] is -1"),
        (([[[1.5]]],), ValueError, r"board\[0, 0, 0\] is 1.5"),
        (([[3]], "values"), ValueError, "kind='exponents'"),
        (([[7]], "puyo"), ValueError, "from 0 to 6"),
        (([[1]], "chess"), ValueError, "kind is 'chess'"),
        (([1, 2],), ValueError, "rows and columns"),
        ((None,), TypeError, "NoneType"),
    ],
)
def test_a_wrong_board_is_refused(arguments, error, message):
    with pytest.raises(error, match=message):
        tilefall.show(*arguments)


def test_a_ragged_board_is_named():
    with pytest.raises(ValueError, match="board is ragged"):
        tilefall.show([[1, 2], [3]])
