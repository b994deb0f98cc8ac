import pickle

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays
from untimed import untimed

from tilefall._text import MAX_SIZE, ParseError, format_board, load, parse, read

fuzz = settings(untimed, max_examples=250)

COLOURS = [[0, 0, 0, 0, 0], [0, 3, 0, 0, 1], [2, 3, 5, 4, 1]]
PACKED = "00000\n03001\n23541\n"
TILES = [[0, 0, 0, 0], [2, 0, 0, 0], [0, 16, 0, 4], [2048, 128, 8, 0]]


def table(board, separator, *, empty="0", cell="{}", row="{}"):
    cells = [[cell.format(value or empty) for value in values] for values in board]
    return "".join(row.format(separator.join(texts)) + "\n" for texts in cells)


def full_width(text):
    return "".join({" ": "\u3000", "\n": "\n"}.get(c, chr(ord(c) + 0xFEE0)) for c in text)


SAVED = {
    "clean": lambda text: text,
    "bom": lambda text: "\ufeff" + text,
    "utf-8-sig": lambda text: text.encode("utf-8-sig"),
    "utf-16": lambda text: text.encode("utf-16"),
    "utf-16-be": lambda text: text.encode("utf-16-be"),
    "crlf": lambda text: text.replace("\n", "\r\n"),
    "cr": lambda text: text.replace("\n", "\r"),
    "no final newline": str.rstrip,
    "blank lines": lambda text: "\n \n" + text.replace("\n", "\n\n\t\n"),
    "spaces": lambda text: "  " + text.replace("\n", " \xa0\n  "),
    "tab indent": lambda text: "".join(f"\t{line}\n" for line in text.splitlines()),
    "label": lambda text: "SAMPLE INPUT:\n" + text,
    "title": lambda text: "The hardest puzzle\n" + text,
    "cp1252 title": lambda text: ("Défi du jour\n" + text).encode("cp1252"),
    "code fence": lambda text: f"```text\n{text}```\n",
    "full width": full_width,
    "utf-16-le": lambda text: text.encode("utf-16-le"),
    "full width utf-16": lambda text: full_width(text).encode("utf-16"),
}


@pytest.mark.parametrize("save", SAVED.values(), ids=SAVED)
@pytest.mark.parametrize(
    ("text", "board", "k"),
    [("3 2\n" + PACKED, COLOURS, 2), (PACKED, COLOURS, None), (table(TILES, " "), TILES, None)],
)
def test_saving_does_not_change_the_board(save, text, board, k):
    document = read(save(text))
    assert (document.board.tolist(), document.k) == (board, k)


@pytest.mark.parametrize("board", [COLOURS, TILES])
@pytest.mark.parametrize("cell", ["{}", '"{}"', "{:>5}"])
@pytest.mark.parametrize("empty", ["0", ".", "-", "_", ""])
@pytest.mark.parametrize("separator", ["\t", ",", ", ", ";", "|", " | "])
def test_delimited_cells(board, separator, empty, cell):
    text = table(board, separator, empty=empty, cell=cell)
    assert parse(text).tolist() == board
    assert read(f"{len(board)}{separator}3\n{text}").board.tolist() == board


@pytest.mark.parametrize("board", [COLOURS, TILES, [[16], [32]], [[1, 2], [3, 4]], [range(60)] * 2])
@pytest.mark.parametrize(
    "show",
    [
        str,
        repr,
        lambda array: str(array.tolist()),
        lambda array: str(array.astype(float)),
        lambda array: repr(array.astype(np.uint16)),
        lambda array: f"board = np.array({array.tolist()}, dtype=np.int64)",
        lambda array: "\n".join(map(str, array.tolist())),
        lambda array: "[\n" + "".join(f"    {row},\n" for row in array.tolist()) + "]",
        lambda array: str(array.astype(str).tolist()),
    ],
)
def test_pasted_from_python(board, show):
    assert parse(show(np.array(board))).tolist() == np.array(board).tolist()


