"""Traces and replays, as data and as files. tests/notebook plays them in a browser."""

import json
import pickle
import re
import subprocess
import sys

import gymnasium
import numpy as np
import pytest
from PIL import Image, ImageSequence

import tilefall
from tilefall import Replay, puyo
from tilefall._pictures import palette
from tilefall._pictures.picture import draw_rivals
from tilefall._support.formats import Format

BOARD = [[2, 0, 3], [1, 1, 1], [2, 2, 3]]


def captions(film):
    return [frame.text().splitlines()[-1] for frame in Replay([film])]


@pytest.mark.parametrize("seed", range(10))
def test_a_trace_agrees_with_settle_round_by_round(seed):
    board = np.random.default_rng(seed).integers(0, 5, (12, 6))
    trace = tilefall.trace(board, 3, garbage=4, hidden_rows=1)
    final, chains, cleared = tilefall.settle(board, 3, garbage=4, hidden_rows=1)
    assert np.array_equal(trace.board, final)
    assert len(trace) == chains
    assert captions(trace)[-1].endswith(f", {cleared} cleared" if chains else "fall")
    befores = [trace.start, *trace.boards]
    for before, vanished, after in zip(befores, trace.vanished, trace.boards, strict=False):
        assert np.array_equal(tilefall.settle(before * ~vanished, 100).board, after)


def test_a_trace_flashes_and_falls_in_each_round():
    assert [frame.text() for frame in Replay([tilefall.trace([[1, 2], [0, 0], [1, 3]], 2)])] == [
        "1 2\n. .\n1 3\nStart",
        ". .\n1 2\n1 3\nFloating tiles fall",
        ". .\n* 2\n* 3\nRound 1: 2 tiles",
        ". .\n. 2\n. 3\n1 round, 2 cleared",
    ]


def test_a_trace_is_indexed_by_round():
    trace = tilefall.trace(BOARD, 3)
    assert [each.text().splitlines()[-1] for each in trace] == [
        "Round 1: 3 tiles",
        "Round 2: 3 tiles",
    ]
    assert trace[-1].text() == trace[1].text() == ". . .\n* . 3\n* * 3\nRound 2: 3 tiles"
    assert trace[::-1].svg() == tilefall.show([trace[1], trace[0]]).svg().replace(
        "boards", "rounds"
    )
    assert len(Replay(trace)) == len(Replay([trace])) == 5
    with pytest.raises(IndexError, match="has 2 rounds"):
        trace[2]


def test_a_puyo_trace_lands_a_pair_and_scores_each_link():
    trace = puyo.trace(puyo.parse(".G....\n.RG...\n.RGG.."), [1, 1], 0)
    assert trace.scores.tolist() == [40, 320]
    assert captions(trace)[-2:] == ["Link 2: 320 points", "2-chain, 360 points, sends 5 garbage"]
    with pytest.raises(TypeError, match="together"):
        puyo.trace(trace.board, [1, 1])


def test_a_puyo_episode_shows_its_chains():
    env, replay, links = gymnasium.make("tilefall/Puyo-v0", k=2), Replay(), 0
    observation, _ = env.reset(seed=0)
    for action in range(12):
        trace = puyo.trace(observation["field"], observation["pairs"], action, k=2)
        observation, reward, *_ = env.step(action)
        assert np.array_equal(trace.board, observation["field"])
        assert trace.scores.sum() == reward
        replay.add(trace)
        replay.add(env)
        links += len(trace)
    assert links > 0
    assert len(replay) == 2 * 12 + 2 * links


def test_frames_are_snapshots_even_from_a_generator():
    def count():
        board = np.zeros((1, 1), int)
        for _ in range(3):
            board += 1
            yield board

    assert [frame.text() for frame in Replay(count())] == ["1", "2", "3"]


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        (lambda: Replay([[[1]], [[1, 2]]]), "is 1 x 2 colours, but must be 1 x 1"),
        (lambda: Replay().add(np.ones((3, 2, 2))), "not a batch"),
        (lambda: Replay([[[1]]], captions=["a", "b"]), "one for each"),
        (lambda: Replay(fps=0), "fps is 0"),
        (lambda: Replay().save("empty.html"), "no frames"),
        (lambda: Replay([[[1]]]).save("film.mp4"), "must end in"),
    ],
)
def test_mistakes_are_refused(mistake, message):
    with pytest.raises(ValueError, match=message):
        mistake()


def test_a_pickle_keeps_everything():
    replay = Replay([tilefall.trace(BOARD, 3, garbage=3)], "exponents", fps=7)
    copy = pickle.loads(pickle.dumps(replay))
    assert copy._repr_html_() == replay._repr_html_()
    assert copy.__getstate__() == replay.__getstate__()


