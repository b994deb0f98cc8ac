"""`np_random` and `np_random_seed` govern the games."""

import copy

import numpy as np
import pytest
from playing import GAME_2048, IDS, VERSUS, plain, play, started

from tilefall.envs import Env, VectorEnv

every_kind = pytest.mark.parametrize(
    "make",
    [
        lambda: Env("2048"),
        lambda: Env("puyo"),
        lambda: Env("versus", opponent="random"),
        lambda: VectorEnv("2048", 3),
        lambda: VectorEnv("versus", 4, opponent="self"),
    ],
)


def episodes(env, seed=None):
    return plain([env.reset(seed=seed), play(env, 10), env.reset(), play(env, 10)])


@every_kind
@pytest.mark.parametrize("logged_first", [False, True])
def test_a_logged_seed_replays_the_games(make, logged_first):
    env = make()
    early = env.np_random_seed if logged_first else None
    games = episodes(env)
    assert episodes(make(), early or env.np_random_seed) == games
    assert episodes(make()) != games


@every_kind
def test_an_assigned_generator_decides_the_next_reset_and_restore(make):
    def games(earlier_seed, generator_seed):
        env = make()
        if earlier_seed is not None:
            env.reset(seed=earlier_seed)
        env.np_random = generator = np.random.default_rng(generator_seed)
        played = episodes(env)
        env.restore_state(env.save_state())
        assert env.np_random is generator
        assert env.np_random_seed == -1
        return played, plain(play(env, 10))

    assert games(None, 5) == games(1, 5) == games(2, 5) != games(1, 6)


@every_kind
def test_a_seed_overrules_an_assigned_generator_and_drawing_changes_no_game(make):
    env = make()
    env.np_random = np.random.default_rng(1)
    env.reset(seed=3)
    env.np_random.random(5)
    other = make()
    other.reset(seed=3)
    assert episodes(env) == episodes(other)


@every_kind
def test_a_copy_made_before_the_first_reset_plays_the_same_games(make):
    env = make()
    assert episodes(copy.deepcopy(env)) == episodes(env)


@every_kind
def test_a_checkpoint_keeps_its_later_episodes_in_a_new_environment(make):
    env, resumed = make(), make()
    env.reset(seed=1)
    resumed.restore_state(env.save_state(), same_future=True)
    assert episodes(resumed) == episodes(env)


@pytest.mark.parametrize("mask", [None, np.array([True, False, False])])
@pytest.mark.parametrize("env_id", [*IDS, VERSUS])
def test_a_first_list_logs_a_seed_for_every_slot(env_id, mask):
    envs = started(env_id, 3)
    fresh = VectorEnv(envs.spec.kwargs["game"], 3)
    first = fresh.reset(seed=[4, None, 2**70], options={"reset_mask": mask})[0]
    assert plain(envs.reset(seed=fresh.np_random_seed)[0]) == plain(first)
    assert plain(play(envs, 10)) == plain(play(fresh, 10))


def test_each_slots_own_seed_is_recorded():
    envs = started(GAME_2048, 3, seed=7)
    generator = envs.np_random
    envs.reset(seed=[None, None, None])
    assert (envs.np_random_seed, envs.np_random) == (7, generator)
    envs.reset(seed=[4, 5, None])
    envs.reset(seed=envs.np_random_seed)
    assert envs.np_random_seed == (4, 5, None)
    envs.reset(seed=9, options={"reset_mask": np.array([True, False, False])})
    assert envs.np_random_seed == (None, 5, None)