@pytest.mark.parametrize(
    ("text", "board"),
    [
        (".RGB\nyp#.", [[0, 1, 2, 3], [4, 5, 6, 0]]),
        ("r 0\nG b", [[1, 0], [2, 3]]),
        ('["012", "340"]', [[0, 1, 2], [3, 4, 0]]),
        ("[2, 0, 16]", [[2, 0, 16]]),
        ("|  2 |    |\n| 16 |  4 |", [[2, 0], [16, 4]]),
        ("|4|0|\n|2|8|", [[4, 0], [2, 8]]),
        ("|1122|\n|2211|", [[1, 1, 2, 2], [2, 2, 1, 1]]),
        ("2 3\n|.R|\n|GB|", [[0, 1], [2, 3]]),
        ("---\n1-2", [[0, 0, 0], [1, 0, 2]]),
        ("My board,,,\n2,4,,16", [[2, 4, 0, 16]]),
        ("Grey:\nRG", [[1, 2]]),
        ("2\t\t\n16\t\t", [[2, 0, 0], [16, 0, 0]]),
        ("2 0\t4\n8\t2\t2", [[2, 0, 4], [8, 2, 2]]),
        ("0E+00,1.6E+01", [[0, 16]]),
        ('"Best" game\n2,4,8\n4,8,2', [[2, 4, 8], [4, 8, 2]]),
        ("2,,4\n,2,\n2,,4", [[2, 0, 4], [0, 2, 0], [2, 0, 4]]),
        ("2 3\n\t\t\n\t\t", [[0, 0, 0], [0, 0, 0]]),
        ("6 3", [[6, 3]]),
        ("2 4\n8 16", [[2, 4], [8, 16]]),
        ("2 4\n12\n21", [[1, 2], [2, 1]]),
        ("2 4\n[1 2]\n[2 1]", [[1, 2], [2, 1]]),
        ("2,4,\n0,1,2\n1,1,2", [[0, 1, 2], [1, 1, 2]]),
    ],
)
def test_other_forms(text, board):
    assert read(text).board.tolist() == board


@pytest.mark.parametrize(
    ("text", "line", "cause"),
    [
        (" \n", None, "no rows"),
        ("\t", None, "no rows"),
        ("only a title", 1, "no rows"),
        ("012\n\n01\n012", 3, "length is 2, but line 1's is 3"),
        ("01\n012\n012", 1, "length is 2"),
        ("3 2\n012\n012", 1, "N = 3, but the row count is 2"),
        ("1 0\n012", 1, "K must be at least 1"),
        ("012\n0x2", 2, "'x'"),
        ("012\n0O2", 2, "'O'"),
        ("012\n0B2", 2, "letters and as numbers"),
        ("2 2² 2", 1, "'2²'"),
        ("2 -4 2", 1, "'-4'"),
        ("2 1.024 2", 1, "'1.024'"),
        ("2 2.000 2", 1, "'2.000'"),
        (f"2 {2**63} 2", 1, "not a whole number"),
        ("001 002 003", 1, "one cell or several"),
        ("0120\n01 20\n0120", 2, "other rows are packed"),
        ("2 2 4 8\n2048\n2 2 4 8", 2, "length is 1"),
        ("2 4\n2 2\n4 8", 1, "header or a row"),
        ("2,4,\n,2,\n2,,4", 1, "header or a row"),
        ("1,2,\n3,1,1", 1, "header or a row"),
        ("16\n32", 1, "column of tiles"),
        ("|16|\n|32|", 1, "column of tiles"),
        ("['16', '32', '64']", 1, "column of tiles"),
        ("3,2,,\n0,1,0,0\n1,1,2,0", 1, "N = 3, but the row count is 2"),
        ("----\n0120\n1122\n----", 1, "ruled line"),
        ("|2|0|\n|-|-|\n|2|4|", 2, "ruled line"),
        ("RG..BB:\nRRGGBB", 1, "':'"),
        ("2,oops,,\n2,4,8,16", 1, "damaged row"),
        ("\toops\t\t\n2\t4\t8\t16", 1, "damaged row"),
        ("0,2,\n2,4,", 1, "ends with a separator"),
        ("8,2,\n2,4,", 1, "ends with a separator"),
        ("0,2,4\n,,\n2,4,8", 2, "only separators"),
        ("|2||\n||4|", 1, "border or empty columns"),
        ("  | 2|  \n  | 4|  ", 1, "border or empty columns"),
        ("[[1, 2],\n [3, 4]", 2, "brackets"),
        ("[[1, 2],\n [3,, 4]]", 2, "missing"),
        ("[[1, 2],\n 3, [3, 4]]", 2, "unexpected '3,'"),
        ("[[[1, 2]], [[3, 4]]]", 1, "unexpected"),
        (str(np.ones((2, 2000), int)), 1, "leaves cells out"),
        (str(np.ones((2000, 2), int)), 4, r"\.\.\."),
        ("012\nthe end\n012", 2, "separator"),
    ],
)
def test_refusals_name_the_line_and_the_cause(text, line, cause):
    with pytest.raises(ParseError, match=cause) as caught:
        parse(text)
    assert caught.value.line == line


