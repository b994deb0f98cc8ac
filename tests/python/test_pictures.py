"""Still pictures: text, SVG and pixels."""

import copy
import inspect
import pickle
import re
from fractions import Fraction
from urllib.parse import unquote
from xml.etree import ElementTree

import gymnasium
import numpy as np
import pytest
from PIL import Image

import tilefall
from tilefall import puyo
from tilefall._pictures import draw, palette
from tilefall._play.start import SESSIONS
from tilefall._support.formats import Format
from tilefall.puyo import Chain

FIELD = puyo.parse("P.....\n" + "B.....\nG.....\n" * 5 + "Y#....\nRRGGB.")


def words(svg):
    return [text.text for text in ElementTree.fromstring(svg).findall(".//{*}text")]


def images(html):
    return [ElementTree.fromstring(f"{tag}/>") for tag in re.findall("<img[^>]*", html)]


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


def test_a_chain_says_how_much_garbage_it_sends():
    assert str(Chain(FIELD, 2, 360)).endswith("G B .\n2-chain, 360 points, sends 5 garbage")
    field = puyo.parse(".G....\n.RG...\n.RGG..")
    assert puyo.trace(field, "RR", 0).garbage == puyo.place(field, "RR", 0).garbage == 5
    assert puyo.afterstates(field, "RR").garbage[[0, 5]].tolist() == [5, 0]
    assert (puyo.resolve(field).garbage, tilefall.trace(field).garbage) == (0, None)


@pytest.mark.parametrize("colours", [6, 9])
@pytest.mark.parametrize("with_garbage", [False, True])
@pytest.mark.parametrize(
    "make",
    [
        puyo.resolve,
        puyo.trace,
        lambda field, colours: puyo.place(field, [1, 2], 5, colours=colours),
        lambda field, colours: puyo.afterstates(field, [1, 2], colours=colours),
    ],
)
def test_a_sixth_colour_is_no_garbage(make, with_garbage, colours):
    field = np.zeros((13, 6), np.uint8)
    field[-1, :3] = [6, 6, colours + 1 if with_garbage else 1]
    floor = "6 6 #" if with_garbage else "6 6 1"
    result = make(field, colours=colours)
    for each in result, copy.copy(result), pickle.loads(pickle.dumps(result)):
        assert type(each) is type(make(np.zeros_like(field), colours=4))
        assert floor in str(each)
        assert floor in str(tilefall.show([each, each]))
        if not isinstance(each, puyo.Placements):
            assert floor in str(pickle.loads(pickle.dumps(tilefall.Replay([each]))))


def test_a_puyo_result_keeps_its_colours_when_a_field_is_replaced():
    result = puyo.resolve([[0, 0, 0], [0, 0, 0], [6, 7, 0]], colours=6)
    assert "6 #" in str(result._replace(score=1))
    assert "6 7" in str(Chain(*result))


class Viewable:
    def __init__(self, array):
        self.array = array

    def __array__(self, dtype=None, copy=None):
        return self.array


@pytest.mark.parametrize(
    "form",
    [
        lambda cells: cells.astype(bool),
        lambda cells: cells.astype(bool).tolist(),
        lambda cells: cells.astype(np.float16),
        lambda cells: cells.astype(np.longdouble),
        lambda cells: cells.astype(">u8"),
        lambda cells: cells.astype(object),
        lambda cells: cells.astype(object) * Fraction(1),
        np.ma.array,
        memoryview,
        Viewable,
    ],
)
def test_pictures_take_whatever_the_kernels_take(form):
    field = np.zeros((13, 6), np.uint8)
    field[-1, :3] = 1
    assert tilefall.settle(form(field), 3).chains == 1
    for function in tilefall.trace, puyo.trace, tilefall.show:
        assert str(function(form(field))) == str(function(field))
    pairs = np.ones((2, 2), np.uint8)
    assert str(puyo.trace(field, form(pairs), 0)) == str(puyo.trace(field, pairs, 0))
    frames = np.array([field, field])
    assert str(tilefall.Replay(form(frames))) == str(tilefall.Replay(frames))
    for game, options in ("puyo", {}), ("2048", {"exponents": True}):
        session = SESSIONS[game](0, options, form(field))
        assert (session.position()["board"] > 0).tolist() == (field > 0).tolist()
    versus = SESSIONS["versus"]
    assert str(versus(0, {}, form(frames)).picture()) == str(versus(0, {}, frames).picture())


