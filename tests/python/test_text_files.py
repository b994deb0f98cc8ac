"""Boards as other programs write them, and as tilefall itself prints them."""

import io
import json
import time
from contextlib import suppress

import numpy as np
import pytest

import tilefall
from tilefall import parse, puyo, show
from tilefall._cli import main
from tilefall._text import ParseError, format_board, read

TILES = [[2, 0, 8], [0, 1024, 0], [4, 4, 16]]
SPACED = "2 0 8\n0 1024 0\n4 4 16\n"
CSV = SPACED.replace(" ", ",")
BARS = "| 2 | 0 | 8 |\n| 0 | 1024 | 0 |\n| 4 | 4 | 16 |\n"
PRINTED = "0  2     0   8\n1  0  1024   0\n2  4     4  16\n"
INDEXED = "0,2,0,8\n1,0,1024,0\n2,4,4,16\n"

FILES = {
    "frame": "+----------+\n| 2    0  8|\n| 0 1024  0|\n| 4    4 16|\n+----------+",
    "frame with a title": "+----------+\n| Score: 9 |\n+----------+\n" + BARS + "+----------+",
    "rounded frame": ".--------.\n" + BARS + "'--------'",
    "grid": "+-+-+\n" + BARS.replace("\n", "\n+---+---+---+\n"),
    "dashed grid": "------\n|2||8|\n------\n||1024||\n------\n|4|4|16|\n------",
    "tall cells": "+---+\n" + BARS.replace("\n", "\n|   |   |   |\n|___|___|___|\n"),
    "box": "╔═╤═╤═╗\n║2│ │8║\n╟─┼─┼─╢\n║ │1024│ ║\n╟─┼─┼─╢\n║4│4│16║\n╚═╧═╧═╝",
    "underscores": "|___2|____|___8|\n|____|1024|____|\n|___4|___4|__16|",
    "markdown": BARS.replace("\n", "\n|:--|:-:|--:|\n", 1),
    "markdown with a blank head": "| | | |\n|---|---|---|\n" + BARS,
    "markdown with letters": "| A | B | C |\n|---|---|---|\n" + BARS,
    "markdown with numbers": "| 0 | 1 | 2 |\n|--:|--:|--:|\n" + BARS,
    "to_markdown with names": "|   | one | two | end |\n|---|-----|-----|-----|\n"
    "| 0 |   2 |   0 |   8 |\n| 1 |   0 |1024 |   0 |\n| 2 |   4 |   4 |  16 |",
    "to_markdown": "| |0|1|2|\n|--:|--:|--:|--:|\n|0|2|0|8|\n|1|0|1024|0|\n|2|4|4|16|",
    "pandas": "   0     1   2\n" + PRINTED,
    "pandas, stripped": "0     1   2\n" + PRINTED + "\n[3 rows x 3 columns]",
    "pandas with names": "   a   mid end\n" + PRINTED,
    "pandas with a named index": "   0     1   2\nrow\n" + PRINTED,
    "to_csv": ",0,1,2\n" + INDEXED,
    "to_csv with names": ",left,mid,right\n" + INDEXED,
    "to_csv twice": "Unnamed: 0,0,1,2\n" + INDEXED,
    "to_csv with gaps": ",0,1,2\n0,2.0,,8.0\n1,,1024.0,\n2,4.0,4.0,16.0",
    "to_csv with no index": "0,1,2\n" + CSV,
    "to_csv with no header": INDEXED,
    "to_csv with gaps and no header": "0,2.0,,8.0\n1,,1024.0,\n2,4.0,4.0,16.0",
    "to_string with no header": PRINTED,
    "torch": "tensor([[2., 0., 8.],\n [0., 1024., 0.],\n [4., 4., 16.]],\n device='cuda:0')",
    "jax": f"Out[3]: Array({TILES}, dtype=int32, weak_type=True)",
    "tensorflow": f"tf.Tensor(\n{np.array(TILES)}, shape=(3, 3), dtype=int32)",
    "list and score": f"const board = {TILES};\nscore 12",
    "json": json.dumps({"board": TILES, "reward": 4}, indent=2),
    "spreadsheet": 'My game,,\n,,\n2,0,8\n0,"1,024",0\n4,4,16\n,,\nScore,"9,000",',
    "margins": ",,,,\n,2,0,8,\n,0,1024,0,\n,4,4,16,",
    "thousands in a tsv": "2\t0\t8\n0\t1,024\t0\n4\t4\t16",
    "thousands among spaces": SPACED.replace("1024", "1,024"),
    "semicolons": "2,0;0,0;8,0\n0;1\xa0024;0\n4;4;16",
    "score above": "Score: 88 points\n" + SPACED,
    "scores below": SPACED + "SCORE 88  BEST 4096\nt=3",
    "comments": SPACED.replace("\n", "\n# a note\n"),
    "size": "3\n" + SPACED,
    "padded size": "3,,\n" + CSV,
    "rows and columns": "3 3\n" + SPACED,
    "direction": SPACED + "2",
    "size and direction": "3\n" + SPACED + "2",
}


