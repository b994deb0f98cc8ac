"""Saved states, copies and pickles."""

import copy
import pickle
import subprocess
import sys
from pathlib import Path

import gymnasium
import pytest
from boundary import in_new_process, linux
from playing import GAME_2048, IDS, PUYO, VERSUS, plain, play, started

from tilefall._support.formats import Format

KINDS = [(env_id, num_envs) for env_id in IDS for num_envs in (None, 5)]


def midgame(env_id, num_envs, **options):
    env = started(env_id, num_envs, **options)
    play(env, 10)
    return env


def future(env):
    """Play past the end of the game, and past a reset."""
    return plain([play(env, 150), env.reset(), play(env, 5)])


@pytest.mark.parametrize(("env_id", "num_envs"), KINDS)
def test_a_restored_state_plays_on_identically(env_id, num_envs):
    env, other = midgame(env_id, num_envs), started(env_id, num_envs, seed=1)
    state, expected = env.save_state(), future(env)
    for each in (env, other):
        each.restore_state(state, same_future=True)
        assert future(each) == expected


@pytest.mark.parametrize("duplicate", [copy.copy, copy.deepcopy])
@pytest.mark.parametrize(("env_id", "num_envs"), KINDS)
def test_a_copy_plays_on_identically(env_id, num_envs, duplicate):
    env = midgame(env_id, num_envs, rows=5, observation="onehot")
    twin = duplicate(env)
    assert future(twin) == future(env)


def test_a_copy_keeps_wrappers_attributes_and_the_action_sampler():
    env = gymnasium.make(GAME_2048, max_episode_steps=3)
    env.reset(seed=0)
    env.step(env.action_space.sample())
    env.unwrapped.level = 7
    twin = copy.deepcopy(env)
    assert (twin.spec, twin.unwrapped.level) == (env.spec, 7)
    ours, theirs = (
        [each.step(each.action_space.sample()) for _ in range(9)] for each in (env, twin)
    )
    assert plain(ours) == plain(theirs)


def test_a_deep_copy_shares_nothing_that_changes():
    turns = []

    def opponent(_, masks):
        turns.append(None)
        return masks.argmax(axis=1)

    env = started(VERSUS, opponent=opponent)
    env.owner = [env]
    twin = copy.deepcopy(env)
    assert twin.owner[0] is twin
    twin.step(0)
    assert not turns
    assert twin.np_random.random() == env.np_random.random()
    assert twin.np_random.bit_generator is not env.np_random.bit_generator
    twin.observation_space.seed(0)
    twin.action_space.seed(0)
    assert env.observation_space["field"]._np_random is env.action_space._np_random is None


def test_a_copy_keeps_a_pending_autoreset_and_the_need_for_a_reset():
    envs = midgame(GAME_2048, 2, max_episode_steps=10)
    assert future(copy.deepcopy(envs)) == future(envs)
    with pytest.raises(ValueError, match="reset"):
        copy.deepcopy(gymnasium.make_vec(GAME_2048, 2)).step([0, 0])


def test_a_pickle_plays_on_identically_in_another_process():
    all_envs = [midgame(*kind, seed=None) for kind in KINDS]
    script = """
import pickle, sys
all_envs = pickle.load(sys.stdin.buffer)
from playing import play
pickle.dump([play(env, 150) for env in all_envs], sys.stdout.buffer)
"""
    printed = subprocess.check_output(
        [sys.executable, "-c", script], input=pickle.dumps(all_envs), cwd=Path(__file__).parent
    )
    assert plain(pickle.loads(printed)) == plain([play(env, 150) for env in all_envs])


@pytest.mark.parametrize("env_id", IDS)
def test_a_damaged_state_is_refused_and_changes_nothing(env_id):
    env, state = started(env_id), midgame(env_id, None).save_state()
    before = env.save_state()
    flipped = [state[:at] + bytes([byte ^ 1]) + state[at + 1 :] for at, byte in enumerate(state)]
    for damaged in [*flipped, *(state[:end] for end in range(len(state))), state + b"\0"]:
        with pytest.raises(ValueError, match="state"):
            env.restore_state(damaged)
    assert env.save_state() == before