@pytest.mark.parametrize("damaged", ["0x0000", "oooooo", "RGXZRG", "000 oops", "qwerty", "xxxxx"])
def test_a_damaged_packed_row_is_no_title(damaged):
    with pytest.raises(ParseError, match="line 1"):
        parse(f"{damaged}\n001200\n112233")


@pytest.mark.parametrize("damaged", ["2 four 8 16", "2 4 eight", "None None None None", "2 x"])
def test_a_damaged_spaced_row_is_no_title(damaged):
    with pytest.raises(ParseError, match="line 1"):
        parse(f"{damaged}\n{table(TILES, ' ')}")


@pytest.mark.parametrize("encoding", ["utf-16-le", "utf-16-be"])
def test_utf_16_needs_a_bom_unless_it_starts_with_ascii(encoding):
    with pytest.raises(ParseError, match="UTF-16 with a BOM"):
        parse(full_width(PACKED).encode(encoding))


def test_error_pickles():
    error = pickle.loads(pickle.dumps(ParseError("a cause", 3)))
    assert isinstance(error, ValueError)
    assert (str(error), error.line) == ("line 3: a cause", 3)


def test_only_text_is_parsed():
    with pytest.raises(TypeError, match="str or bytes, not list"):
        parse([[1]])


def test_size_limits(tmp_path):
    path = tmp_path / "large.txt"
    with path.open("wb") as file:
        file.truncate(MAX_SIZE + 1)
    with pytest.raises(ParseError, match="64 MiB"):
        load(path)
    with pytest.raises(ParseError, match="100,000 lines"):
        parse("1\n" * 100_001)


def test_largest_promised_board(tmp_path):
    board = np.random.default_rng(0).integers(0, 10, (4096, 4096), np.uint8)
    path = tmp_path / "board.txt"
    path.write_text(format_board(board))
    loaded = load(path)
    assert loaded.dtype == np.int64
    assert np.array_equal(loaded, board)


PIECES = [*"0124 \t\n\r,;|.-_\"'[]()#Rgx:", "16", "2 2\n", "[[", "]]", "array(", "title", "\n"]


@fuzz
@given(st.binary() | st.text() | st.lists(st.sampled_from(PIECES)).map("".join))
def test_any_input_gives_a_board_or_a_parse_error(text):
    try:
        board = parse(text)
    except ParseError as error:
        assert len(str(error).splitlines()) == 1  # noqa: PT017
    else:
        assert (board.dtype, board.ndim) == (np.int64, 2)
        assert board.min() >= 0


def boards(largest):
    shapes = array_shapes(min_dims=2, max_dims=2, max_side=4)
    return arrays(np.int64, shapes, elements=st.integers(0, largest))


@fuzz
@given(st.sampled_from([3, 9, 255, 2**63 - 1]).flatmap(boards), st.booleans())
def test_printing_then_parsing_is_the_identity(board, pack):
    assert np.array_equal(parse(format_board(board, pack=pack)), board)


@pytest.mark.parametrize("board", [[[1, 6], [3, 2]], [[12], [34]], [[1, 10], [2, 3]], [[16]]])
def test_lookalikes_survive_printing(board):
    assert parse(format_board(np.array(board))).tolist() == board
