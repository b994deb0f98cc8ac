"""What every game must offer. A new game joins these tests as it joins the catalogue."""

import pickle

import click
import gymnasium
import numpy as np
import pytest
from click.testing import CliRunner
from gymnasium.utils.env_checker import check_env
from playing import OBSERVATIONS, plain, play, started

import tilefall
from tilefall import _cli
from tilefall._games import GAMES

pytestmark = pytest.mark.parametrize("game", GAMES.values(), ids=GAMES)


def command(*arguments):
    result = CliRunner().invoke(_cli.tilefall, arguments, catch_exceptions=False)
    return result.exit_code, result.output


@pytest.mark.parametrize("form", OBSERVATIONS)
def test_it_is_an_environment(game, form):
    check_env(gymnasium.make(game.id, observation=form).unwrapped)
    envs = started(game.id, 3, observation=form, autoreset_mode="SameStep")
    assert all(envs.observation_space.contains(seen) for seen, *_ in play(envs, 200))


def test_it_goes_on_from_a_pickle(game):
    envs = started(game.id, 3)
    play(envs, 5)
    assert plain(play(pickle.loads(pickle.dumps(envs)), 30)) == plain(play(envs, 30))


def test_its_picture_follows_the_game(game):
    env = started(game.id, render_mode="rgb_array")
    before = env.render(), str(env)
    play(env, 3)
    assert env.render().shape == before[0].shape
    assert (env.render() != before[0]).any()
    assert str(env) != before[1]


def test_each_player_beats_random_play_at_its_headline(game):
    limits = {"games": 8, "max_episode_steps": game.evaluation_steps or 400}
    chance = tilefall.evaluate("random", game.name, **limits)
    assert game.headline in repr(chance)
    for name, player in game.players.items():
        hasty = {"depth": 2} if "depth" in player.settings else {}
        result = tilefall.evaluate(name, game.name, **hasty, **limits)
        assert result.largest.mean() > chance.largest.mean()


def test_its_hint_is_legal(game):
    env, options = started(game.id), game.options({})
    seen, _ = env.reset(seed=0)
    for _ in range(5):
        action = game.hint(seen, env.action_masks(), options)
        assert env.action_masks()[action]
        seen, *_ = env.step(action)


def test_it_plays_in_a_terminal(game):
    status, output = command("play", game.name, "--auto", "--size", "3x2", "--seed", "0")
    assert status == 0
    assert output.startswith(game.name.title())
    assert "Game over" in output


def test_its_flags_are_its_options_and_no_others_are_taken(game):
    for other in GAMES.values():
        for add in other.flags:
            [flag] = click.command()(add(lambda: None)).params
            value = getattr(flag.type, "choices", ["random" if flag.name == "opponent" else "3"])[
                -1
            ]
            given = [flag.opts[0]] if flag.is_flag else [flag.opts[0], value]
            status, output = command("evaluate", "random", game.name, "--games", "2", *given)
            assert (status == 0) == (add in game.flags), output
            assert (flag.name in game.defaults({})) == (add in game.flags)


def test_every_option_reaches_the_engine(game):
    for name in game.defaults({}):
        with pytest.raises((TypeError, ValueError), match=name):
            gymnasium.make_vec(game.id, **{name: np.str_("wrong")})
