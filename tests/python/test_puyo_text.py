import json

import numpy as np
import pytest
from click.testing import CliRunner
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from untimed import untimed

from tilefall._cli.trace import trace
from tilefall._games.puyo.session import PuyoSession
from tilefall._text import ParseError, format_board
from tilefall.puyo import parse, parse_moves, place, to_url
from tilefall.puyo._text import read_game

fuzz = settings(untimed, max_examples=150)

FIELD = [[0] * 6] * 11 + [[0, 0, 5, 6, 0, 0], [1, 2, 3, 4, 4, 1]]
SEXTETS = "0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ[]"


def move(axis, child, column, rotation):
    code = (axis * 5 + child) | (column * 4 + rotation) << 7
    return SEXTETS[code & 63] + SEXTETS[code >> 6]


@pytest.mark.parametrize(
    "text",
    [
        "..P#..\nRGBYYR",
        "..pO..\r\nrgbyyr\r\n",
        "My opening:\n. . P @ . .\nR G B Y Y R",
        "005600\n123441",
        "......\n" * 11 + "..P#..\nRGBYYR",
        "  P#  \nRGBYYR",
        "  PO\nRGBYYR",
        "      P#\n    RGBYYR",
        "|      |\n|  P#  |\n|RGBYYR|\n+------+",
        "2 6\n  P#\nRGBYYR",
        "6 2\n..P#..\nRGBYYR",
        "# GTR\n..P#..\n#floor\n// 2\nRGBYYR\n# the end",
        "⚫⚫🟣⚪⚫⚫\n🔴🟢🔵🟡🟡🔴",
        "⬜\ufe0f⬜\ufe0f🟪⬛⬜⬜\n🟥🟩🟦🟨🟨🟥",
        "・・💜⚪・・\n❤\ufe0f💚💙💛💛❤\ufe0f",
        "https://ips.karou.jp/simu/pe.html?K0asx",
        "ips.karou.jp/simu/ps.html?K0asx_c1",
        "http://www.inosendo.com/puyo/rensim/??8100475664",
        "https://www.puyop.com/s/K0asx",
        " puyop.com/s/0000K0asx\n",
        b"http://puyop.com/s/K0asx_1k",
        "https://ishikawapuyo.net/simu/ps.html?K0asx",
        "ishikawapuyo.net/simu/pn.html?K0asx_c1__u06",
        "https://ishikawapuyo.net/simu/pe.html?~0056.123441",
        "https://ishikawapuyo.net/simu/pv.html?%7E005600123441",
        "http://www.pndsng.com/puyo/index.html?a68fga2becd2b",
        "https://puyonexus.com/chainsim/?chain=8100475664",
        "https://puyonexus.com/chainsim/?w=6&h=12&hr=1&chain=008100475664",
        "https://puyonexus.com/chainsim/??8100475664",
        "https://puyonexus.com/chainsim/??(6,12)008100475664",
        "puyonexus.com/chainsim/??%286%2C12%298100475664",
        "https://www.puyop.com/s/=5600123441",
        "// mine\n```\npuyop.com/s/=005600123441_1k\n```",
        '"  PO  "\n"RGBYYR"',
        '"  P#  ",\n"RGBYYR",\n',
        '"  PO  " "RGBYYR"',
        "['  P@  ', 'RGBYYR',]",
        'CoreField f("  PO  " // 2\n            "RGBYYR");  // "the floor"',
        'TEST("a small field") {\n  const Field f(\n    "005600"\n    "123441"\n  );\n}',
        "const rows = [\n  '  pO  ',\n  'rgbyyr',\n];",
        'b = (\n    "  P#  \\n"  # Bob\'s row\n    "RGBYYR\\n"\n)',
        'Bob\'s field:\nString field = "      " +\n    "  PO  " +\n    "RGBYYR";',
        '{"field": ["  P#  ", "RGBYYR"], "chains": 0}',
        '"","","P","#","",""\n"R","G","B","Y","Y","R"',
    ],
)
def test_every_notation_gives_the_same_field(text):
    field = parse(text)
    assert (field.dtype, field.tolist()) == (np.uint8, FIELD)


@pytest.mark.parametrize("row", ["#RGBYP", "# RG Y", "#  OO ", "# R G B Y P", "######", "## # #"])
def test_a_row_that_starts_with_garbage_is_no_comment(row):
    cells = row.split() if len(row) > 6 else row.replace(" ", ".").replace("O", "#")
    floor = "R G B Y Y R" if len(row) > 6 else "RGBYYR"
    assert parse(f"{row}\n{floor}")[-2].tolist() == [".RGBYP#".index(cell) for cell in cells]


