import re

import numpy as np
import pytest

import tilefall
from tilefall.testing import _spawns, check_transitions


def uniform(board, _direction, rng):
    return tilefall.spawn(board, seed=rng)


def play(spawn=uniform, *, shape=(4, 4), games=200, turns=150, seed=0):
    """Log random games, in arrays of shape `(turns, games, ...)`. Lost games stay as they are."""
    rng = np.random.default_rng(seed)
    board = tilefall.spawn(np.zeros((games, *shape), int), seed=rng)
    steps = []
    for _ in range(turns):
        actions = rng.integers(4, size=games)
        slid, rewards, moved = tilefall.move(board, actions)
        after = np.where(moved[:, None, None], spawn(slid, actions, rng), slid)
        masks = tilefall.legal_moves(after)
        steps.append([board, actions, after, rewards, ~masks.any(axis=1), masks])
        board = after
    names = ["before", "actions", "after", "rewards", "terminated", "masks"]
    return dict(zip(names, map(np.array, zip(*steps, strict=True)), strict=True))


def report(log, **changes):
    with pytest.raises(AssertionError) as caught:
        check_transitions(**log | changes)
    return str(caught.value)


def in_exponents(log):
    return log | {name: np.log2(log[name].clip(1)).astype(np.uint8) for name in ("before", "after")}


@pytest.fixture(scope="module")
def log():
    return play()


def test_a_right_log_passes_in_any_form(log):
    check_transitions(**log)
    check_transitions(**in_exponents(log), exponents=True)
    check_transitions(**{name: values.astype(np.float32) for name, values in log.items()})
    check_transitions(**{name: values[3].tolist() for name, values in log.items()})
    check_transitions(**{name: values[3, 5] for name, values in log.items()})
    check_transitions(**play(shape=(2, 5)))
    check_transitions([[2, 0]], 3, [[2, 0]])


@pytest.mark.parametrize(
    ("action", "after", "options", "fault"),
    [
        (3, [4, 8, 0, 0], {}, "no tile appeared"),
        (0, [2, 2, 8, 2], {}, "a tile appeared after a move that changes nothing"),
        (3, [4, 8, 2, 2], {}, "more than one tile appeared"),
        (3, [4, 8, 3, 0], {}, "the new tile is neither a 2 nor a 4"),
        (3, [2, 8, 0, 0], {}, "the tiles are not where the move leaves them"),
        (3, [4, 8, 4, 0], {"four_probability": 0}, "four_probability rules out the new tile"),
        (3, [4, 8, 2, 0], {"four_probability": 1}, "four_probability rules out the new tile"),
        (3, [4, 8, 2, 0], {"rewards": 2}, "its entry in rewards differs"),
        (3, [4, 8, 2, 0], {"terminated": True}, "its entry in terminated differs"),
        (3, [4, 8, 2, 2], {"masks": [0, 1, 0, 0]}, "more than one tile appeared"),
    ],
)
def test_each_fault_is_named(action, after, options, fault):
    step = {"before": [[2, 2, 8, 0]], "actions": action, "after": [after]}
    assert report(step, **options).startswith(f"step 0 is wrong: {fault}\n")


def test_the_report_shows_the_first_wrong_step(log):
    slid = tilefall.move(log["before"], log["actions"]).board
    stale = tilefall.legal_moves(slid)
    wrong = np.argwhere((stale != log["masks"]).any(axis=-1))
    step = tuple(wrong[0])
    lines = report(log, masks=stale).splitlines()
    assert lines[0] == f"step {step[0]}, {step[1]} is wrong: its entry in masks differs"
    assert " ".join(lines[2:6]).split() == [str(cell) for cell in log["before"][step].flat]
    assert lines[-3:] == [
        f"expected: {log['masks'][step]}",
        f"logged: {stale[step]}",
        f"wrong steps: {len(wrong):,} of 30,000",
    ]


