"""Puyo for two as an environment: opponents, forms, starts and adapters."""

import hashlib
import pickle

import gymnasium
import numpy as np
import pytest
from playing import MODES, OBSERVATIONS, VERSUS, legal_actions, plain, play, started

import tilefall
from tilefall._games.observations import row

OPPONENTS = ["random", "greedy", "beam", lambda seen, masks: masks.argmax(axis=1)]


def first_seats(result):
    return [row(part, slice(None, None, 2)) for part in result]


@pytest.mark.parametrize("form", OBSERVATIONS)
@pytest.mark.parametrize("mode", MODES)
def test_an_opponent_plays_the_second_rows_of_self_play(mode, form):
    calls = []

    def opponent(seen, masks):
        calls.append((seen, masks, legal_actions(masks, len(calls))))
        return calls[-1][-1]

    options = {"autoreset_mode": mode, "observation": form, "observation_key": "obs"}
    one = tilefall.envs.VectorEnv("versus", 5, opponent=opponent, **options)
    both = tilefall.envs.VectorEnv("versus", 10, opponent="self", **options)
    last, ended = both.reset(seed=3), 0
    assert plain(one.reset(seed=3)) == plain(first_seats(last))
    for turn in range(150):
        actions = legal_actions(one.action_masks(), turn)
        ours, (seen, masks, theirs) = one.step(actions), calls[-1]
        assert plain(seen) == plain(row(last[0], slice(1, None, 2)))
        assert masks.dtype == bool
        assert masks.any(axis=1).all()
        last = both.step(np.column_stack([actions, theirs]).ravel())
        assert plain(ours) == plain(first_seats(last))
        assert one.observation_space.contains(ours[0])
        ended += ours[2].sum()
        if mode == "Disabled" and ours[2].any():
            last = both.reset(options={"reset_mask": last[2]})
            assert plain(one.reset(options={"reset_mask": ours[2]})) == plain(first_seats(last))
    assert ended > 5


def test_the_forms_hold_the_same_game():
    default, hot, flat = (
        play(started(VERSUS, 4, opponent="self", observation=form, colours=2), 9)[-1][0]
        for form in OBSERVATIONS
    )
    assert {name: (part.shape[1:], part.dtype.name) for name, part in default.items()} == {
        "field": ((2, 13, 6), "uint8"),
        "pairs": ((2, 3, 2), "uint8"),
        "status": ((2, 6), "int32"),
        "clock": ((1,), "int32"),
    }
    assert all((default[name][::2] == default[name][1::2, ::-1]).all() for name in default)
    assert default["status"].any()
    cells = [np.eye(7, dtype=np.uint8)[default[name]] for name in ("field", "pairs")]
    counts = [default["status"], default["clock"]]
    assert plain([*hot.values()]) == plain(cells + counts)
    rows = [part.reshape(4, -1) for part in cells + [np.log2(1 + each) / 31 for each in counts]]
    assert np.allclose(flat, np.hstack(rows))


def test_a_seed_gives_these_games_for_ever():
    results = play(started(VERSUS, 8, opponent="random", seed=2026, colours=3), 200)
    parts = (part for seen, rewards, *_ in results for part in [*seen.values(), rewards])
    digest = hashlib.sha256(b"".join(part.astype("<i8").tobytes() for part in parts))
    assert digest.hexdigest()[:16] == "250caa46fba88e6c"


@pytest.mark.parametrize("opponent", OPPONENTS)
def test_a_single_game_is_a_slot_of_a_batch_and_goes_on_from_a_pickle(opponent):
    env, envs = started(VERSUS, opponent=opponent, seed=5), started(VERSUS, 2, opponent=opponent)
    envs.reset(seed=[4, 5])
    for action in (0, 5, 1, 4, 0, 5):
        env = pickle.loads(pickle.dumps(env))
        assert plain(env.step(action)[0]) == plain(row(envs.step([2, action])[0], 1))


@pytest.mark.parametrize("opponent", OPPONENTS)
def test_a_step_before_the_first_reset_says_so(opponent):
    with pytest.raises(ValueError, match="reset before its first step"):
        gymnasium.make_vec(VERSUS, 2, opponent=opponent).step([0, 0])


def test_the_random_opponent_is_uniform_and_changes_with_a_reseed():
    envs = started(VERSUS, 4400, opponent="random")
    envs.reset(options={"pairs": "RG RG RG"})
    state, fields = envs.save_state(), []
    for options in ({"same_future": True}, {"same_future": True}, {"seed": 1}, {}):
        envs.restore_state(state, **options)
        fields.append(envs.step(np.zeros(4400, int))[0]["field"][:, 1])
    _, counts = np.unique(fields[0], axis=0, return_counts=True)
    assert len(counts) == 22
    assert 140 < counts.min() < counts.max() < 260
    assert np.array_equal(fields[0], fields[1])
    assert not np.array_equal(fields[0], fields[2])
    assert not np.array_equal(fields[0], fields[3])


