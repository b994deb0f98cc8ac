import numpy as np
import pytest

import tilefall
from tilefall._cascades import cascades


@pytest.mark.parametrize(
    ("shape", "k", "rules", "reached"),
    [
        ((13, 6), 4, {"garbage": 6, "hidden_rows": 1}, 16),
        ((12, 10), 2, {}, 30),
        ((6, 20), 9, {"hidden_rows": 2}, 3),
        ((30, 1), 3, {}, 6),
        ((1, 10), 10, {}, 0),
        ((2, 2), 10**9, {}, 0),
    ],
)
def test_each_batch_has_fallen_and_has_more_rounds_than_the_last(shape, k, rules, reached):
    longest = 0
    for seed in range(10):
        rounds = []
        for boards in cascades(np.random.default_rng(seed), shape, [1, 2, 3, 4, 5], k, **rules):
            assert boards.shape[1:] == shape
            assert np.array_equal(tilefall.fall(boards), boards)
            [chains] = set(tilefall.settle(boards, k, **rules).chains)
            rounds.append(chains)
        assert rounds[0] == 0
        assert rounds == sorted(set(rounds))
        longest = max(longest, rounds[-1])
    assert longest >= reached
