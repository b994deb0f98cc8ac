"""The rules of Puyo for two, with the figures that other engines give."""

import numpy as np
import pytest
from playing import VERSUS, legal_actions, plain, started

from tilefall import puyo
from tilefall._games.observations import row

HELD, RELEASED, CARRY, ALL_CLEAR, BUSY, UNPAID = range(6)
EMPTY = np.zeros((13, 6), np.uint8)
STAIRS = puyo.parse(".BY...\nRGBY..\nRGBY..\nRGBY..")  # RG in the first column: four links


class Game:
    """One game of self-play. An action of None is a legal one that fires nothing."""

    def __init__(self, own=EMPTY, other=EMPTY, pairs="RG BY YB", garbage=None, **options):
        self.env = started(VERSUS, 2, opponent="self", **options)
        fields = [puyo.parse(each) if isinstance(each, str) else each for each in (own, other)]
        start = {"board": fields, "pairs": pairs, "garbage": garbage}
        self.seen, self.info = self.env.reset(seed=0, options=start)

    def step(self, *actions):
        tried = puyo.afterstates(self.seen["field"][0], self.seen["pairs"][0, :, 0])
        heights = np.count_nonzero(tried.field, axis=2).max(axis=2)
        quiet = np.where(tried.legal & (tried.chains == 0), heights, 99).argmin(axis=1)
        actions = [quiet[seat] if each is None else each for seat, each in enumerate(actions)]
        self.seen, self.rewards, self.over, self.truncated, self.info = self.env.step(actions)
        return self

    def status(self, column):
        return self.seen["status"][0, :, column].tolist()

    @property
    def waiting(self):
        return np.add(self.status(HELD), self.status(RELEASED)).tolist()

    @property
    def fallen(self):
        return (self.seen["field"][0] == 6).sum(axis=1).tolist()


def test_puyoai_holds_0_5_14_and_32_through_four_links():
    game = Game(STAIRS, link_steps=1).step(0, None)
    assert (game.status(UNPAID), game.info["chains"].tolist()) == ([2280, 0], [4, 0])
    assert [game.step(0, None).status(HELD)[1] for _ in range(3)] == [0, 5, 14]
    assert game.step(0, None).status(RELEASED) == [0, 32]
    assert (game.status(HELD), game.info["score"].tolist()) == ([0, 0], [2280, 0])
    assert game.fallen == [[0] * 6] * 2


def test_puyoai_leaves_2_and_two_carries_of_40_after_180_against_40():
    game = Game("RRR.RR", "RRR...", link_steps=0).step(3, 3)
    assert game.info["score"].tolist() == [180, 40]
    assert (game.waiting, game.status(CARRY)) == ([0, 2], [40, 40])