@pytest.mark.parametrize(("opponent", "rows"), [("self", 6), ("greedy", 3)])
def test_a_start_may_differ_between_games(opponent, rows):
    boards = np.zeros((3, 2, 13, 6), int)
    boards[:, :, 0, 0] = [[1, 2], [3, 4], [5, 6]]
    pairs, garbage = np.arange(18).reshape(3, 3, 2) % 4 + 1, [[1, 2], [3, 4], [5, 1_000_000]]
    envs = gymnasium.make_vec(VERSUS, rows, opponent=opponent)
    seen, _ = envs.reset(options={"board": boards, "pairs": pairs, "garbage": garbage})
    seen = row(seen, slice(None, None, rows // 3))
    assert seen["field"][:, :, -1, 0].tolist() == [[1, 2], [3, 4], [5, 6]]
    assert (seen["pairs"] == pairs[:, None]).all()
    assert seen["status"][:, :, 1].tolist() == garbage


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"board": np.zeros((13, 6))}, r"must have shape \(2, 13, 6\) or \(2, 2, 13, 6\)"),
        ({"board": np.full((2, 13, 6), 7)}, r"board\[0, 0, 0\] is 7"),
        ({"pairs": np.ones((4, 3, 2))}, r"must have shape \(3, 2\) or \(2, 3, 2\)"),
        ({"garbage": 5}, r"garbage has shape \(\)"),
        ({"garbage": [0, -1]}, r"garbage\[1\] is -1"),
        ({"garbage": [0.5, 1]}, r"garbage\[0\] is 0.5"),
        ({"garbage": [[0, 1]] * 3}, "the length of garbage is 3, but must be 1 or 2"),
        ({"reset_mask": np.array([1, 1, 0, 1], bool)}, "one seat of game 1"),
    ],
)
def test_a_bad_start_changes_nothing(options, message):
    envs = started(VERSUS, 4, opponent="self")
    state = envs.save_state()
    with pytest.raises(ValueError, match=message):
        envs.reset(seed=1, options=options)
    assert envs.save_state() == state


@pytest.mark.parametrize(
    ("count", "options", "message"),
    [
        (3, {"opponent": "self"}, "num_envs is 3, but must be even"),
        (None, {"opponent": "self"}, "a single game must have another player"),
        (2, {"opponent": None}, "opponent is None"),
        (2, {"opponent": "beam", "colours": 3}, "colours is 3, but must be 4 for beam"),
        (2, {"link_steps": -1}, "link_steps is -1"),
    ],
)
def test_bad_options_are_refused(count, options, message):
    with pytest.raises(ValueError, match=message):
        started(VERSUS, count, **options)


@pytest.mark.parametrize(
    ("answer", "message"),
    [
        ([0], r"opponent's actions has shape \(1,\)"),
        ([0, 22], r"opponent's actions\[1\] is 22"),
        ([3, 0], r"opponent's actions\[1\] is 0, but must be a legal action"),
    ],
)
def test_an_opponents_mistake_is_named_as_its_own(answer, message):
    walled = np.zeros((2, 13, 6))
    walled[1, :, 1] = 6
    envs = started(VERSUS, 2, board=walled, opponent=lambda *_: answer, illegal_action="raise")
    state = envs.save_state()
    with pytest.raises(ValueError, match=message):
        envs.step([0, 0])
    assert envs.save_state() == state


def test_pettingzoo_accepts_it():
    checks = pytest.importorskip("pettingzoo.test")
    checks.parallel_api_test(tilefall.pettingzoo.parallel_env(), num_cycles=300)
    checks.parallel_seed_test(tilefall.pettingzoo.parallel_env)


def test_pettingzoo_plays_the_same_game():
    pytest.importorskip("pettingzoo")
    env = tilefall.pettingzoo.parallel_env(render_mode="ansi")
    both = started(VERSUS, 2, opponent="self", observation_key="observation")
    env.reset(seed=4, options={"garbage": [40, 0]})
    both.reset(seed=[4, 4], options={"garbage": [40, 0]})
    assert "40 garbage waiting" in env.render()
    while env.agents:
        seen, rewards, *_ = env.step({"player_0": 2, "player_1": 0})
        expected = both.step([2, 0])[0]
        assert plain([*seen.values()]) == plain([row(expected, 0), row(expected, 1)])
    assert rewards == {"player_0": -1, "player_1": 1}
    with pytest.raises(ValueError, match="reset the environment"):
        env.step({})


def test_pettingzoo_has_a_state_whatever_the_agents_observe():
    checks = pytest.importorskip("pettingzoo.test")
    from pettingzoo.utils import parallel_to_aec

    make = tilefall.pettingzoo.parallel_env
    checks.state_test(parallel_to_aec(make()), make())
    env = make(observation="flat")
    env.reset(seed=4)
    env.step({"player_0": 2, "player_1": 0})
    seen = row(started(VERSUS, 2, opponent="self", seed=[4, 4]).step([2, 0])[0], 0)
    parts = [seen[name].ravel() for name in ("clock", "field", "pairs", "status")]
    assert plain(env.state()) == plain(np.concatenate(parts))


def test_pettingzoo_follows_its_seed_and_its_generator():
    pytest.importorskip("pettingzoo")
    env, other = tilefall.pettingzoo.parallel_env(), tilefall.pettingzoo.parallel_env()
    logged = env.np_random_seed
    assert plain(env.reset()) == plain(other.reset(seed=logged))
    assert env.np_random_seed == logged
    assert env.np_random.random() == other.np_random.random()
    env.reset(seed=1)
    env.np_random, other.np_random = np.random.default_rng(5), np.random.default_rng(5)
    assert plain(env.reset()) == plain(other.reset())


def test_pettingzoo_sets_an_option_or_refuses_it():
    pytest.importorskip("pettingzoo")
    env = tilefall.pettingzoo.parallel_env()
    env.reset(seed=0)
    env.render_mode = "ansi"
    assert isinstance(env.render(), str)
    for name, value in [("link_steps", 0), ("opponent", "greedy")]:
        with pytest.raises(ValueError, match=f"{name} cannot change"):
            setattr(env, name, value)
