"""Records are the games that were played, in memory and in their files."""

import json
import pickle
import signal
from fractions import Fraction
from pathlib import Path

import numpy as np
import pytest
from click.testing import CliRunner
from numpy.testing import assert_array_equal
from release import RECORDS
from terminal import Terminal

import tilefall
from tilefall import Play, Record, _cli
from tilefall._games.catalogue import SESSIONS
from tilefall._games.episode import Episode

STORED = Path(__file__).parent / "records"


class Clumsy:
    """A policy that takes any action, legal or not, and notes what it saw and did."""

    def __init__(self):
        self.rng = np.random.default_rng(0)
        self.calls = []

    def __call__(self, observations, masks):
        actions = self.rng.integers(masks.shape[1], size=len(masks))
        boards = observations["field"] if isinstance(observations, dict) else observations
        self.calls.append((boards.copy(), actions))
        return actions

    def history(self, steps, game):
        """It is shown only the games that are still running."""
        places = [np.count_nonzero(steps[:game] > step) for step in range(steps[game])]
        turns = list(zip(self.calls, places, strict=False))
        return [call[0][at] for call, at in turns], [call[1][at] for call, at in turns]


def command(*arguments):
    return CliRunner().invoke(_cli.tilefall, [*map(str, arguments)], catch_exceptions=False)


def contents(record):
    parts = record.boards, record.actions, record.rewards
    return [record.game, record.options, *(part.tolist() for part in parts)]


@pytest.mark.parametrize(
    ("game", "options"),
    [
        ("2048", {"rows": 2, "columns": 3}),
        ("2048", {"rules": "console", "chain_merges": True, "four_probability": np.float32(0.3)}),
        (
            "2048",
            {"spawn_on_noop": True, "rows": 3, "win_tile": 16, "four_probability": Fraction(1, 3)},
        ),
        ("2048", {"illegal_action": "end"}),
        ("2048", {"max_illegal_actions": 2, "max_episode_steps": 40, "seed": None}),
        ("puyo", {"seed": 2**70}),
        ("puyo", {"columns": 32, "rows": 5, "colours": 7, "k": 2}),
        ("versus", {"opponent": "greedy", "link_steps": 1}),
        ("versus", {"opponent": "random", "rows": 6, "k": 3, "illegal_action": "end"}),
    ],
)
def test_a_record_is_what_the_policy_saw_and_did(game, options):
    policy = Clumsy()
    result = pickle.loads(pickle.dumps(tilefall.evaluate(policy, game, games=6, **options)))
    assert result.actions.nbytes == result.steps.sum() * (2 if game == "versus" else 1)
    for number in range(6):
        record = pickle.loads(pickle.dumps(result.record(number)))
        seen, actions = policy.history(result.steps, number)
        if game == "2048":
            seen = np.where(seen, 2 ** np.int64(seen), 0)
        assert_array_equal(record.boards[:-1], seen)
        if game == "versus":
            assert_array_equal(record.actions[:, 0], actions)
            assert record.rewards[-1] == result.outcomes[number]
        else:
            assert_array_equal(record.actions, actions)
            assert record.rewards.sum() == result.scores[number]


def test_rewards_are_the_environments_whatever_the_policy_is_shown():
    def upward(observations, masks):
        return np.zeros(len(masks))

    options = {"observation": "onehot", "observation_key": "board", "illegal_penalty": 3}
    result = tilefall.evaluate(upward, games=2, **options)
    assert result.illegal[1] == 100
    assert result.record(1).rewards.sum() == result.scores[1] - 300
    assert result.record(1).boards.shape == (result.steps[1] + 1, 4, 4)


def test_the_last_game_is_made_without_the_others():
    result = tilefall.evaluate("random", games=5000, rows=2, columns=2)
    record = result.record(-1)
    assert record._episode._batch.games == 1
    assert record.rewards.sum() == result.scores[4999]


