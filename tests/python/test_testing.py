import ast
import re
import subprocess
import sys
from itertools import count

import numpy as np
import pytest
import solution
from hypothesis import given
from untimed import untimed

import tilefall
from tilefall import puyo
from tilefall.testing import check_move, check_puyo, check_settle, move_boards, settle_boards

PUYO = {"garbage": 6, "hidden_rows": 1}
FIELDS = settle_boards(rows=13, columns=6, colours=6, floating=False)


def slide(board, direction, bug=None):
    rows, reward = [], 0
    for line in np.rot90(board, direction + 1).tolist():
        tiles, row = [tile for tile in line if tile], []
        if bug == "far pair first":
            tiles.reverse()
        while tiles:
            tile = tiles.pop(0)
            if tiles[:1] == [tile] and not (bug == "four bits" and tile == 2**15):
                tile += tiles.pop(0)
                reward = tile if bug == "last merge scores" else reward + tile
                if bug == "merges twice" and tiles[:1] == [tile]:
                    tile += tiles.pop(0)
            row.append(tile)
        rows.append((row[::-1] if bug == "far pair first" else row) + [0] * (len(line) - len(row)))
    after = np.rot90(rows, -direction - 1)
    return after, reward, reward > 0 if bug == "only merges move" else (after != board).any()


def counterexample(check, function, *arguments, **options):
    with pytest.raises(AssertionError) as caught:
        check(function, *arguments, **options)
    board, *_, argument = ast.literal_eval(re.search(r"(\(.*\)) is wrong", str(caught.value))[1])
    return np.array(board), argument, caught.value


@pytest.mark.parametrize(
    "form",
    [lambda result: result, lambda result: result[0], lambda result: tuple(map(tuple, result[0]))],
    ids=["with extras", "board alone", "board of tuples"],
)
def test_right_functions_pass(form):
    check_settle(lambda board, k: form(solution.settle(board, k)), examples=100)
    check_move(lambda *case: form(slide(*case)), move_boards(columns=(1, 6)), examples=100)


@pytest.mark.parametrize(
    "bug", ["diagonals", "more than k", "one round", "tiles fall one cell", "wraps"]
)
def test_a_wrong_settle_gets_a_small_real_counterexample(bug):
    board, k, _ = counterexample(check_settle, lambda board, k: solution.settle(board, k, bug))
    assert solution.settle(board.tolist(), k, bug) != solution.settle(board.tolist(), k)
    assert np.count_nonzero(board) <= 12


@pytest.mark.parametrize(
    "bug", ["far pair first", "four bits", "last merge scores", "merges twice", "only merges move"]
)
def test_a_wrong_move_gets_a_small_real_counterexample(bug):
    board, direction, _ = counterexample(check_move, lambda *case: slide(*case, bug))
    assert not all(map(np.array_equal, slide(board, direction, bug), slide(board, direction)))
    assert np.count_nonzero(board) <= 4


def test_the_report_shows_the_case_and_both_answers():
    *_, error = counterexample(check_settle, lambda board, k: (board, 0), k=1)
    assert str(error).splitlines() == [
        "<lambda>([[1]], 1) is wrong",
        *["given:", "  1", "expected rounds: 1", "after round 1:", "  0"],
        *["expected board:", "  0", "returned board:", "  1"],
        *["expected chains: 1", "returned chains: 0"],
    ]


@pytest.mark.parametrize("answer", [None, (), "0", [[0], [0, 0]], [0], [[0.5]], ([[0]], 0, 0, 0)])
def test_an_answer_of_the_wrong_form_is_reported(answer):
    *_, error = counterexample(check_settle, lambda board, k: answer)
    assert "returned" in str(error)


def test_an_exception_is_the_cause():
    *_, error = counterexample(check_move, lambda board, direction: board[4])
    assert isinstance(error.__cause__, IndexError)


def test_a_function_that_is_wrong_only_once_fails():
    calls = count()
    counterexample(check_move, lambda *case: None if next(calls) == 5 else slide(*case))


def test_the_rules_reach_the_engine():
    fields, rules = settle_boards(rows=5, columns=4, colours=3), {"garbage": 2, "hidden_rows": 1}
    check_settle(lambda *case: tilefall.settle(*case, **rules), fields, examples=100, **rules)
    for name, value in rules.items():
        counterexample(check_settle, tilefall.settle, fields, k=2, **{name: value})
    check_move(lambda *case: tilefall.move(*case, exponents=True), exponents=True, examples=100)


@untimed
@given(settle_boards(rows=(2, 3), columns=5, colours=2, floating=False), move_boards(max_tile=8))
def test_boards_keep_to_their_options(falling, sliding):
    assert falling.shape in [(2, 5), (3, 5)]
    assert set(falling.flat) <= {0, 1, 2}
    assert falling[1:][falling[:-1] != 0].all()
    assert set(sliding.flat) <= {0, 2, 4, 8}


