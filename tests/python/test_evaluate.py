import json
import math
import pickle
import re
import sys

import numpy as np
import pytest
from playing import GAME_2048, PUYO, started
from release import RECORDS

import tilefall
from tilefall import Evaluation, evaluate
from tilefall._cli import main
from tilefall.players import NTuple

OUTCOME = "policy", "game", "scores", "largest", "steps", "illegal", "truncated"


def first_legal(_, masks):
    return masks.argmax(axis=1)


def outcome(result):
    return [np.asarray(getattr(result, field)).tolist() for field in OUTCOME]


@pytest.fixture
def run(capsys, monkeypatch):
    monkeypatch.setattr(sys, "path", sys.path.copy())

    def run(command):
        with pytest.raises(SystemExit) as stopped:
            main(command.split())
        return (stopped.value.code, *capsys.readouterr())

    return run


@pytest.mark.parametrize(("game", "env_id"), [("2048", GAME_2048), ("puyo", PUYO)])
def test_results_are_those_of_each_slots_first_game(game, env_id):
    envs = started(env_id, 8, seed=5, **({"reward": "chains"} if game == "puyo" else {}))
    history = [envs.step(envs.action_masks().argmax(axis=1)) for _ in range(500)]
    result = evaluate(first_legal, game, games=8, seed=5, max_episode_steps=500)
    for slot in range(8):
        last = next(turn for turn, step in enumerate(history) if step[2][slot])
        boards, _, _, _, info = history[last]
        chain = max(step[1][slot] for step in history[: last + 1])
        assert result.scores[slot] == info["score"][slot]
        assert result.largest[slot] == (chain if game == "puyo" else 2 ** int(boards[slot].max()))
        assert result.steps[slot] == last + 1
    assert not result.truncated.any()
    assert not result.illegal.any()


def test_the_policy_sees_only_running_games():
    sizes = []

    def policy(boards, masks):
        assert (masks == tilefall.legal_moves(boards, exponents=True)).all()
        assert masks.any(axis=1).all()
        sizes.append(len(boards))
        return first_legal(boards, masks).tolist()

    result = evaluate(policy, games=20, illegal_action="raise")
    assert sizes == [(result.steps > turn).sum() for turn in range(result.steps.max())]


def test_the_observation_can_be_chosen():
    flat = evaluate(lambda seen, _: seen["action_mask"].argmax(1), games=5, observation_key="x")
    onehot = evaluate(first_legal, games=5, observation="onehot")
    assert outcome(flat)[1:] == outcome(onehot)[1:] == outcome(evaluate(first_legal, games=5))[1:]


def test_a_policy_that_insists_on_an_illegal_action_is_stopped():
    result = evaluate(lambda boards, _: np.zeros(len(boards)), games=4)
    assert result.truncated.all()
    assert result.illegal.tolist() == [100] * 4
    assert re.search("Illegal actions +400", str(result))
    assert "(4 stopped at a limit)" in str(result)


def test_puyo_stops_after_60_pairs():
    result = evaluate("random", "puyo", games=3, k=1)
    assert result.steps.tolist() == [60] * 3
    assert result.truncated.all()


SMALL = [
    ("random", {"games": 600}),
    ("expectimax", {"games": 4, "depth": 1, "rows": 3, "columns": 3}),
    ("beam", {"games": 3, "depth": 3, "width": 4, "max_episode_steps": 40}),
]


@pytest.mark.parametrize(("player", "settings"), SMALL)
def test_results_depend_on_the_seed_and_not_on_threads(player, settings):
    result = evaluate(player, threads=1, **settings)
    assert outcome(result) == outcome(evaluate(player, threads=3, **settings))
    assert outcome(result) != outcome(evaluate(player, seed=1, **settings))
    assert not result.illegal.any()
    assert outcome(pickle.loads(pickle.dumps(result))) == outcome(result)


def test_expectimax_beats_random_play():
    small = {"games": 10, "rows": 3, "columns": 3}
    assert evaluate("expectimax", depth=2, **small).mean > 2 * evaluate("random", **small).mean


def test_statistics_and_table():
    scores, largest = np.array([1000, 2000, 3000, 6000]), np.array([128, 256, 256, 512])
    steps, none = np.full(4, 500), np.zeros(4, int)
    result = Evaluation("mine", "2048", scores, largest, steps, none, none > 0, 0.5)
    margin = 3.182446 * math.sqrt(14e6 / 3) / 2  # From a table of Student's t
    assert result.interval == pytest.approx((3000 - margin, 3000 + margin), abs=0.1)
    assert result.rates == {128: 0.25, 256: 0.5, 512: 0.25}
    assert str(result).split("\n") == [
        "Policy           mine, playing 2048",
        "Games            4",
        "Mean score       3,000  (95% interval -437 to 6,437)",
        "Decisions        2,000  (4,000 a second)",
        "",
        "Largest tile     Games  At least",
        "         128     25.0%    100.0%  ########",
        "         256     50.0%     75.0%  ###############",
        "         512     25.0%     25.0%  ########",
    ]


