"""The players of Puyo for two, matches between them, and a person against one."""

import json
import pickle

import numpy as np
import pytest
from click.testing import CliRunner
from playing import VERSUS, plain, play, started

import tilefall
from tilefall import _cli, puyo
from tilefall._games.versus.episode import VersusEpisode
from tilefall._games.versus.game import Versus
from tilefall._games.versus.session import VersusSession

EMPTY = np.zeros((13, 6), np.uint8)
STAIRS = puyo.parse(".BY...\nRGBY..\nRGBY..\nRGBY..")  # RG in the first column: four links
HASTY = {"depth": 3, "width": 4}


def answer(opponent, field, pairs, garbage=0):
    """Return the points of the chain that an opponent fires at once."""
    env = started(VERSUS, opponent=opponent)
    env.reset(options={"board": [EMPTY, field], "pairs": pairs, "garbage": [0, garbage]})
    return env.step(0)[0]["status"][1, 5]


def test_greedy_fires_the_best_chain_that_it_has():
    assert answer("greedy", puyo.parse("RRR..."), "RG BB BB") == 40
    assert answer("greedy", STAIRS, "RG BB BB") == 2280


def test_beam_builds_on_until_garbage_calls_for_its_chain():
    assert answer("beam", STAIRS, "RG BY RB") == 0
    assert answer("beam", STAIRS, "RG BY RB", garbage=18) == 2280


@pytest.mark.parametrize("options", [{}, {"rows": 7, "columns": 4, "k": 3, "link_steps": 0}])
def test_the_greedy_opponent_plays_as_the_greedy_policy_does(options):
    policy = Versus(**options).player("greedy", seed=0)
    built_in = started(VERSUS, 70, **options)
    called = started(VERSUS, 70, opponent=policy, **options)
    assert plain(play(built_in, 60)) == plain(play(called, 60))


def test_beam_beats_greedy_with_long_chains_and_greedy_beats_random():
    match = tilefall.evaluate("beam", opponent="greedy", games=12, **HASTY)
    assert match.win_rate > 0.7
    assert match.largest.mean() > 5
    assert tilefall.evaluate("greedy", opponent="random").interval[0] > 0.8


def test_long_chains_fare_better_when_chains_take_time_as_in_puyotrain():
    instant, timed = (
        tilefall.evaluate("beam", opponent="greedy", games=60, link_steps=steps, **HASTY).win_rate
        for steps in (0, 2)
    )
    assert timed > instant + 0.05


@pytest.mark.parametrize("player", ["random", "greedy"])
def test_like_players_do_not_copy_each_other(player):
    outcomes = tilefall.evaluate(player, opponent="self", games=200).outcomes
    assert min((outcomes == 1).sum(), (outcomes == -1).sum()) > 60


@pytest.mark.parametrize(
    ("actions", "message"),
    [([0], "the opponent returned shape"), ([0, 0, 99], "the opponent's action in game 2 is 99")],
)
def test_a_mistake_in_a_match_is_put_down_to_its_maker(actions, message):
    with pytest.raises(ValueError, match=message):
        tilefall.evaluate("greedy", opponent=lambda *_: actions, games=3)


def test_each_side_gets_the_form_that_it_takes():
    def first(seen, masks):
        assert seen.shape == (len(masks), 1189)
        return masks.argmax(axis=1)

    for policy, opponent in ((first, "greedy"), ("greedy", first), (first, first)):
        match = tilefall.evaluate(policy, opponent=opponent, games=5, observation="flat")
        assert not match.illegal.any()
    assert (match.opponent, match.outcomes.tolist()) == ("first", [0] * 5)


@pytest.mark.parametrize(
    ("wins", "games", "interval"),
    [(81, 263, (0.2553, 0.3662)), (0, 20, (0, 0.1611)), (29, 29, (0.8830, 1))],
)
def test_the_interval_is_wilsons(wins, games, interval):
    match = tilefall.evaluate("random", "versus", games=1)
    match = match._replace(outcomes=np.where(np.arange(games) < wins, 1, -1))
    assert match.interval == pytest.approx(interval, abs=1e-4)


def test_a_match_replays_with_both_fields_and_the_garbage():
    match = tilefall.evaluate("beam", opponent="greedy", games=3, **HASTY)
    replay = pickle.loads(pickle.dumps(pickle.loads(pickle.dumps(match)).replay(-1)))
    frames = [frame.text() for frame in replay]
    assert len(frames) == match.steps[-1] + 1
    assert frames[0].count("_ _ _ _ _ _") == 2
    assert frames[-1].endswith("beam wins")
    assert any(f"beam: link 1 of {match.largest[-1]}" in frame and "*" in frame for frame in frames)
    assert any("garbage waiting" in frame for frame in frames)
    assert len({frame.rgb().shape for frame in replay}) == 1
    with pytest.raises(IndexError):
        match.replay(3)