@pytest.mark.parametrize("headed", [True, False])
@pytest.mark.parametrize("text", FILES.values(), ids=FILES)
def test_ordinary_files(text, headed):
    assert read(text, headed=headed).board.tolist() == TILES


@pytest.mark.parametrize(
    ("text", "board"),
    [
        (",0,1,2\n0,0,0,1\n1,3,2,1", [[0, 0, 1], [3, 2, 1]]),
        ("0,1,2\n1.0,2.0,2.0", [[1, 2, 2]]),
        ("0 1 2\n1 1 2\n2 2 1", [[0, 1, 2], [1, 1, 2], [2, 2, 1]]),
        (",1,2\n1,1,2\n2,2,1", [[0, 1, 2], [1, 1, 2], [2, 2, 1]]),
        ("My board\n0 1 1\n1 2 2", [[0, 1, 1], [1, 2, 2]]),
        ("Title,,\n,,\n,2,\n4,2,8", [[0, 0, 0], [0, 2, 0], [4, 2, 8]]),
        ("Title,,\n,,\n2,4,8\n4,2,8\n8,2,4", [[2, 4, 8], [4, 2, 8], [8, 2, 4]]),
        ("2 3\n---\n---", [[0, 0, 0], [0, 0, 0]]),
        ("2 3\n2\t2\n1\t", [[2, 2], [1, 0]]),
        ("2\n4\n8", [[2], [4], [8]]),
        ("0,128,256", [[0, 128, 256]]),
    ],
)
def test_rows_and_their_lookalikes(text, board):
    assert read(text).board.tolist() == board


@pytest.mark.parametrize(
    ("text", "line", "cause"),
    [
        ("0,1,2,3,4\n0,0,0,1,0\n3,3,2,1,1", 1, "first row may be labels or tiles"),
        (",7,5\n0,2,2\n1,2,2\n2,2,2", 2, "first column may be labels or tiles"),
        ("| | | |\n|--|--|--|\n|2| |4|\n|2|4|8|", 1, "head may be labels or a row"),
        ("oops 0 8\n" + SPACED, 1, "'oops' is not a cell"),
        ("Sample\n001200", 1, "title or a damaged row"),
        ("2,0,8,\n0,4,0,", 1, "ends with a separator"),
        ("[[2],\n[4]] oops", 2, "'oops' after the list"),
        ("oops 0 8", 1, "'oops' is not a cell"),
        ("#REF!,0,8\n" + CSV, 1, "'#REF!' is not a cell"),
        ("2 0 8  score 12\n" + SPACED, 1, "'score' is not a cell"),
        (SPACED + "2 oops 8", 4, "'oops' is not a cell, so this may be a caption"),
        ("2 0 8\n0 4 0\n2", 3, "length is 1"),
        ("4\n" + SPACED, 1, "length is 1"),
        ('2,"4"8\n2,4', 1, "not valid CSV"),
        ("tensor([[2, 4],\n [2, x]])", 2, "'x'"),
        ("tensor([[1.3107e+05, 2.0000e+00]])", 1, "rounds its cells"),
        (str(show(np.ones((101, 30), int), "colours")), 1, "only a corner"),
        (str(show([TILES, TILES], "values")), 1, "several boards"),
    ],
)
def test_refusals(text, line, cause):
    with pytest.raises(ParseError, match=cause) as caught:
        parse(text)
    assert caught.value.line == line