def test_each_caption_goes_with_its_own_board():
    replay = tilefall.Replay([[[number]] for number in range(1, 21)])
    shown = words(tilefall.show(replay, caption=[f"#{n}" for n in range(1, 21)]).svg())
    assert shown[-4:] == ["#12", "#15", "#17", "#20"]
    after = puyo.afterstates(puyo.parse("G....R\nBY.YRR"), "BR")
    picture = tilefall.show(after, caption=[f"action {n}" for n in range(22)])
    assert images(picture._repr_html_())[0].get("alt") == "action 10"
    with pytest.raises(ValueError, match="caption has length 9, but must have 1000"):
        tilefall.show(np.ones((1000, 1, 1)), caption=["a"] * 9)


def test_every_group_shows_its_own_label():
    board = np.indices((20, 20)).sum(axis=0) % 2 + 1
    assert words(tilefall.groups(board)._repr_svg_())[:400] == [str(n) for n in range(1, 401)]


def test_a_result_with_nothing_to_draw_still_prints():
    assert str(tilefall.symmetries([[0.5, -1]])).startswith("Symmetries(board=array(")
    assert str(tilefall.playouts(np.zeros((0, 4, 4)), 3)).startswith("Playouts(")
    shapes = tilefall.Settled((4, 4), (), ())
    assert (shapes._repr_svg_(), shapes._repr_html_()) == (None, None)
    with pytest.raises(ValueError, match="holds no boards"):
        tilefall.show(shapes)


def test_a_fault_in_drawing_is_raised(monkeypatch):
    monkeypatch.setattr("tilefall._pictures.results.draw", None)
    with pytest.raises(TypeError, match="not callable"):
        repr(tilefall.settle([[1]]))


def test_the_best_placements_come_first_in_words():
    after = puyo.afterstates(puyo.parse("G....R\nBY.YRR"), "BR")
    fired = np.flatnonzero(after.chains).tolist()
    assert min(fired) > 8
    captions = [image.get("alt") for image in images(after._repr_html_())]
    assert captions[0] == "column 5, child below (action 10): 1-chain, 40 points"
    assert [int(re.search(r"action (\d+)", text)[1]) for text in captions[: len(fired)]] == fired
    assert captions[len(fired)].endswith("no chain")
    assert str(after).startswith("8 of 22 legal placements, the best first\n")


def test_afterstates_name_their_directions_and_other_moves_do_not():
    after = pickle.loads(pickle.dumps(tilefall.afterstates([[[2, 2]]] * 2)))
    assert isinstance(after, tilefall.Moved)
    expected = ["up: illegal", "right: reward 4", "down: illegal", "left: reward 4"]
    assert [image.get("alt") for image in images(after._repr_html_())] == expected * 2
    assert "up" not in str(tilefall.move([[[2, 2]]] * 4, "left"))


def test_each_board_is_an_image_with_its_own_caption():
    captions = ["<b>'1' & \"2\" #%41", "$x$"]
    picture = tilefall.show([[[1]], [[2]]], caption=captions)
    shown = [unquote(image.get("src").partition(",")[2]) for image in images(picture._repr_html_())]
    assert [words(svg) for svg in shown] == [["1", captions[0]], ["2", captions[1]]]
    with pytest.raises(ValueError, match="caption has length 1, but must have 2"):
        tilefall.show([[[1]], [[2]]], caption=["one"])


def test_any_whole_numbers_are_shown_as_they_are():
    assert words(tilefall.show([[3, 6, 384, 0, 2**62]]).svg()) == ["3", "6", "384", str(2**62)]
    replay = tilefall.Replay([[[2, 8]]])
    for board in [[3, 6]], [[384, 1]]:
        replay = pickle.loads(pickle.dumps(tilefall.Replay([replay])))
        replay.add(board)
    assert [frame.text().split() for frame in replay] == [["2", "8"], ["3", "6"], ["384", "1"]]