@pytest.mark.parametrize(
    ("env_id", "num_envs", "options"),
    [(PUYO, 2, {}), (GAME_2048, 3, {}), (GAME_2048, 2, {"rows": 2, "columns": 8})],
)
def test_the_state_of_other_games_is_refused(env_id, num_envs, options):
    with pytest.raises(ValueError, match="state"):
        started(GAME_2048, 2).restore_state(started(env_id, num_envs, **options).save_state())


def test_a_damaged_pickle_is_a_clear_error():
    env = midgame(GAME_2048, 2)
    state = env.save_state()
    with pytest.raises(ValueError, match="damaged"):
        pickle.loads(pickle.dumps(env).replace(state, state[:-1] + bytes([state[-1] ^ 1])))


def test_a_newer_pickle_is_a_clear_error(monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr("tilefall.envs._base._FORMAT", Format("pickle", (dict, dict)))
        newer = pickle.dumps(started(GAME_2048))
    with pytest.raises(ValueError, match=r"format 3.*newer release"):
        pickle.loads(newer)


def test_a_pickle_goes_through_the_upgrades_since_its_format(monkeypatch):
    def label(state):
        return state | {"attributes": state["attributes"] | {"label": "upgraded"}}

    env = midgame(GAME_2048, 2)
    older = pickle.dumps(env)
    monkeypatch.setattr("tilefall.envs._base._FORMAT", Format("pickle", (dict, label)))
    assert pickle.loads(older).label == "upgraded"
    assert pickle.loads(older).save_state() == env.save_state()
    assert not hasattr(pickle.loads(pickle.dumps(env)), "label")


@pytest.mark.parametrize(
    ("env_id", "options"), [(GAME_2048, {"rules": "console"}), (PUYO, {"k": 3})]
)
def test_the_state_of_other_rules_is_refused(env_id, options):
    with pytest.raises(ValueError, match="the state is for"):
        started(env_id, 2, **options).restore_state(bytearray(started(env_id, 2).save_state()))


def test_a_pickle_with_a_damaged_option_is_refused():
    stored = pickle.dumps(started(GAME_2048, illegal_action="end"))
    with pytest.raises(ValueError, match="damaged"):
        pickle.loads(stored.replace(b"end", b"and"))


def test_a_pickle_is_little_more_than_the_games():
    envs = started(PUYO, 4096, observation="flat")
    assert envs.observation_space.shape[0] == 4096
    assert len(pickle.dumps(envs)) < 1.5 * len(envs.save_state())


@linux
def test_a_signal_handler_can_save_the_games():
    script = """
        import gymnasium, signal
        envs, saved = gymnasium.make_vec("tilefall/2048-v0", 4096), []
        envs.reset(seed=0)
        signal.signal(signal.SIGALRM, lambda *_: saved.append(len(envs.save_state())))
        while len(saved) < 100:
            signal.setitimer(signal.ITIMER_REAL, 0.0001)
            envs.step(np.zeros(4096, np.int32))
            envs.reset(options={"board": np.ones((4096, 4, 4), np.int32)})
        signal.setitimer(signal.ITIMER_REAL, 0)
        print(len(set(saved)))
    """
    assert in_new_process(script) == "1"


@pytest.mark.parametrize("env_id", [GAME_2048, PUYO])
def test_no_python_code_runs_while_the_games_are_locked(env_id):
    script = f"""
        import builtins, gc, gymnasium
        envs = gymnasium.make_vec("{env_id}", 700, autoreset_mode="SameStep", max_episode_steps=1)
        saves, plain_import = set(), builtins.__import__
        def save(*arguments):
            saves.add(len(envs.save_state()))
        builtins.__import__ = lambda *arguments: save() or plain_import(*arguments)
        gc.callbacks.append(save)
        gc.set_threshold(1)
        envs.reset()
        envs.step([0] * 700)
        envs.action_masks(), str(envs)
        gc.callbacks.clear()
        print(len(saves))
    """
    assert in_new_process(script, timeout=60) == "1"


@pytest.mark.parametrize("action", ["left", b"1", 1j, [1], None, 4])
def test_a_single_game_refuses_any_bad_action_with_a_value_error(action):
    with pytest.raises(ValueError, match=r"^action is .*, but must be .* from 0 to 3"):
        started(GAME_2048).step(action)
