import numpy as np
import pytest
from numpy.testing import assert_array_equal

from tilefall import puyo
from tilefall.envs import VectorEnv


def field(rows):
    return puyo.parse("\n".join(rows.split()))


def stacked(heights):
    return (1 + np.indices((13, 6)).sum(0) % 2) * (np.arange(13, 0, -1)[:, None] <= heights)


@pytest.mark.parametrize(
    ("before", "after", "chains", "score"),
    [
        ("RRR...", "RRR...", 0, 0),
        ("RRRR..", "......", 1, 10 * 4 * 1),
        ("RRRRR.", "......", 1, 10 * 5 * 2),
        ("RRRRR. RRRRRR", "......", 1, 10 * 11 * 10),
        ("GGGG.. RRRRR.", "......", 1, 10 * 9 * (3 + 2)),
        ("RR..RR RR..RR", "......", 1, 10 * 8 * 1),
        ("G..... RRRRB. BGGGB.", "G...B. BGGGB.", 1, 40),
        (".G.... RR.... RRGGG.", "......", 2, 40 + 10 * 4 * 8),
        ("#..... #..... RRRR##", "#....#", 1, 40),
    ],
)
def test_worked_chain(before, after, chains, score):
    result = puyo.resolve(field(before))
    assert_array_equal(result.field, field(after))
    assert (result.chains, result.score) == (chains, score)


def test_the_hidden_row_does_not_connect():
    before = stacked([13, 0, 0, 0, 0, 0])
    before[:4, 0] = 5
    assert puyo.resolve(before).chains == 0


@pytest.mark.parametrize(
    ("heights", "columns"),
    [
        ([0, 0, 0, 0, 0, 0], [0, 1, 2, 3, 4, 5]),
        ([0, 13, 11, 0, 0, 0], [2, 3, 4, 5]),
        ([0, 12, 10, 0, 0, 0], [2, 3, 4, 5]),
        ([0, 12, 11, 0, 0, 0], [0, 1, 2, 3, 4, 5]),
        ([0, 12, 0, 12, 0, 12], [0, 1, 2, 3, 4, 5]),
        ([0, 0, 0, 0, 12, 0], [0, 1, 2, 3]),
        ([0, 0, 12, 0, 0, 0], []),
    ],
)
def test_reach(heights, columns):
    legal = puyo.legal_placements(stacked(heights))
    assert np.flatnonzero(legal[:6]).tolist() == columns
    assert np.flatnonzero(legal[6:12]).tolist() == [c for c in columns if heights[c] < 12]
    assert np.flatnonzero(legal[12:17]).tolist() == columns[:-1]
    assert_array_equal(legal[17:], legal[12:17])


@pytest.mark.parametrize(
    ("action", "after"),
    [
        (0, "G..... R..... B....."),
        (7, ".R.... BG...."),
        (12, "R..... BG...."),
        (17, "G..... BR...."),
        (21, "B...GR"),
    ],
)
def test_where_a_pair_lands(action, after):
    assert_array_equal(puyo.afterstates(field("B....."), [1, 2]).field[action], field(after))


def test_a_half_above_the_field_is_discarded_and_an_illegal_placement_changes_nothing():
    before = stacked([0, 12, 11, 0, 0, 0])
    after = puyo.afterstates(before, [4, 5])
    assert after.field[1][after.field[1] != before].tolist() == [4]
    assert not after.legal[7]
    assert_array_equal(after.field[7], before)


def test_a_batch_equals_its_fields():
    rng = np.random.default_rng(0)
    fields = puyo.resolve(rng.integers(0, 7, (5, 20, 13, 6))).field
    pairs = rng.integers(1, 6, (5, 20, 2))
    batch = puyo.afterstates(fields, pairs, threads=2)
    assert batch.chains.any()
    for index in np.ndindex(5, 20):
        for all_, one in zip(batch, puyo.afterstates(fields[index], pairs[index]), strict=True):
            assert_array_equal(all_[index], one)


def test_fields_pairs_and_actions_broadcast():
    fields = np.array([field("RRR..."), field("GG.GB."), stacked([0, 13, 0, 0, 0, 0])])
    pairs, actions = np.array([[1, 2], [2, 2]]), np.arange(22)
    placed = puyo.place(fields[:, None, None], pairs[:, None], actions)
    for part, expected in zip(placed, puyo.afterstates(fields[:, None], pairs), strict=False):
        assert_array_equal(part, expected)
    assert_array_equal(placed.mask, puyo.legal_placements(placed.field))
    for i, j, action in np.ndindex(3, 2, 22):
        for part, one in zip(placed, puyo.place(fields[i], pairs[j], action), strict=True):
            assert_array_equal(part[i, j, action], one)


@pytest.mark.parametrize(
    ("pairs", "actions", "message"),
    [
        ("RG BB YY", 0, r"pairs has shape \(3, 2\), but must have shape \(2, 2\), or one that"),
        ("RG", [0, 1, 2], r"actions has shape \(3,\), but must have shape \(2,\)"),
        ("RG", np.uint8([[0], [22]]), r"actions\[1, 0\] is 22"),
        ("RG", np.uint8([0, 22]), r"actions\[1\] is 22"),
        ("RGB", 0, "pairs has 'RGB'"),
    ],
)
def test_a_bad_placement_is_located(pairs, actions, message):
    with pytest.raises(ValueError, match=message):
        puyo.place(np.zeros((2, 13, 6), int), pairs, actions)


def test_a_bad_cell_is_located_in_a_field_that_is_broadcast():
    with pytest.raises(ValueError, match=r"fields\[12, 0\] is 12"):
        puyo.place(field("#.....") * np.uint8(2), "RG", range(22))


@pytest.mark.parametrize(
    ("size", "rules"), [((13, 6), {}), ((21, 10), {"k": 3, "colours": 5}), ((4, 2), {"colours": 7})]
)
def test_the_functions_agree_with_the_environment_under_its_rules(size, rules):
    envs = VectorEnv("puyo", 200, rows=size[0], columns=size[1], **rules)
    (seen, info), rng = envs.reset(seed=0), np.random.default_rng(0)
    for _ in range(60):
        fields, pairs, playing = seen["field"], seen["pairs"][:, 0], info["action_mask"].any(1)
        assert_array_equal(puyo.legal_placements(fields, **rules), info["action_mask"])
        actions = rng.integers(envs.single_action_space.n, size=200)
        seen, reward, _, _, info = envs.step(actions)
        expected = seen["field"], info["chains"], reward, ~info["illegal"], info["action_mask"]
        every = [part[range(200), actions] for part in puyo.afterstates(fields, pairs, **rules)]
        for result in (puyo.place(fields, pairs, actions, **rules), every):
            for part, right in zip(result, expected, strict=False):
                assert_array_equal(part[playing], right[playing])
    assert not puyo.resolve(seen["field"], **rules).chains.any()


@pytest.mark.parametrize(
    ("k", "cells", "bonus"),
    [(2, 2, 0), (3, 4, 2), (3, 9, 7), (3, 10, 10), (4, 5, 2), (5, 5, 2), (6, 7, 4), (11, 11, 10)],
)
def test_the_group_bonus_keeps_its_table_above_k_4_and_shifts_it_below(k, cells, bonus):
    field = np.zeros((13, 6), int)
    field[-cells:, 0] = 1
    assert puyo.resolve(field, k=k).score == 10 * cells * max(bonus, 1)