def test_short_rows_of_a_tilde_link_start_at_the_left():
    assert np.array_equal(
        parse("ishikawapuyo.net/simu/ps.html?~1..23"), parse("R.....\n......\nGB....")
    )


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("RGBYP", "line 1: a field has 6 columns, not 5"),
        ("RGBYPR\n" * 14, "line 14: a field has at most 13 rows"),
        ("000000\n123457", "line 2: cells are 0 to 6, not 7"),
        ("OOXO\nRGBYPR\nRGBYPR", "line 1"),
        ("RGBYP\nRGBYPR\nRGBYPR", "line 1: the row's length is 5"),
        ("R G B", "6 columns, not 3"),
        ("#RGXYP\nRGBYPR", "line 1: 'X'"),
        ("⚪⚪🔴⚪⚪⚪\n🔴🟢🔵🟡🟡🔴", "garbage or an empty cell"),
        ("https://example.com/s/K0asx", "not a link to a field"),
        ("puyop.com/s/K0a!x", "unknown character '!'"),
        ("puyop.com/s/7", "not empty, one of five colours or garbage"),
        ("puyop.com/s/" + "1" * 40, "80 cells"),
        ("puyop.com/s/" + "1" * 10_000, "limit"),
        ("ishikawapuyo.net/simu/ps.html?~19", "not empty, one of five colours or garbage"),
        ("puyop.com/s/=19", "not empty, one of five colours or garbage"),
        ("pndsng.com/puyo/index.html?a68fga2be", "cut short"),
        ("pndsng.com/puyo/index.html?a999", "unknown character '9'"),
        ("puyonexus.com/chainsim/?w=8&chain=4444", "w='8'"),
        ("puyonexus.com/chainsim/?id=12", "no chain="),
        ("puyonexus.com/chainsim/??(6,16)4444", "h='16'"),
        ("puyonexus.com/chainsim/?chain=4&chain=7", "more than once"),
        ("puyop.com/s/K0asx_1k puyop.com/s/1", "after the link"),
        ("puyop.com/s/K0asx\nRGBYYR", "'RGBYYR' after the link"),
        ('"  P  "\n"RGBYYR"\n"RGBYYR"', "line 1: the row's length is 5"),
        ('"  X   "\n"RGBYYR"', "line 1: 'X'"),
        ('["  P   ,\n"RGBYYR"]', "line 1: unexpected"),
        ('  PO  \n"RGBYYR"', "line 1: the row has no quotes"),
        ('Field a("  P   ");\nField b("RGBYYR");', "line 1: unexpected '.;'"),
        ('"  P   "\n"a note"\n"RGBYYR"', "line 2"),
    ],
)
def test_refusals(text, cause):
    with pytest.raises(ParseError, match=cause):
        parse(text)


def test_moves_give_pairs_and_actions():
    moves = move(0, 1, 1, 0) + move(4, 2, 6, 2) + move(3, 3, 1, 1) + move(2, 0, 6, 3)
    field, pairs, actions = parse_moves(f"puyop.com/s/K0asx_{moves}")
    assert field.tolist() == FIELD
    assert pairs.tolist() == [[1, 2], [5, 3], [4, 4], [3, 1]]
    assert actions.tolist() == [0, 11, 12, 21]


def test_a_link_may_end_in_pairs_that_are_not_placed():
    link = f"https://www.puyop.com/s/K0asx_{move(0, 1, 1, 0)}{move(4, 2, 0, 0)}{move(0, 0, 0, 0)}"
    game = parse_moves(link)
    assert (game.pairs.tolist(), game.actions.tolist()) == ([[1, 2], [5, 3], [1, 1]], [0])
    assert to_url(*game) == link


def test_every_move_is_written_and_read_back():
    pairs, actions = np.random.default_rng(0).integers(1, 6, (88, 2)), [*range(22)] * 4
    _, read_pairs, read_actions = parse_moves(to_url(FIELD, pairs, actions))
    assert (read_pairs.tolist(), read_actions.tolist()) == (pairs.tolist(), actions)
    assert to_url(FIELD, "RG", 0).endswith("_" + move(0, 1, 1, 0))
    for wrong, cause in [
        (("RG", 22), r"actions\[0\] is 22"),
        (("RG", [0, 0]), "there are 1 pairs"),
        (("R6", 0), r"pairs\[0, 1\] is 6"),
        (([1, 2, 3], 0), "pairs has shape"),
    ]:
        with pytest.raises(ValueError, match=cause):
            to_url(FIELD, *wrong)


@pytest.mark.parametrize("site", ["ishikawapuyo.net/simu/ps.html", "ips.karou.jp/simu/pe.html"])
def test_ishikawa_moves_give_pairs_and_actions(site):
    field, pairs, actions = parse_moves(f"{site}?K0asx_c0wyGc2KU1")
    assert field.tolist() == FIELD
    assert pairs.tolist() == [[1, 2], [5, 3], [4, 4], [2, 1], [5, 5]]
    assert actions.tolist() == [0, 11, 12, 21]