@pytest.mark.parametrize("colour", [False, True])
@pytest.mark.parametrize(
    "caption", [None, "score 12", "A win", "hi", "2-chain, 360 points, sends 5 garbage"]
)
@pytest.mark.parametrize(
    ("board", "kind"),
    [
        (TILES, "values"),
        ([[2, 2**20], [0, 2**40]], "values"),
        ([[0], [2], [128]], "values"),
        ([[0, 1, 2, 3], [7, 200, 0, 1]], "colours"),
        ([[1]], "colours"),
    ],
)
def test_pictures_read_back(board, kind, caption, colour):
    assert parse(show(board, kind, caption=caption).text(colour)).tolist() == board


@pytest.mark.parametrize("columns", range(1, 8))
def test_results_read_back(columns):
    board = np.random.default_rng(columns).choice([0, 2, 4], (4, columns))
    for result in [tilefall.settle(board, 3), tilefall.move(board, 1), tilefall.step(board, 2)]:
        assert np.array_equal(parse(str(result)), result.board)
    assert np.array_equal(parse(str(groups := tilefall.groups(board))), groups.label)


@pytest.mark.parametrize("colour", [False, True])
def test_puyo_pictures_read_back(colour):
    field = puyo.parse("G.....\nRRB#..")
    env = tilefall.envs.VectorEnv("puyo", 1)
    env.reset(seed=0, options={"board": field})
    for thing in [env, puyo.resolve(field)]:
        assert np.array_equal(puyo.parse(show(thing).text(colour)), field)
        assert np.array_equal(parse(str(thing)), field)


@pytest.mark.parametrize("reader", [parse, puyo.parse])
def test_garbage_is_not_read_back_as_the_sixth_colour(reader):
    field = np.zeros((13, 6), np.uint8)
    field[-1, :2] = [6, 7]
    for text in [str(puyo.resolve(field, colours=6)), "#00000\n660000"]:
        with pytest.raises(ParseError, match="6 and # would be one colour"):
            reader(text)
    assert reader("#00000\n550000")[-2:, 0].tolist() == [6, 5]


@pytest.mark.parametrize("turned", [False, True])
@pytest.mark.parametrize("board", [[[0, 1, 2], *TILES], [range(5), [3] * 5]])
def test_a_board_that_looks_labelled_survives_printing(board, turned):
    board = np.array(board).T if turned else np.array(board)
    assert np.array_equal(parse(format_board(board, pack=False)), board)


def test_read_puzzle_gives_the_headers_k(tmp_path):
    (path := tmp_path / "puzzle.txt").write_text("2 2\n12\n13\n")
    puzzle = tilefall.read_puzzle(path)
    assert (puzzle.board.tolist(), puzzle.k) == ([[1, 2], [1, 3]], 2)
    assert tilefall.settle(*puzzle).board.tolist() == [[0, 2], [0, 3]]
    path.write_text("2\n1 2\n1 3\n")
    with pytest.raises(ValueError, match="no 'N K' header"):
        tilefall.read_puzzle(path)


@pytest.mark.parametrize("opened", [io.StringIO("1 2\n12"), io.BytesIO("1 2\n12".encode("utf-16"))])
def test_read_puzzle_takes_an_open_file(opened):
    board, k = tilefall.read_puzzle(opened)
    assert (board.tolist(), k) == ([[1, 2]], 2)


@pytest.mark.parametrize("k", range(1, 7))
def test_a_board_alone_never_settles_under_another_k(tmp_path, k):
    text = f"1 {k}\n122333444455555"
    (path := tmp_path / "puzzle.txt").write_text(text)
    if k == 4:
        expected = tilefall.settle(*tilefall.read_puzzle(path)).board
        assert np.array_equal(tilefall.settle(tilefall.load(path)).board, expected)
        assert np.array_equal(tilefall.trace(parse(text)).board, expected)
        return
    with pytest.raises(ValueError, match=f"K = {k}.*read_puzzle"):
        tilefall.load(path)
    with pytest.raises(ValueError, match=f"K = {k}.*read_puzzle"):
        parse(text)