def test_puyotrain_leaves_0_and_4_when_12_answer_5_and_3():
    two_links = ".G....\n.G....\n.RG...\nGRG...\nGRG..."
    game = Game(two_links, "RRRYYY", "RY BB BB", garbage=[5, 0], link_steps=0).step(0, 14)
    assert (game.info["score"] // 70).tolist() == [12, 3]
    assert (game.waiting, game.fallen) == ([0, 4], [[0] * 6] * 2)


def test_puyotrain_drops_45_as_30_then_15():
    game = Game(garbage=[0, 45]).step(None, None)
    assert (game.fallen[1], game.waiting, game.status(BUSY)) == ([5] * 6, [0, 15], [0, 1])
    assert game.info["action_mask"][1].tolist() == [1] + [0] * 21
    assert game.step(None, 21).fallen[1] == [5] * 6
    assert not game.info["illegal"].any()
    assert sorted(game.step(None, None).fallen[1]) == [7, 7, 7, 8, 8, 8]


def test_puyotrain_sends_0_and_then_31_around_an_all_clear():
    game = Game("RR....", pairs="RR GG GG", link_steps=0).step(0, 0)
    assert (game.waiting, game.status(ALL_CLEAR)) == ([0, 0], [1, 0])
    assert game.step(0, 2).step(0, 4).waiting == [0, 31]


def test_gym_puyopuyo_draws_when_both_play_alike():
    envs, ended = started(VERSUS, 60, opponent="self"), 0
    for turn in range(150):
        seen, rewards, over, *_ = envs.step(legal_actions(envs.action_masks()[::2], turn).repeat(2))
        assert not rewards.any()
        assert 6 not in seen["field"]
        ended += over.sum()
    assert ended > 60


@pytest.mark.parametrize("link_steps", [0, 2])
def test_swapping_the_seats_mirrors_every_result(link_steps):
    swap = np.arange(80) ^ 1
    envs = [started(VERSUS, 80, opponent="self", link_steps=link_steps, colours=3) for _ in "ab"]
    garbage = decided = 0
    for turn in range(200):
        actions = legal_actions(envs[0].action_masks(), turn)
        ours, theirs = envs[0].step(actions), envs[1].step(actions[swap])
        assert plain(ours) == plain([row(part, swap) for part in theirs])
        garbage, decided = garbage + (ours[0]["field"] == 6).sum(), decided + ours[1].any()
    assert garbage > 1000
    assert decided > 20


def test_each_seat_gets_the_same_pairs_at_its_own_pace_even_after_a_reseed():
    game, dealt = Game(STAIRS, link_steps=3), [[], []]
    for step in range(22):
        for seat in (0, 1):
            dealt[seat] += [game.seen["pairs"][0, seat, 0].tolist()] * (not game.status(BUSY)[seat])
        game.step(0 if step == 0 else None, None)
        game.env.restore_state(game.env.save_state(), seed=step)
        if game.over.any():
            break
    assert 5 < len(dealt[0]) < len(dealt[1])
    assert dealt[0] == dealt[1][: len(dealt[0])]


@pytest.mark.parametrize(("clock", "rate"), [(119, 70), (120, 52), (139, 52), (140, 35), (400, 1)])
def test_the_rate_drops_with_time(clock, rate):
    # The first link is paid when the clock says so. The other seat is as busy, with fewer points.
    game = Game("RRR.RR", "RRR...", link_steps=clock).step(3, 3)
    for _ in range(clock):
        game.step(0, 0)
    assert game.waiting == [0, 180 // rate - 40 // rate]


def test_garbage_above_the_hidden_row_is_lost_and_a_blocked_entry_loses():
    tower = np.zeros((13, 6), np.uint8)
    tower[3:, 2] = [1, 2] * 5
    game = Game(tower, garbage=[30, 0]).step(0, None)
    assert game.fallen[0] == [5, 5, 3, 5, 5, 5]
    assert (game.rewards.tolist(), game.over.tolist()) == ([-1, 1], [True, True])


def test_an_illegal_action_is_replaced_or_loses_or_raises():
    wall = np.zeros((13, 6), np.uint8)
    wall[:, 1] = 6
    game = Game(wall, illegal_penalty=0.25).step(0, 0)
    assert game.seen["field"][0, 0, -2:, 2].tolist() == [2, 1]
    assert (game.info["illegal"].tolist(), game.rewards.tolist()) == ([True, False], [-0.25, 0])
    game = Game(wall, illegal_action="end").step(0, 0)
    assert (game.rewards.tolist(), game.over.tolist()) == ([-1, 1], [True, True])
    with pytest.raises(ValueError, match=r"actions\[1\] is 0, but must be a legal action"):
        Game(other=wall, illegal_action="raise").step(0, 0)
    assert not Game(STAIRS, illegal_action="raise").step(0, 0).step(7, 1).info["illegal"].any()


def test_one_seats_limit_stops_both():
    wall = np.zeros((13, 6), np.uint8)
    wall[:, 1] = 6
    assert Game(wall, max_illegal_actions=2).step(0, 0).step(0, 1).truncated.all()