@pytest.mark.parametrize(
    ("policy", "options", "error", "message"),
    [
        ("clever", {}, ValueError, "policy is 'clever'"),
        (None, {}, TypeError, "policy is None"),
        ("random", {"game": "chess"}, ValueError, "game is 'chess'"),
        ("random", {"games": 0}, ValueError, "games is 0"),
        ("random", {"games": 1.5}, TypeError, "games is 1.5"),
        ("random", {"seed": -1}, ValueError, "seed is -1"),
        ("random", {"depth": 2}, ValueError, "depth is no setting of random"),
        ("random", {"colours": 3}, TypeError, "'colours' is no option"),
        ("expectimax", {"width": 2}, ValueError, "width is no setting of expectimax"),
        ("expectimax", {"prune": 2}, ValueError, "prune is 2"),
        ("beam", {"downgrade": True}, ValueError, "downgrade is no setting of beam"),
        ("expectimax", {"game": "puyo"}, ValueError, "plays only '2048'"),
        ("expectimax", {"observation": "onehot"}, ValueError, "must be 'default'"),
        ("beam", {"k": 3}, ValueError, "k is 3, but must be 4 for beam"),
        (first_legal, {"depth": 2}, ValueError, "built-in players only"),
        (lambda *_: 0, {"games": 2}, ValueError, r"shape \(\), but must return shape \(2,\)"),
        (lambda *_: [0, 4], {"games": 2}, ValueError, "is 4"),
        (lambda *_: [0, -1], {"games": 2}, ValueError, "is -1"),
        (lambda *_: [0, 1.5], {"games": 2}, ValueError, "is 1.5"),
        (lambda *_: [0, None], {"games": 2}, ValueError, "is None"),
    ],
)
def test_mistakes_are_named(policy, options, error, message):
    with pytest.raises(error, match=message):
        evaluate(policy, **options)


def test_the_command_prints_the_same_results_and_no_progress(run):
    status, out, err = run("evaluate random puyo --games 7 --seed 3 --max-steps 9 -k 2 --json")
    result = evaluate("random", "puyo", games=7, seed=3, max_episode_steps=9, k=2)
    printed = json.loads(out)
    assert (status, err) == (0, "")
    assert [printed[field] for field in OUTCOME] == outcome(result)
    assert printed["settings"] == result.settings
    assert (printed["mean"], printed["interval"]) == (result.mean, list(result.interval))
    assert printed["rates"] == {str(chain): rate for chain, rate in result.rates.items()}


@pytest.mark.parametrize(
    ("policy", "given", "printed"),
    [
        ("random", {"seed": 41, "k": 3, "game": "puyo"}, "seed=41, k=3, max_episode_steps=9"),
        ("beam", {"width": 2}, "seed=0, depth=DEPTH, width=2, max_episode_steps=9"),
        ("beam", {"width": 2, "score": 500}, "width=2, score=500, max_episode_steps=9"),
        (
            "expectimax",
            {"rules": "console"},
            "auto, prune=0.003, downgrade=False, rules=console, m",
        ),
        ("expectimax", {"rules": "console", "win_tile": None}, "rules=console, win_tile=None"),
        (NTuple("5x4"), {}, "seed=0, depth=3, prune=0.003, downgrade=True"),
        (NTuple("5x4"), {"depth": 1, "prune": 0.5}, "depth=1, prune=0.5, downgrade=False"),
        (NTuple("5x4", rows=7, columns=7), {}, "depth=2, prune=0.003, downgrade=True, rows=7"),
    ],
)
def test_a_result_states_the_settings_that_give_it_again(policy, given, printed):
    result = evaluate(policy, games=2, max_episode_steps=9, **given)
    printed = printed.replace("DEPTH", str(tilefall._core.BEAM_DEPTH))
    assert printed in str(result)
    assert printed in tilefall.show([result, result]).text()
    again = evaluate(policy, result.game, **result.settings)
    assert (outcome(again), again.settings) == (outcome(result), result.settings)


def test_a_result_without_a_seed_states_the_one_that_was_drawn():
    result = evaluate("random", seed=None)
    assert outcome(evaluate("random", seed=result.settings["seed"])) == outcome(result)


def test_the_command_sets_pruning_and_downgrading(run):
    command = "evaluate expectimax --games 2 --size 3 --depth 3 --json"
    usual = json.loads(run(command)[1])
    hasty = json.loads(run(f"{command} --prune 1 --downgrade")[1])
    assert (hasty["settings"]["prune"], hasty["settings"]["downgrade"]) == (1, True)
    assert hasty["scores"] != usual["scores"]