@pytest.mark.parametrize(
    ("text", "board"),
    [
        ("3 3\n" + SPACED, TILES),
        ("2 3\n2 0 16\n4 4 4", [[2, 0, 16], [4, 4, 4]]),
        ("1 2\n3 300 3", [[3, 300, 3]]),
    ],
)
def test_a_board_that_is_no_puzzle_loses_no_k(text, board):
    assert parse(text).tolist() == board


def test_a_size_is_no_k_to_any_reader(tmp_path, capsys):
    (path := tmp_path / "board.txt").write_text("2 3\n2 4 8\n16 16 16")
    with pytest.raises(ValueError, match="no 'N K' header"):
        tilefall.read_puzzle(path)
    with pytest.raises(SystemExit, match="2"):
        main(["settle", str(path)])
    assert "give the group size with -k" in capsys.readouterr().err


@pytest.mark.parametrize("text", ["1 3\n2 2 8", "1 3\n3 3 16", "1 2\n2 2 16"])
def test_a_board_that_may_be_a_puzzle_keeps_its_k(text):
    with pytest.raises(ValueError, match="read_puzzle"):
        parse(text)


def test_packed_strings_count_as_rows():
    assert parse("[" + "'12'," * 100_000 + "]").shape == (100_000, 2)
    with pytest.raises(ParseError, match="100,000 rows"):
        parse("[" + "'12'," * 100_001 + "]")


@pytest.mark.parametrize("piece", [*" \t,|-_#=1a([\"'", "1,", "a ", "a=", ", a=", "| ", "-+"])
def test_time_is_linear_in_a_run(piece):
    start = time.process_time()
    for text in ["1,{}0\n2,3", "{}x\n2 3", "my {}!\n\n2 3", "[[1]]{}]x", "2 3\n.---{}x", "# {}\n1"]:
        with suppress(ParseError):
            read(text.format(piece * 40_000), width=6)
    assert time.process_time() - start < 3


@pytest.mark.parametrize(
    ("text", "first"),
    [
        ("1 2 3 4\n2 2 4 4\n4 2 2 4\n2 4 4 2\n2 2 4 4", [1, 2, 3, 4]),
        ("0,1,2\n2,0,2\n4,8,2\n0,2,4", [2, 0, 2]),
        ("2048,,\n2,0,2\n4,16,2\n8,8,0", [2, 0, 2]),
        ("|0|1|2|\n+=====+\n|2|0|2|\n+-----+\n|4|8|2|\n+-----+\n|0|2|4|", [2, 0, 2]),
    ],
)
def test_the_first_row_is_dropped_only_if_it_is_no_part_of_the_board(text, first):
    assert tilefall.parse(text)[0].tolist() == first


@pytest.mark.parametrize("side", ["row", "column"])
@pytest.mark.parametrize(("separator", "length"), [(",", 3), ("\t", 3), (";", 4), (" ", 5)])
def test_a_counting_row_or_column_beside_colours_is_refused(side, separator, length):
    table = np.array([range(length), [3] * length, [1] * length])
    rows = table if side == "row" else table.T
    with pytest.raises(ValueError, match=f"line 1: the first {side} may be labels"):
        parse("\n".join(separator.join(map(str, row)) for row in rows))


def test_puyo_rows_with_trimmed_ends_an_unclear_indent_or_a_commented_link():
    parse = tilefall.puyo.parse
    assert parse("R\nRG\nRGYYBB").tolist() == parse("R.....\nRG....\nRGYYBB").tolist()
    assert parse("# mine\npuyop.com/s/g009u0\n").tolist() == parse("G.....\nRRB#..").tolist()
    with pytest.raises(ValueError, match="may be an indent or empty cells"):
        parse("    RG\n    RRG\n    GGB")