def test_a_game_that_was_not_played_is_refused():
    result = tilefall.evaluate("random", games=3)
    for game in (3, -4):
        with pytest.raises(IndexError, match=f"game is {game}, but there are 3 games"):
            result.record(game)
    with pytest.raises(TypeError):
        result.record(1.5)


@pytest.mark.skipif(np.__version__.startswith("1."), reason="the pickles hold arrays of NumPy 2")
def test_an_old_evaluation_says_that_it_kept_no_games_and_an_old_match_has_them():
    pickles = pickle.loads((RECORDS / "1ec53fe" / "pickles.pickle").read_bytes())
    with pytest.raises(ValueError, match="kept no games"):
        pickle.loads(pickles["Evaluation"]).replay(0)
    match = pickle.loads(pickles["Match"])
    assert match.record(1).actions.shape == (match.steps[1], 2)
    assert match.record(1).rewards[-1] == match.outcomes[1]


def played_by_hand(game, board, options):
    session = SESSIONS[game](5, options, board)
    for key in ["left", "down", "right", "down", "u", "up", "down", "left", "down", "down"]:
        session.press(key)
    return Play(session)


BY_HAND = [
    ("2048", [[2, 2, 0], [4, 0, 64]], {"rules": "console"}),
    ("puyo", "RRG...", {"pairs": "RR GG BY YB RG", "k": np.int64(3)}),
    ("puyo", None, {"pairs": np.array(["RG", "BB"])}),
    ("versus", "RRR...", {"pairs": "RG", "garbage": (3, 0), "opponent": "random"}),
    ("versus", None, {"opponent": lambda _, masks: masks.argmax(axis=1)}),
]


@pytest.mark.parametrize(("game", "board", "options"), BY_HAND)
def test_a_game_played_by_hand_is_saved_without_what_was_undone(game, board, options, tmp_path):
    played = played_by_hand(game, board, options)
    played.record.save(tmp_path / "game")
    record = Record.load(tmp_path / "game")
    assert played.moves >= 3
    assert_array_equal(
        record.boards[-1, 0] if game == "versus" else record.boards[-1], played.board
    )
    assert [*map(str, record.replay())] == [*map(str, played.replay)]


def test_a_record_draws_itself_and_hands_out_copies():
    result = tilefall.evaluate("random", games=1, rows=2, columns=3)
    record = result.record()
    before = contents(record)
    for array in record.boards, record.actions, record.observations[0]:
        array[:] = 0
    assert contents(record) == before
    assert f"score {result.scores[0]}" in repr(record)
    assert f"score {result.scores[0]}" in record._repr_html_()
    assert tilefall.show(record).svg().startswith("<svg")


@pytest.mark.parametrize("name", ["2048", "puyo", "versus"])
def test_a_stored_record_opens_whole(name):
    expected = json.loads((STORED / "contents.json").read_text())[name]
    record = Record.load(STORED / f"{name}.npz")
    assert record.boards[-1].tolist() == expected["last board"]
    assert record.rewards.tolist() == expected["rewards"]


def setup(**changes):
    parts = {"game": "2048", "options": {"rows": 2, "columns": 2}, "seed": 0, "start": {}}
    return np.frombuffer(json.dumps(parts | changes).encode(), np.uint8)


@pytest.mark.parametrize(
    ("arrays", "message"),
    [
        ({"format": 2}, "has format 2"),
        ({"extra": 1}, "must hold just"),
        ({"actions": np.array([[print]])}, "dtype object"),
        ({"actions": np.uint8([[4]])}, "is 4"),
        ({"actions": np.uint8([[0, 1]])}, "actions has shape"),
        ({"actions": np.uint8([[0], [1], [2], [3]] * 99)}, "after the end"),
        ({"setup": np.uint8([123])}, "damaged"),
        ({"setup": setup(game="chess")}, "chess"),
        ({"setup": setup(seed=None)}, "damaged"),
        ({"setup": setup(options={"rows": -1})}, "rows"),
        ({"setup": setup(options={"gravity": 1})}, "gravity"),
        ({"setup": setup(start={"board": [[1]]})}, "board"),
    ],
)
def test_a_damaged_file_is_refused_by_name(arrays, message, tmp_path):
    whole = {"format": 1, "setup": setup(), "actions": np.uint8([[0]])}
    np.savez(tmp_path / "game.npz", **whole)
    assert len(Record.load(tmp_path / "game.npz").boards) == 2
    np.savez(tmp_path / "game.npz", **whole | arrays)
    with pytest.raises(ValueError, match=f"game.npz: .*{message}"):
        Record.load(tmp_path / "game.npz")