@pytest.mark.parametrize("action", [0, 1, 2, 14])
def test_a_replay_shows_the_placement_played_where_others_end_alike(action):
    field = puyo.parse("RR....")
    start = {"board": [field, EMPTY], "pairs": "RR BY YB"}
    episode = VersusEpisode(Versus(), 0, [(action, 0)], start)
    assert not episode.now.observation["field"][0].any()
    assert (episode.panels(1)[-1].cells == puyo.trace(field, "RR", action).start).all()


def test_a_replay_shows_the_chain_of_the_action_that_replaced_an_illegal_one():
    walled = STAIRS.copy()
    walled[:, 4] = 6
    start = {"board": [EMPTY, walled], "pairs": "RG BY YB"}
    assert not puyo.legal_placements(walled)[5]
    replays = [
        VersusEpisode(Versus(), 0, [(3, action), (3, 0), (4, 0)], start).replay()
        for action in (0, 5)
    ]
    legal, replaced = ([frame.text() for frame in replay] for replay in replays)
    assert replaced == legal
    assert "Opponent: link 1 of 4" in legal[2]


def test_the_command_matches_two_policies(tmp_path):
    page = tmp_path / "match.html"
    arguments = ["evaluate", "greedy", "--opponent", "random", "--games", "9", "--link-steps", "1"]
    text, data = (
        CliRunner().invoke(_cli.tilefall, arguments + more, catch_exceptions=False).output
        for more in (["--replay", str(page)], ["--json"])
    )
    match = tilefall.evaluate("greedy", opponent="random", games=9, link_steps=1)
    assert text == f"{match}\n"
    assert json.loads(data)["interval"] == list(match.interval)
    assert "greedy against random" in page.read_text("utf-8")


def test_a_person_fires_a_chain_while_the_opponent_plays_on():
    session = VersusSession(1, {"pairs": "RG BY YB", "opponent": "random"}, STAIRS)
    start = session.picture().text()
    for key in ("left", "left", "down"):
        session.press(key)
    links = [scene.status for scene in session.animation() if "You: link" in scene.status]
    assert links[-1].startswith("You: link 4 of 4")
    assert (session.now.score, session.now.moves) == (2280, 1)
    assert not session.position()["board"].any()
    assert session.scene().board.rival.waiting > 0
    assert len(session.episode.replay()) == 10
    session.press("u")
    assert session.picture().text() == start


def test_a_person_who_stacks_the_middle_loses():
    session = VersusSession(1, {})
    while not session.now.over:
        session.press("down")
    assert session.scene().status == "Game over: you lose."
    assert session.episode.replay()[-1].text().endswith("\nOpponent wins")


def test_a_played_replay_names_a_person_who_wins():
    session = VersusSession(1, {"opponent": lambda _, masks: [2], "k": 9})
    for action in (0, 1, 3, 4, 5, 0):
        session.play(action)
    assert session.scene().status == "Game over: you win!"
    assert session.episode.replay()[-1].text().endswith("\nYou win")


@pytest.mark.parametrize("link_steps", [0, 1, 2, 3])
@pytest.mark.parametrize("seat", [0, 1])
def test_every_frame_of_a_chain_is_shown_however_fast_it_is_paid(seat, link_steps):
    start = {"board": np.roll([STAIRS, EMPTY], seat, axis=0), "pairs": "RG BY YB"}
    actions = [(turn % 6, turn % 6) for turn in range(4 * link_steps + 1)]
    replay = VersusEpisode(Versus(link_steps=link_steps), 0, actions, start).replay()
    sides = [(panel, panel.rival)[seat] for panel in replay._frames()[1:]]
    shown = dict.fromkeys((side.cells.tobytes(), side.vanishing.tobytes()) for side in sides)
    chain = puyo.trace(STAIRS, "RG", 0)._frames()
    assert list(shown) == [(frame.cells.tobytes(), frame.vanishing.tobytes()) for frame in chain]


@pytest.mark.parametrize("illegal_action", ["ignore", "end"])
def test_a_match_whose_chains_are_paid_at_once_replays_them_and_its_result(illegal_action):
    options = {"link_steps": 0, "illegal_action": illegal_action, "games": 4}
    match = tilefall.evaluate("greedy", opponent=lambda _, masks: [0] * len(masks), **options)
    assert match.largest.any()
    for game, outcome in enumerate(match.outcomes):
        frames = [frame.text() for frame in match.replay(game)]
        flashes = [frame for frame in frames if "greedy: link 1 of" in frame and "*" in frame]
        assert bool(flashes) == bool(match.largest[game])
        assert frames[-1].endswith("greedy wins") == (outcome == 1)


def test_a_move_is_taken_back_if_the_opponent_fails_during_its_chain():
    answers = [3, 3, 99, *[3, 4, 5] * 3]
    session = VersusSession(1, {"pairs": "RG", "opponent": lambda *_: [answers.pop(0)]}, STAIRS)
    start = session.picture().text()
    with pytest.raises(ValueError, match="99"):
        session.play(0)
    assert (session.picture().text(), session.animation()) == (start, [])
    session.play(0)
    assert (session.now.score, session.now.moves) == (2280, 1)