def test_a_list_of_results_of_any_kinds_is_one_picture():
    things = [tilefall.settle([[1, 2]]), tilefall.move([[2], [2]], "up"), [[7]]]
    picture = tilefall.show(things)
    assert {"3 boards", "chains 0, cleared 0", "reward 4, moved", "7"} <= {*words(picture.svg())}
    assert picture.rgb().ndim == 3
    assert words(tilefall.show(things, caption=["a", "b", "c"]).svg())[-3:] == ["a", "b", "c"]
    assert str(tilefall.show(things * 4)).startswith("8 of 12 boards")
    assert len(images(tilefall.show([tilefall.afterstates([[2]]), [[4]]])._repr_html_())) == 5
    assert words(tilefall.show([[[1]], [[2], [3]]]).svg()) == ["2 boards", "2", "3", "1"]
    with pytest.raises(ValueError, match="caption has length 2, but must have 1"):
        tilefall.show(things[0], caption=["a", "b"])


def test_evaluations_are_compared_in_a_table_and_a_chart():
    results = [tilefall.evaluate("random", games=games, seed=games) for games in (1, 30)]
    picture = tilefall.show(results, caption=["<one>", "many"])
    heading, one, many = picture.text().splitlines()
    assert heading.split()[:4] == ["Policy", "Games", "Mean", "score"]
    assert one.split()[:3] == ["<one>", "1", f"{results[0].mean:,.0f}"]
    assert "{:,.0f} to {:,.0f}".format(*results[1].interval) in many
    assert f"many: {results[1].mean:,.0f}" in words(picture.svg())
    assert "<td>&lt;one&gt;</td>" in picture._repr_html_()
    with pytest.raises(ValueError, match="of one game"):
        tilefall.show([results[0], tilefall.evaluate("random", "puyo", games=1)])


def test_a_picture_is_saved_in_the_form_that_its_name_asks_for(tmp_path):
    picture = tilefall.show([[2, 1024]], caption="kept")
    for name in ["a.svg", "a.txt", "a.html", "a.PNG", "a.gif"]:
        picture.save(tmp_path / name)
    assert words((tmp_path / "a.svg").read_text()) == ["2", "1024", "kept"]
    assert (tmp_path / "a.txt").read_text() == "   2 1024\nkept\n"
    assert picture._repr_html_() in (tmp_path / "a.html").read_text()
    for name, form in {"a.PNG": "PNG", "a.gif": "GIF"}.items():
        with Image.open(tmp_path / name) as image:
            assert image.format == form
            assert image.convert("RGB").getpixel((30, 25)) == palette.power(1)
    with pytest.raises(ValueError, match="must end in"):
        picture.save(tmp_path / "a.jpg")


def test_pixels_have_smooth_edges():
    reds = set(tilefall.show([[1]]).rgb()[15:24, 15:24, 0].flat)  # The tile's top left corner.
    assert {palette.WELL[0], palette.colour(1)[0]} < reds
    assert len(reds) > 4


def test_help_names_the_type_of_an_array_briefly():
    for function in tilefall.settle, tilefall.step, tilefall.trace, puyo.place, puyo.trace:
        assert "ArrayLike" in str(inspect.signature(function))
        assert "numpy._typing" not in str(inspect.signature(function))


def test_a_bare_field_marks_its_death_cell_and_has_no_preview():
    pixels = tilefall.show(np.zeros((13, 6)), "puyo").rgb()
    wells = np.flatnonzero((pixels == palette.WELL).all(axis=2).any(axis=0))
    assert np.diff(wells).max() == 1
    y, x = np.argwhere((pixels == palette.DANGER).all(axis=2)).mean(axis=0)
    assert (int(y - 14) // 32, int(x - wells[0] - 4) // 32) == (1, 2)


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
    with pytest.raises(ValueError, match=r"board\[1\] is \[3\], but must be of length 2"):
        tilefall.show([[1, 2], [3]])


@pytest.mark.parametrize(("make", "name"), [(tilefall.show, "picture"), (tilefall.trace, "trace")])
def test_a_pickle_of_a_newer_format_is_refused(make, name, monkeypatch):
    picture = make([[1, 1], [1, 1]])
    older = pickle.dumps(picture)
    with monkeypatch.context() as newer_release:
        newer_release.setattr(type(picture), "_format", Format(name, (dict,)))
        newer = pickle.dumps(picture)
        assert str(pickle.loads(older)) == str(picture)
    with pytest.raises(ValueError, match=f"the {name} has format 2"):
        pickle.loads(newer)
