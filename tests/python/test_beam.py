import numpy as np
import pytest
from numpy.testing import assert_array_equal

import tilefall
from tilefall import puyo
from tilefall.players import beam

QUICK = {"width": 4, "depth": 5, "seed": 3}
EMPTY = np.zeros((13, 6), np.uint8)
PAIRS = [[1, 2], [3, 3], [4, 1]]

# A red and green pair can set off ten links.
TEN_LINKS = puyo.parse("""
    .B....
    RR....
    RBY...
    GRR...
    GBYR..
    BBRYR.
    YRRBGG
    GBGYYG
    BBGBBY
    GGYBYY
    GYYGGG
""")


def positions(count=40):
    """Fields of every height with five colours and garbage, some lost, and their pairs."""
    rng = np.random.default_rng(0)
    heights = rng.integers(0, 14, (count, 1, 1)) + rng.integers(-2, 3, (count, 1, 6))
    cells = rng.integers(1, 7, (count, 13, 6))
    fields = np.where(np.arange(13, 0, -1)[:, None] <= heights, cells, 0)
    return fields, rng.integers(1, 6, (count, 3, 2))


@pytest.mark.parametrize("seen", [1, 2, 3])
@pytest.mark.parametrize(("width", "depth"), [(1, 1), (1, 6), (5, 4)])
def test_legal_placements_have_finite_values_and_the_best_is_chosen(seen, width, depth):
    fields, pairs = positions()
    action, values = beam(fields, pairs[:, :seen], width=width, depth=depth, seed=0)
    legal = puyo.legal_placements(fields)
    assert {0, 22} < set(legal.sum(axis=1))
    assert_array_equal(np.isfinite(values), legal)
    assert_array_equal(np.isneginf(values), ~legal)
    assert_array_equal(action, values.argmax(axis=1))


def test_a_lost_field_gets_action_0():
    lost = EMPTY.copy()
    lost[1:, 2] = 6
    action, values = beam(lost, PAIRS)
    assert action == 0
    assert values.tolist() == [-np.inf] * 22


def test_an_answer_does_not_depend_on_threads_or_the_batch():
    fields, pairs = positions(12)
    values = beam(fields, pairs, threads=1, **QUICK).values
    assert_array_equal(beam(fields[::-1], pairs[::-1], threads=3, **QUICK).values, values[::-1])
    assert_array_equal(
        [beam(*one, **QUICK).values for one in zip(fields, pairs, strict=True)], values
    )


def test_the_seed_matters_only_past_the_preview():
    def answers(depth, seeds):
        fields, pairs = positions(8)
        return {beam(fields, pairs, width=4, depth=depth, seed=s).values.tobytes() for s in seeds}

    assert len(answers(3, [0, 1, None])) == 1
    assert len(answers(6, [0, 1, 2**70, None, None])) == 5


@pytest.mark.parametrize("batch", [(), (0,), (2, 3)])
def test_batch_axes_and_one_preview_for_all(batch):
    fields = np.broadcast_to(EMPTY, (*batch, 13, 6))
    action, values = beam(fields, PAIRS, **QUICK)
    assert (np.shape(action), values.shape) == (batch, (*batch, 22))
    assert_array_equal(values, beam(fields, np.broadcast_to(PAIRS, (*batch, 3, 2)), **QUICK).values)


def test_floating_puyos_count_as_fallen():
    field = puyo.parse("RGBY#P")
    assert_array_equal(beam(field[::-1], PAIRS, **QUICK).values, beam(field, PAIRS, **QUICK).values)


def test_a_long_chain_is_fired():
    action, _ = beam(TEN_LINKS, [[1, 2]], depth=1)
    assert puyo.afterstates(TEN_LINKS, [1, 2]).chains[action] >= 10


def test_a_score_in_reach_is_fired_and_any_other_is_waited_for():
    field = puyo.parse("G.....\nR.....\nR.....\nRGGG..")
    points = puyo.afterstates(field, [1, 3]).score
    assert points.max() == 360

    def fired(score):
        return points[beam(field, [[1, 3]], width=8, depth=8, score=score).action]

    assert fired(360) == 360
    assert fired(5000) == 0


def test_an_aim_at_a_score_needs_no_seed():
    fields, pairs = positions(8)
    first, second = (beam(fields, pairs, width=4, depth=6, score=9000).values for _ in range(2))
    assert_array_equal(first, second)


def test_a_placement_that_loses_is_avoided():
    fields, pairs = positions(300)
    after = puyo.afterstates(fields, pairs[:, 0])
    safe = after.legal & puyo.legal_placements(after.field).any(axis=-1)
    at_risk = safe.any(axis=1) & (safe != after.legal).any(axis=1)
    action, _ = beam(fields[at_risk], pairs[at_risk], **QUICK)
    assert len(action) > 10
    assert safe[at_risk][np.arange(len(action)), action].all()


@pytest.mark.parametrize(
    ("change", "error", "message"),
    [
        ({"fields": EMPTY[1:]}, ValueError, r"fields has shape \(12, 6\)"),
        ({"fields": EMPTY + 7}, ValueError, r"fields\[0, 0\] is 7"),
        ({"pairs": [1, 2]}, ValueError, r"pairs has shape \(2,\)"),
        ({"pairs": [[1, 2]] * 4}, ValueError, r"pairs has shape \(4, 2\)"),
        ({"pairs": [PAIRS] * 2}, ValueError, r"pairs has shape \(2, 3, 2\)"),
        ({"pairs": [[1, 2], [0, 1]]}, ValueError, r"pairs\[1, 0\] is 0"),
        ({"pairs": [[1, 6]]}, ValueError, r"pairs\[0, 1\] is 6"),
        ({"width": 0}, ValueError, "width is 0, but must be from 1 to 1000"),
        ({"width": 10**30}, ValueError, "but must be from 1 to 1000"),
        ({"depth": 65}, ValueError, "depth is 65, but must be from 1 to 64"),
        ({"depth": 2.5}, TypeError, "depth is 2.5"),
        ({"score": 0}, ValueError, "score is 0, but must be from 1 to"),
        ({"seed": -1}, ValueError, "seed is -1"),
        ({"threads": 0}, ValueError, "threads is 0"),
    ],
)
def test_bad_input(change, error, message):
    with pytest.raises(error, match=message):
        beam(**{"fields": EMPTY, "pairs": PAIRS} | change)


def test_it_beats_random_play():
    games = {"games": 3, "max_episode_steps": 60, "progress": False}
    played = tilefall.evaluate("beam", width=6, depth=3, **games)
    assert played.scores.min() > 5 * tilefall.evaluate("random", "puyo", **games).scores.max()
