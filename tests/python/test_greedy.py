"""The greedy Puyo player."""

import numpy as np
import pytest
from playing import PUYO, play, started

import tilefall
from tilefall import puyo
from tilefall.players import greedy


@pytest.mark.parametrize("rules", [{}, {"k": 3, "colours": 7}])
def test_it_takes_the_best_score_that_does_not_lose(rules):
    seen, *_ = play(started(PUYO, 300, rows=7, columns=4, **rules), 7)[-1]
    fields, pairs = seen["field"], seen["pairs"][:, 0]
    actions, values = greedy(fields, pairs, **rules)
    after = puyo.afterstates(fields, pairs, **rules)
    lives = after.legal & puyo.legal_placements(after.field, **rules).any(axis=-1)
    scores = np.where(lives, after.score, -1)
    assert scores.max() > 0
    assert (after.legal & ~lives).any()
    assert (scores[np.arange(300), actions] == scores.max(axis=1)).all()
    assert (actions == values.argmax(axis=1)).all()
    assert (np.isfinite(values) == after.legal).all()


def test_a_value_counts_the_placements_that_it_beats():
    action, values = greedy(puyo.parse("G.....\nRR....\nRGGG.."), "RY")
    assert type(action) is int
    assert values.min() == 0
    assert values.tolist() == [(values < value).sum() for value in values]


def test_a_lost_field_and_an_empty_batch_have_answers():
    action, values = greedy(np.full((13, 6), 6), "RG")
    assert (action, values.tolist()) == (0, [-np.inf] * 22)
    assert greedy(np.zeros((0, 13, 6)), "RG").values.shape == (0, 22)


def test_it_plays_alone_when_told_to_and_else_has_a_match():
    alone = tilefall.evaluate("greedy", "puyo", games=20, k=3)
    assert alone.truncated.all()
    assert not tilefall.evaluate("random", "puyo", games=20, k=3).truncated.all()
    assert tilefall.evaluate("greedy", games=1, max_episode_steps=2).opponent == "greedy"