def test_a_record_too_large_for_memory_is_refused_before_it_is_played(monkeypatch):
    record = tilefall.evaluate("random", games=1).record()
    monkeypatch.setattr("tilefall._support.memory.free_bytes", lambda: 1000)
    monkeypatch.setattr(Episode, "step", None)
    with pytest.raises(MemoryError, match="the record is too large"):
        _ = record.boards


@pytest.mark.parametrize(("pick", "find"), [("worst", np.argmin), ("best", np.argmax), (7, None)])
@pytest.mark.parametrize("game", ["2048", "puyo"])
def test_the_command_saves_the_game_that_is_picked(game, pick, find, tmp_path):
    files = ["--replay", tmp_path / "game.html", "-o", tmp_path / "game"]
    assert command("evaluate", "random", game, "--games", 9, "--pick", pick, *files).exit_code == 0
    scores = tilefall.evaluate("random", game, games=9).scores
    score = scores[find(scores) if find else pick]
    assert Record.load(tmp_path / "game").rewards.sum() == score
    assert f"score {score:,}" in (tmp_path / "game.html").read_text("utf-8")


def test_the_worst_game_of_a_match_is_a_lost_one(tmp_path):
    for pick, outcome in ("worst", -1), ("best", 1):
        command("evaluate", "random", "--opponent", "random", "--pick", pick, "-o", tmp_path / pick)
        assert Record.load(tmp_path / pick).rewards[-1] == outcome


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("evaluate random --pick worst", "--pick needs"),
        ("evaluate random --pick 100 -o game", "from 0 to 99"),
        ("evaluate random --replay missing/game.gif", "missing/game.gif"),
        ("evaluate random -o missing/game", "missing/game"),
        ("play 2048 --auto --size 2 -o missing/game", "missing/game"),
        ("play 2048 --auto --size 2 -o game.gif", "the name of a picture"),
        ("play 2048 -o game", "needs a terminal"),
    ],
)
def test_a_command_fails_before_it_plays(arguments, message, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    Path("game").write_text("an earlier game")
    with pytest.raises(SystemExit, match="2"):
        _cli.main(arguments.split())
    output, errors = capsys.readouterr()
    assert message in errors
    assert output == ""
    assert Path("game").read_text() == "an earlier game"


@pytest.mark.parametrize(("ending", "status"), [("q", 0), ("\x03", 130), (signal.SIGTERM, 130)])
def test_play_saves_the_game_however_it_ends(ending, status, tmp_path):
    arguments = ["play", "2048", "--seed", "1", "-o", str(tmp_path / "game")]
    with Terminal("-m", "tilefall", *arguments) as terminal:
        terminal.wait_for("Moves 0")
        terminal.type("asd")
        terminal.wait_for("Moves 3")
        if isinstance(ending, str):
            terminal.type(ending)
        else:
            terminal.process.send_signal(ending)
        assert terminal.finish() == status
    assert Record.load(tmp_path / "game").actions.tolist() == [3, 2, 1]


def test_a_record_keeps_its_own_copy_of_the_start():
    pairs = [[1, 2], [3, 4], [1, 1]]
    played = Play(SESSIONS["puyo"](0, {"pairs": pairs}))
    pairs[0][:] = 4, 4
    assert played.record.observations[0]["pairs"][0].tolist() == [1, 2]