def test_a_pickle_keeps_the_names_of_the_players():
    replay = tilefall.evaluate("greedy", opponent="random", games=1, max_episode_steps=1).replay()
    assert ">greedy</text>" in pickle.loads(pickle.dumps(replay))[0].svg()


def test_a_newer_or_damaged_pickle_is_refused(monkeypatch):
    replay = Replay([BOARD])
    version, packed = replay.__getstate__()
    with pytest.raises(ValueError, match="damaged"):
        pickle.loads(pickle.dumps(replay).replace(packed, packed[:-9] + bytes(9)))
    monkeypatch.setattr(Replay, "__getstate__", lambda _: 7)
    with pytest.raises(ValueError, match="damaged"):
        pickle.loads(pickle.dumps(replay))
    monkeypatch.setattr(Replay, "__getstate__", lambda _: (version + 1, packed))
    with pytest.raises(ValueError, match="upgrade tilefall"):
        pickle.loads(pickle.dumps(replay))


def test_a_pickled_replay_goes_through_the_upgrades_since_its_format(monkeypatch):
    older, (_, *other) = pickle.dumps(Replay([BOARD])), Replay([BOARD] * 2).__getstate__()
    monkeypatch.setattr(
        "tilefall._pictures.replay._FORMAT", Format("replay", (list, list, lambda _: other))
    )
    assert len(pickle.loads(older)) == 2
    assert len(pickle.loads(pickle.dumps(Replay([BOARD])))) == 1


def test_a_long_episode_keeps_every_frame_in_a_small_page(tmp_path):
    boards = np.random.default_rng(0).integers(0, 12, (3000, 4, 4))
    Replay(boards, "exponents").save(tmp_path / "long.html")
    page = (tmp_path / "long.html").read_text("utf-8")
    assert len(json.loads(re.search('json">(.*?)</script>', page)[1])["frames"]) == 3000
    assert len(page) < 200_000


def test_too_many_frames_are_thinned_evenly(monkeypatch):
    monkeypatch.setattr("tilefall._pictures.film._MAX_TILES", 3 * 9)
    data = re.search('json">(.*?)</script>', Replay([BOARD] * 101)._repr_html_())[1]
    assert [number for number, *_ in json.loads(data)["frames"]] == [1, 51, 101]


def test_a_gif_shows_each_frame(tmp_path):
    replay = Replay([[[cell] * 6] for cell in (1, 2, 3)], fps=4)
    replay.save(tmp_path / "replay.gif")
    with Image.open(tmp_path / "replay.gif") as gif:
        assert (gif.n_frames, gif.info["duration"]) == (3, 250)
        for frame, picture in zip(ImageSequence.Iterator(gif), replay, strict=True):
            expected = picture.rgb().astype(int)
            assert abs(np.asarray(frame.convert("RGB"))[: len(expected)] - expected).mean() < 4


def test_a_gif_has_the_colours_that_only_the_rival_shows(tmp_path):
    fields = np.zeros((2, 2, 13, 6), np.uint8)
    fields[1, 1, -1, 0] = 2
    pairs, waiting = np.ones((2, 1, 2), np.uint8), np.zeros(2, int)
    pictures = [draw_rivals(both, pairs, waiting, caption="", garbage=6) for both in fields]
    Replay(pictures).save(tmp_path / "match.gif")
    with Image.open(tmp_path / "match.gif") as gif:
        gif.seek(1)
        pixels = np.asarray(gif.convert("RGB"), int)
    assert abs(pixels - palette.colour(2)).max(axis=2).min() < 10


def test_pillow_is_loaded_only_for_pixels():
    program = "import sys, tilefall; tilefall.show([[1]]).svg(); sys.exit('PIL' in sys.modules)"
    subprocess.run([sys.executable, "-c", program], check=True)


@pytest.mark.parametrize(("colours", "garbage"), [(3, 6), (7, 8)])
def test_a_puyo_trace_draws_the_garbage_that_it_clears(colours, garbage):
    trace = puyo.trace([[0, 0, 0], [0, 0, 0], [1, 1, garbage]], colours=colours, k=2)
    assert not trace.board.any()
    assert Replay([trace])[0].text().splitlines()[2].endswith("#")


def test_a_game_added_board_by_board_turns_out_to_be_2048():
    boards = [[[2, 2]], [[4, 0]], [[512, 2]], [[2, 0]]]
    replay = Replay()
    for board in boards:
        replay = pickle.loads(pickle.dumps(replay))
        replay.add(board)
    assert replay._repr_html_() == Replay(boards, "values")._repr_html_()
    assert Replay([[[2, 2]], tilefall.move([[2, 2]], "left")])[0].text() == "2 2"


def test_colours_stay_colours_when_a_frame_looks_like_2048():
    replay = Replay([[[3, 8]]])
    replay.add([[0, 8]])
    assert replay[1].svg() == tilefall.show([[0, 8]], "colours").svg()