@pytest.mark.parametrize(
    ("strategy", "name", "value"),
    [
        (settle_boards, "rows", 0),
        (settle_boards, "colours", 256),
        (move_boards, "columns", (3, 2)),
        (move_boards, "max_tile", 11),
        (move_boards, "max_tile", 1),
    ],
)
def test_a_bad_option_is_named(strategy, name, value):
    with pytest.raises(ValueError, match=re.escape(f"{name} is {value}")):
        strategy(**{name: value})


def test_only_generated_cases_need_hypothesis():
    script = """if True:
        import sys
        sys.modules["hypothesis"] = None
        import tilefall._cli
        from tilefall.testing import check_transitions
        print(check_transitions([[2, 2]], 3, [[4, 2]]))
        from tilefall.testing import check_move
    """
    run = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert run.stdout == "None\n"
    assert run.stderr.endswith('needs Hypothesis: pip install "tilefall[testing]"\n')


def test_default_boards_fit_the_rules():
    check_settle(lambda b, k: tilefall.settle(b, k, hidden_rows=3), hidden_rows=3, examples=50)
    with pytest.raises(AssertionError, match="200"):
        check_settle(tilefall.settle, k=1, garbage=200, examples=100)


@pytest.mark.parametrize("rows", [2.5, (1, 2, 3), "4"])
def test_a_side_is_made_of_whole_numbers(rows):
    with pytest.raises(ValueError, match="rows is"):
        settle_boards(rows=rows)


def test_the_report_names_the_direction_and_cuts_a_long_error_short():
    def broken(board, direction):
        raise ValueError("x" * 10**5)

    *_, error = counterexample(check_move, broken)
    assert "direction: up" in str(error)
    assert len(str(error)) < 1000


@pytest.mark.parametrize(
    ("limit", "boards", "k", "rules"),
    [
        (20, None, None, {}),
        (12, FIELDS, 4, PUYO),
        (6, settle_boards(rows=9, columns=9).map(np.fliplr), 7, {"garbage": 1, "hidden_rows": 2}),
    ],
)
def test_a_settle_that_stops_early_gets_a_cascade_that_is_just_too_long(limit, boards, k, rules):
    def stops_early(board, k):
        settled = tilefall.settle(board, k, **rules)
        return settled.board, min(settled.chains, limit)

    board, k, _ = counterexample(check_settle, stops_early, boards, k=k, **rules)
    assert limit < tilefall.settle(board, k, **rules).chains <= limit + 2
    assert np.count_nonzero(board) <= 1.5 * k * (limit + 1)


def test_garbage_cleared_in_the_hidden_row_is_found():
    def clears_row_13(field, k):
        field = tilefall.fall(field)
        vanishes = (tilefall.groups(field[1:]).size[0] >= k) & (field[1] != 6)
        field[0, vanishes & (field[0] == 6)] = 0
        return tilefall.settle(field, k, **PUYO).board

    field, *_ = counterexample(check_settle, clears_row_13, FIELDS, k=4, **PUYO)
    assert 6 in field[0]
    assert np.count_nonzero(field) <= 30


@pytest.mark.parametrize("rules", [{"k": 0}, {"k": -1}, {"garbage": 0}, {"hidden_rows": -1}])
def test_bad_rules_are_named(rules):
    with pytest.raises(ValueError, match=f"^{next(iter(rules))} "):
        check_settle(tilefall.settle, **rules)


def place(field, pair, action, bug=None):
    after, chains, score, *_ = puyo.place(field, pair, action, colours=5)
    heights = np.count_nonzero(field, axis=0)
    if bug == "child below is above" and 6 <= action < 12:
        return place(field, pair[::-1], action)
    if bug == "child overwrites row 13" and action < 6 and heights[action] == 12:
        after[0, action] = pair[1]
    if bug == "ten links":
        chains = min(chains, 10)
    return after, chains, score


def test_check_puyo_gives_legal_turns_on_fields_at_rest():
    actions = set()

    def function(field, pair, action):
        assert np.array_equal(puyo.resolve(field).field, field)
        assert puyo.legal_placements(field)[action]
        actions.add(action)
        answer = place(field, pair, action)
        field[:] = pair[:] = 0
        return answer

    check_puyo(function)
    assert actions == set(range(22))


@pytest.mark.parametrize(
    ("bug", "most_puyos"),
    [("child below is above", 0), ("child overwrites row 13", 40), ("ten links", 60)],
)
def test_a_wrong_placement_gets_a_small_counterexample(bug, most_puyos):
    field, _, error = counterexample(check_puyo, lambda *turn: place(*turn, bug))
    assert np.count_nonzero(field) <= most_puyos
    assert "placement: " in str(error)
