"""An option that is set later takes effect, or is refused."""

import pickle
import pydoc

import gymnasium
import numpy as np
import pytest
from playing import GAME_2048, PUYO, VERSUS, plain, play, started

from tilefall._games.catalogue import GAMES
from tilefall.envs import Env, VectorEnv


def leftmost(seen, masks):
    return masks.argmax(axis=1)


def rightmost(seen, masks):
    return masks.shape[1] - 1 - masks[:, ::-1].argmax(axis=1)


@pytest.mark.parametrize("new", ["random", "greedy", "beam", lambda *seen: rightmost(*seen)])
@pytest.mark.parametrize(
    ("num_envs", "swap"),
    [(None, setattr), (None, Env.set_wrapper_attr), (3, setattr), (3, VectorEnv.set_attr)],
)
def test_a_new_opponent_takes_over_the_games_as_they_stand(num_envs, swap, new):
    env = started(VERSUS, num_envs, opponent=leftmost)
    play(env, 3)
    unswapped = pickle.loads(pickle.dumps(env))
    expected = started(VERSUS, num_envs, opponent=new)
    expected.restore_state(env.save_state(), same_future=True)
    swap(env, "opponent", new)
    assert env.opponent is new
    twin = pickle.loads(pickle.dumps(env))
    future = plain(play(expected, 8))
    assert plain(play(env, 8)) == future
    assert plain(play(twin, 8)) == future
    assert plain(play(unswapped, 8)) != future


@pytest.mark.parametrize("mode", ["sync", "vector_entry_point"])
def test_an_opponent_can_be_set_through_wrappers_before_the_first_reset(mode):
    envs = gymnasium.make_vec(VERSUS, 2, mode)
    envs.set_attr("opponent", leftmost)
    envs.reset(seed=[1, 2])
    expected = started(VERSUS, 2, seed=[1, 2], opponent=leftmost)
    for _ in range(4):
        assert plain(envs.step(np.array([3, 4]))[0]) == plain(expected.step([3, 4])[0])


def test_a_swap_during_a_step_does_not_lose_the_step():
    def retiring(seen, masks):
        envs.set_attr("opponent", rightmost)
        return leftmost(seen, masks)

    envs = started(VERSUS, 2, opponent=retiring)
    expected = started(VERSUS, 2, opponent=leftmost)
    assert plain(play(envs, 1)) == plain(play(expected, 1))
    expected.opponent = rightmost
    assert plain(play(envs, 3)) == plain(play(expected, 3))


def test_a_method_can_be_the_opponent():
    class League:
        def choose(self, seen, masks):
            return leftmost(seen, masks)

    envs, league = started(VERSUS, 2), League()
    envs.set_attr("opponent", [league.choose, league.choose])
    assert envs.get_attr("opponent") == (league.choose, league.choose)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("random", "nobody", "opponent is 'nobody'"),
        ("random", "beam", "colours is 3, but must be 4 for beam"),
        ("random", ["random", "greedy"], "must be one value"),
        ("random", "self", "number of games"),
        ("self", "random", "number of games"),
    ],
)
def test_a_refused_opponent_changes_nothing(old, new, message):
    envs = started(VERSUS, 2, opponent=old, colours=3)
    with pytest.raises(ValueError, match=message):
        envs.set_attr("opponent", new)
    assert envs.get_attr("opponent") == (old, old)
    assert plain(play(envs, 5)) == plain(play(started(VERSUS, 2, opponent=old, colours=3), 5))


@pytest.mark.parametrize("game", GAMES)
@pytest.mark.parametrize("kind", [Env, VectorEnv])
def test_every_option_can_be_read_and_none_is_set_in_vain(kind, game):
    env = kind(game)
    options = GAMES[game]().options()
    if kind is VectorEnv:
        options |= {"num_envs": 1, "autoreset_mode": gymnasium.vector.AutoresetMode.NEXT_STEP}
    for name, value in options.items():
        setattr(env, name, value)
        with pytest.raises(ValueError, match=f"^{name} "):
            setattr(env, name, 77)
        assert getattr(env, name) == value


def test_a_wrapped_environment_refuses_a_fixed_option():
    with pytest.raises(ValueError, match="rows cannot change"):
        gymnasium.make(GAME_2048).set_wrapper_attr("rows", 9)


def test_the_render_mode_can_change():
    envs = started(PUYO, 2)
    envs.set_attr("render_mode", "ansi")
    expected = started(PUYO, 2, render_mode="ansi").render()
    assert envs.render() == pickle.loads(pickle.dumps(envs)).render() == expected


def test_another_games_option_is_an_ordinary_name():
    env = Env("2048")
    assert not hasattr(env, "opponent")
    env.opponent = "the tiles"
    assert pickle.loads(pickle.dumps(env)).opponent == "the tiles"


def test_an_option_does_not_hide_a_subclasses_method():
    class Shaped(Env):
        def reward(self):
            return 1

    assert Shaped("puyo").reward() == 1


@pytest.mark.parametrize("kind", [Env, VectorEnv])
def test_help_lists_the_options(kind):
    text = pydoc.render_doc(kind)
    for game in GAMES.values():
        assert all(f"{name}={value!r}" in text for name, value in game().options().items())