def prefers(weigh, fours=lambda rng, cell_draw: rng.random(len(cell_draw)) < 0.1):
    """Make a spawn that gives each empty cell the weight `weigh(empty, direction)`."""

    def spawn(board, direction, rng):
        cells = board.reshape(len(board), -1).copy()
        weights = ((cells == 0) * weigh(cells == 0, direction)).cumsum(axis=1)
        draw = rng.random(len(board))
        chosen = (weights > draw[:, None] * weights[:, -1:]).argmax(axis=1)
        cells[np.arange(len(board)), chosen] = np.where(fours(rng, draw), 4, 2)
        return cells.reshape(board.shape)

    return spawn


FAR_WALL = np.array([np.rot90(np.arange(16).reshape(4, 4) >= 12, -d).ravel() for d in range(4)])
BIASES = {
    "fours": prefers(lambda *_: 1, lambda rng, draw: rng.random(len(draw)) < 0.125),
    "in cell [1, 2]": prefers(lambda *_: 1 + 0.5 * (np.arange(16) == 6)),
    "in the first empty cell": prefers(lambda empty, _: 1 + 0.3 * (empty.cumsum(axis=1) == 1)),
    "in row 3 after a move up": prefers(lambda _, direction: 1 + FAR_WALL[direction]),
    "fours in the first half of the empty cells": prefers(lambda *_: 1, lambda _, draw: draw < 0.1),
}


@pytest.mark.parametrize("event", BIASES)
def test_a_bias_is_found_and_counted(event):
    pattern = rf"^  {re.escape(event)}: [\d,]+, expected about [\d,]+$"
    assert re.search(pattern, report(play(BIASES[event])), re.M)


def test_another_share_of_fours_can_be_right():
    check_transitions(**play(BIASES["fours"]), four_probability=0.125)


def test_false_alarms_keep_to_the_bound(monkeypatch):
    monkeypatch.setattr(_spawns, "FALSE_ALARMS", 0.1)
    alarms = 0
    for seed in range(60):
        try:
            check_transitions(**play(shape=(3, 3), games=1 + seed, turns=20, seed=seed))
        except AssertionError:
            alarms += 1
    assert alarms <= 6


def test_a_log_in_other_conventions_is_recognised(log):
    fits = "the boards of 30,000 of 30,000 steps fit "
    renumbered = np.array([2, 1, 3, 0])[log["actions"]]
    numbering = "another numbering of the directions (0 is left, 1 is right, 2 is up, 3 is down)"
    exponents = "exponents in the cells (pass exponents=True)"
    assert report(log, actions=renumbered).endswith(fits + numbering)
    assert "(1 is up, 2 is right, 3 is down, 4 is left)" in report(log, actions=log["actions"] + 1)
    assert report(in_exponents(log)).endswith(fits + exponents)
    assert report(in_exponents(log), actions=renumbered).endswith(f"{numbering} and {exponents}")
    assert report(log, exponents=True).endswith("tile values in the cells (pass exponents=False)")


def test_a_real_fault_is_not_blamed_on_conventions(log):
    slid = tilefall.move(log["before"], log["actions"]).board
    was_full = log["before"].all(axis=(-2, -1), keepdims=True)
    said = report(log, after=np.where(was_full, slid, log["after"]))
    assert "no tile appeared" in said
    assert " fit " not in said


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("before", []),
        ("before", [[[-2, 2]]]),
        ("before", [[["2", "2"]]]),
        ("actions", [3, 3]),
        ("actions", ["left"]),
        ("after", [[4, 2]]),
        ("rewards", [[4]]),
        ("masks", [True]),
        ("four_probability", float("nan")),
    ],
)
def test_a_bad_argument_is_named(name, value):
    step = {"before": [[[2, 2]]], "actions": [3], "after": [[[4, 2]]]}
    with pytest.raises(ValueError, match=f"^{name}"):
        check_transitions(**step | {name: value})
