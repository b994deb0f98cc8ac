"""What every game must offer. A new game joins these tests as it joins the catalogue."""

import pickle

import click
import gymnasium
import numpy as np
import pytest
from click.testing import CliRunner
from gymnasium.utils.env_checker import check_env
from playing import OBSERVATIONS, legal_actions, plain, play, started

import tilefall
from tilefall import _cli
from tilefall._cli.variants import FLAGS
from tilefall._games.catalogue import GAMES, PLAYERS, SESSIONS
from tilefall._games.observations import row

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
    for name in game.players.keys() - {"random"}:
        hasty = {"depth": 2} if "depth" in game.players[name].setting_names() else {}
        result = tilefall.evaluate(name, game.name, **hasty, **limits)
        assert result.largest.mean() > chance.largest.mean()


def test_each_player_plays_some_game_unless_told_otherwise(game):
    assert all(name in PLAYERS[name].players for name in game.players)


@pytest.mark.parametrize("size", [{}, {"rows": 6, "columns": 5}])
def test_its_hint_is_legal(game, size):
    session = SESSIONS[game.name](0, size)
    for _ in range(5):
        action = session.best_action()
        assert session.now.mask[action]
        session.play(action)


def test_a_person_plays_the_environments_game_and_can_undo_and_pickle_it(game):
    options = {"opponent": "random", "link_steps": 0} if game.seats == 2 else {}
    env = gymnasium.make(game.id, **options)
    seen, _ = env.reset(seed=3)
    session = SESSIONS[game.name](3, options)
    for _ in range(12):
        session.play(int(session.now.mask.argmax()))
        session.press("u")
        session = pickle.loads(pickle.dumps(session))
        assert plain(session.now.observation) == plain(seen)
        action = session.best_action()
        session.play(action)
        seen, _, _, _, info = env.step(action)
        assert session.now.score == info["score"]


def test_a_record_follows_one_game_of_a_batch(game, tmp_path):
    options = {"opponent": "self"} if game.seats == 2 else {}
    result = tilefall.evaluate("random", game.name, games=3, seed=7, max_episode_steps=9, **options)
    result.record(2).save(tmp_path / "game")
    record = tilefall.Record.load(tmp_path / "game")
    envs = started(game.id, 3 * game.seats, seed=7, **options)
    for turn, observation in enumerate(record.observations[1:]):
        actions = legal_actions(envs.action_masks(), turn)
        actions[-game.seats :] = record.actions[turn]
        seen, *_ = envs.step(actions)
        assert plain(observation) == plain(row(seen, -game.seats))
    assert len(record.boards) == 10
    assert len(result.replay(2)) >= 10


def test_it_plays_in_a_terminal(game):
    status, output = command("play", game.name, "--auto", "--size", "3x2", "--seed", "0")
    assert status == 0
    assert output.startswith(game.name.title())
    assert "Game over" in output


def test_its_flags_are_its_options_and_no_others_are_taken(game):
    for add in FLAGS:
        [flag] = click.command()(add(lambda: None)).params
        values = getattr(flag.type, "choices", ["random" if flag.name == "opponent" else "3"])
        given = [flag.opts[0]] if flag.is_flag else [flag.opts[0], values[-1]]
        status, output = command("evaluate", "random", game.name, "--games", "2", *given)
        assert (status == 0) == (flag.name in game().options()), output
        assert any(flag.name in each().options() for each in GAMES.values())


def test_every_option_reaches_the_engine(game):
    for name in game().own_options():
        with pytest.raises((TypeError, ValueError), match=name):
            gymnasium.make_vec(game.id, **{name: np.str_("wrong")})