def test_a_match_states_both_sides_settings(run):
    command = "evaluate beam --opponent beam --width 2 --games 1 --max-steps 3 --link-steps 1"
    settings = json.loads(run(f"{command} --json")[1])["settings"]
    assert (settings["width"], settings["depth"], settings["link_steps"]) == (2, 5, 1)
    assert settings["opponent_settings"] == {"depth": 5, "width": 8}
    printed = run(command)[1]
    assert "against beam (depth=5, width=8)" in printed
    assert "seed=0, depth=5, width=2, link_steps=1, max_episode_steps=3" in printed


def test_a_match_counts_each_sides_illegal_actions():
    asked = []

    def stubborn(_, masks):
        asked.append((~masks[:, 0]).sum())
        return np.zeros(len(masks), int)

    match = evaluate("random", opponent=stubborn, games=30)
    assert match.opponent_illegal.sum() == sum(asked) > 0
    assert not match.illegal.any()
    assert re.search(f"Illegal actions +{sum(asked)} by the opponent", str(match))


@pytest.mark.skipif(np.__version__.startswith("1."), reason="the pickles hold arrays of NumPy 2")
def test_a_stored_result_claims_nothing_that_it_did_not_record():
    stored = pickle.loads((RECORDS / "1ec53fe" / "pickles.pickle").read_bytes())
    result, match = pickle.loads(stored["Evaluation"]), pickle.loads(stored["Match"])
    assert (result.settings, match.settings, match.opponent_illegal) == ({}, {}, None)
    assert "Settings" not in f"{result} {match} {tilefall.show([result, result])}"


def test_a_name_puts_no_escape_sequence_on_the_terminal():
    def policy(seen, masks):
        return first_legal(seen, masks)

    policy.__name__ = name = "a\x1b]0;title\x07\x9b"
    result = evaluate(policy, games=2, observation_key=name)
    match = evaluate(policy, opponent=policy, games=1, max_episode_steps=2)
    for shown in result, match, tilefall.show([result, result]), *match.replay():
        assert str(shown).replace("\n", "").isprintable()


def test_one_game_has_no_interval(run):
    assert json.loads(run("evaluate random --games 1 --json")[1])["interval"] is None
    assert "interval" not in run("evaluate random --games 1")[1]


def test_the_command_imports_a_function_from_the_current_folder(run, tmp_path, monkeypatch):
    (tmp_path / "my_policy.py").write_text("def act(boards, masks): return masks.argmax(1)")
    monkeypatch.chdir(tmp_path)
    status, out, _ = run("evaluate my_policy:act --games 5 --size 3")
    assert status == 0
    assert "act, playing 2048" in out
    assert f" {evaluate(first_legal, games=5, rows=3, columns=3).mean:,.0f} " in out


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("evaluate math:nothing", "cannot import math:nothing"),
        ("evaluate no_such_module:act", "No module named"),
        ("evaluate math:pi", "not a function"),
        ("evaluate beam --size 9", "rows is 9, but must be 13 for beam"),
        ("evaluate expectimax --depth -1", "depth is -1"),
        ("evaluate random --games 4000000000", "--games is too large"),
        ("evaluate random --max-steps 99999999999", "--max-steps is 99999999999"),
        ("evaluate random -k 3", "-k is no option of 2048"),
        ("play puyo --rules console", "--rules is no option of puyo"),
        ("play 2048 --size big", "must be like 5 or 4x6"),
        ("play puyo --colours 10", "colours is 10"),
        ("play 2048", "needs a terminal"),
    ],
)
def test_the_commands_refuse_in_one_line(run, command, message):
    status, out, err = run(command)
    assert (status, out, err.count("\n")) == (2, "", 1)
    assert message in err


def test_the_command_tells_a_wrong_action_from_a_bug_in_the_function(run, tmp_path, monkeypatch):
    source = "def words(_, masks): return ['up'] * len(masks)\ndef bug(*_): return int('x')"
    (tmp_path / "faulty_policy.py").write_text(source)
    monkeypatch.chdir(tmp_path)
    status, _, err = run("evaluate faulty_policy:words")
    assert (status, err.count("\n")) == (2, 1)
    with pytest.raises(RuntimeError, match="faulty_policy:bug") as caught:
        run("evaluate faulty_policy:bug")
    assert isinstance(caught.value.__cause__, ValueError)


def test_a_policy_that_passes_for_ever_on_a_full_board_is_stopped():
    options = {"games": 5, "spawn_on_noop": True, "max_episode_steps": 1000}
    result = tilefall.evaluate(lambda boards, masks: masks.argmax(axis=1), **options)
    assert result.truncated.all()
    assert result.steps.max() < 1000
    last_boards = result.record(0).boards[-100:]
    assert (last_boards == last_boards[0]).all()
    assert not tilefall.evaluate("random", **options).truncated.any()