def test_a_puzzle_gives_its_pairs():
    _, pairs, actions = parse_moves("ips.karou.jp/simu/pn.html?800F08J08A0EB_8161__270")
    assert (pairs.tolist(), actions.tolist()) == ([[5, 1], [4, 1]], [])


@pytest.mark.parametrize("url", ["puyop.com/s/K0asx", "puyonexus.com/chainsim/??8100475664"])
def test_a_link_may_have_no_moves(url):
    field, pairs, actions = parse_moves(url)
    assert (field.tolist(), pairs.shape, actions.shape) == (FIELD, (0, 2), (0,))


def test_play_goes_on_from_the_moves_with_the_pairs_that_are_left():
    position = PuyoSession(0, {}, "ips.karou.jp/simu/pn.html?_00cec08161__270").position()
    assert position["board"].tolist() == parse("G.G...").tolist()
    assert position["pairs"][:2].tolist() == [[5, 1], [4, 1]]


def test_trace_plays_the_moves_and_tells_what_is_left():
    link = "ishikawapuyo.net/simu/pn.html?_00cec081__270"
    result = CliRunner().invoke(trace, [link, "--json"])
    assert json.loads(result.stdout)["field"] == parse("G.G...").tolist()
    assert "does not place: PR" in result.stderr
    assert "goal" in result.stderr
    assert not CliRunner().invoke(trace, ["ishikawapuyo.net/simu/ps.html?_00"]).stderr


@pytest.mark.parametrize(
    "read", [parse, parse_moves, read_game, lambda text: place(FIELD, text, 0)]
)
def test_a_long_text_is_refused_for_its_length(read):
    with pytest.raises(ValueError, match="limit of 100,000 characters"):
        read("RG " * 33_334)


@pytest.mark.parametrize(
    ("url", "cause"),
    [
        ("puyop.com/s/_1k1", "middle of a move"),
        ("puyop.com/s/_1k" + move(0, 0, 6, 1), "move 2"),
        ("puyop.com/s/_" + move(0, 0, 1, 3), "move 1"),
        ("puyop.com/s/_" + move(5, 0, 3, 0), "move 1"),
        ("puyop.com/s/_" + move(0, 0, 0, 0) + "1k", "follows a pair that is not placed"),
        ("ishikawapuyo.net/simu/ps.html?_00c", "middle of a move"),
        ("ishikawapuyo.net/simu/ps.html?_00m-", "move 2 of the link drops something other"),
        ("ishikawapuyo.net/simu/ps.html?_0m", "move 1 of the link is not placed inside"),
        ("ishikawapuyo.net/simu/ps.html?_03", "unknown move '03'"),
        ("ishikawapuyo.net/simu/ps.html?_10", "unknown move '10'"),
        ("ishikawapuyo.net/simu/ps.html?_0100", "follows a pair that is not placed"),
        ("RGBYYR", "only links give moves"),
    ],
)
def test_bad_moves(url, cause):
    with pytest.raises(ParseError, match=cause):
        parse_moves(url)


def test_to_url():
    assert to_url(FIELD) == to_url(np.array(FIELD, float)) == "https://www.puyop.com/s/K0asx"


@pytest.mark.parametrize(
    ("field", "error", "cause"),
    [
        (FIELD[1:], ValueError, r"shape \(13, 6\), not \(12, 6\)"),
        (np.full((13, 6), 7), ValueError, r"field\[0, 0\] is 7"),
        (np.full((13, 6), 1.5), ValueError, "is 1.5"),
        ("RGBYPR", TypeError, "integers"),
    ],
)
def test_to_url_refusals(field, error, cause):
    with pytest.raises(error, match=cause):
        to_url(field)


@fuzz
@given(arrays(np.uint8, (13, 6), elements=st.integers(0, 6)))
def test_links_and_print_outs_read_back(field):
    assert np.array_equal(parse(to_url(field)), field)
    assert np.array_equal(parse(format_board(field)), field)


SITES = [
    "",
    "puyop.com/s/",
    "ishikawapuyo.net/simu/ps.html?",
    "pndsng.com/puyo/index.html?",
    "puyonexus.com/chainsim/?chain=",
]


@fuzz
@given(st.sampled_from(SITES), st.binary() | st.text("0146abgR._~%&=[\n").map(str.encode))
def test_any_input_gives_a_field_or_a_parse_error(site, rest):
    try:
        field = parse(site.encode() + rest)
    except ParseError as error:
        assert len(str(error).splitlines()) == 1  # noqa: PT017
    else:
        assert (field.dtype, field.shape) == (np.uint8, (13, 6))
        assert field.max() <= 6
