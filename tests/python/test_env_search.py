"""What environments offer a search or a framework: starts, fresh futures, info and attributes."""

import pickle
from collections import Counter

import gymnasium
import numpy as np
import pytest
from playing import GAME_2048, IDS, PUYO, VERSUS, plain, play, started

import tilefall

PAIRS = [[1, 2], [3, 3], [4, 1]]


def test_given_pairs_serve_all_slots_or_each_and_only_the_chosen():
    envs = started(PUYO, 2)
    assert envs.reset(options={"pairs": "RG BB YR"})[0]["pairs"].tolist() == [PAIRS] * 2
    options = {"pairs": [[[2, 2]] * 3, PAIRS[::-1]], "reset_mask": np.array([False, True])}
    assert envs.reset(options=options)[0]["pairs"].tolist() == [PAIRS, PAIRS[::-1]]


@pytest.mark.parametrize("restore", [{"same_future": True}, {"seed": 5}, {}])
def test_a_lap_keeps_its_share_of_each_colour(restore):
    env = started(PUYO, colours=4, k=1)
    dealt = [env.reset(seed=0, options={"pairs": "RR RR RR"})[0]["pairs"][0]]
    for _ in range(127):
        env.restore_state(env.save_state(), **restore)
        dealt.append(env.step(0)[0]["pairs"][0])
    assert Counter(np.ravel(dealt)) == dict.fromkeys([1, 2, 3, 4], 64)


@pytest.mark.parametrize(
    ("env_id", "pairs", "error", "message"),
    [
        (PUYO, "RG BB YP", ValueError, r"pairs\[2, 1\] is 5, but must be a colour from 1 to 4"),
        (PUYO, np.uint8([[1, 0]] * 3), ValueError, r"pairs\[0, 1\] is 0"),
        (PUYO, "RG", ValueError, r"pairs has shape \(2,\), but must have shape \(3, 2\) or"),
        (PUYO, "RG BB YX", ValueError, "pairs has 'RG BB YX'"),
        (GAME_2048, PAIRS, TypeError, "'pairs' is no option"),
    ],
)
def test_bad_pairs_change_nothing(env_id, pairs, error, message):
    envs = started(env_id, 2)
    before = envs.save_state()
    with pytest.raises(error, match=message):
        envs.reset(seed=1, options={"pairs": pairs})
    assert envs.save_state() == before


@pytest.mark.parametrize("num_envs", [None, 3])
@pytest.mark.parametrize("env_id", IDS)
def test_a_seed_redraws_the_future_even_if_it_began_the_game(env_id, num_envs):
    env = started(env_id, num_envs, seed=0)
    state, picture = env.save_state(), str(env)

    def future(**options):
        env.restore_state(state, **options)
        assert str(env) == picture
        return repr(plain(play(env, 12)))

    assert future(seed=1) == future(seed=1)
    assert len({future(same_future=True), *(future(seed=seed) for seed in (0, 1, 2))}) == 4


@pytest.mark.parametrize(("num_envs", "seed"), [(None, 0), (2, 0), (2, [3, 4])])
@pytest.mark.parametrize("env_id", [*IDS, VERSUS])
def test_every_restore_has_a_new_future_and_a_seeded_program_repeats(env_id, num_envs, seed):
    def futures(pickled):
        env = started(env_id, num_envs, seed=seed)
        state = env.save_state()
        found = [repr(plain(play(env, 12)))]
        for _ in range(5):
            env.restore_state(state)
            found.append(repr(plain(play(env, 12))))
            env = pickle.loads(pickle.dumps(env)) if pickled else env
        return found

    assert len(set(futures(pickled=False))) == 6
    assert futures(pickled=False) == futures(pickled=True)


def test_unseeded_models_do_not_share_their_futures():
    state = started(PUYO).save_state()
    models = [tilefall.envs.Env("puyo"), tilefall.envs.Env("puyo")]
    for model in models:
        model.restore_state(state)
    assert models[0].save_state() != models[1].save_state()


@pytest.mark.parametrize(
    ("env_id", "options", "start"),
    [
        (GAME_2048, {}, {"board": np.eye(4, dtype=int)}),
        (PUYO, {}, {"pairs": PAIRS}),
        (VERSUS, {"opponent": "random"}, {"pairs": PAIRS, "garbage": [9, 4]}),
        (VERSUS, {"opponent": "self"}, {"pairs": PAIRS, "garbage": [9, 4]}),
    ],
)
def test_nothing_hidden_survives_a_restore(env_id, options, start):
    """Games that look alike, and have different futures, play alike after the same restore."""

    def future(hidden_seed, **restore):
        game, model = started(env_id, 4, **options), started(env_id, 4, **options)
        game.reset(seed=hidden_seed, options=start)
        model.restore_state(game.save_state(), **restore)
        return plain(play(model, 300))

    assert future(1, same_future=True) != future(2, same_future=True)
    assert future(1) == future(2)


def test_a_list_of_seeds_redraws_each_slot_as_a_single_game_and_none_hides_the_future_too():
    envs = started(GAME_2048, 2, seed=[1, 2])
    first, second = started(GAME_2048, seed=1), started(GAME_2048, seed=2)
    envs.restore_state(envs.save_state(), seed=[9, None])
    first.restore_state(first.save_state(), seed=9)
    actions = [0, 1, 2, 3] * 4
    boards = np.array([envs.step([action] * 2)[0] for action in actions])
    assert np.array_equal(boards[:, 0], [first.step(action)[0] for action in actions])
    assert not np.array_equal(boards[:, 1], [second.step(action)[0] for action in actions])
    with pytest.raises(ValueError, match="number of seeds is 1"):
        envs.restore_state(envs.save_state(), seed=[1])


def test_a_seed_contradicts_the_same_future():
    env = started(GAME_2048)
    with pytest.raises(ValueError, match="seed is 0, but must be None"):
        env.restore_state(env.save_state(), seed=0, same_future=True)


def test_the_info_tells_of_the_action_just_taken():
    env = started(PUYO)
    env.reset(options={"board": tilefall.puyo.parse(".G....\nRRGGG."), "pairs": "RR BB BB"})
    infos = [env.step(action)[4] for action in (0, 0)]
    assert [(info["illegal"], info["chains"]) for info in infos] == [(False, 2), (False, 0)]

    env = started(GAME_2048, board=[[1, 0, 0, 0]] + [[0] * 4] * 3)
    assert [env.step(action)[4]["illegal"] for action in (0, 1)] == [True, False]


def test_after_a_same_step_reset_the_last_action_is_in_the_final_info():
    board = [[1, 0, 0, 0]] + [[0] * 4] * 3
    envs = started(GAME_2048, 2, board=board, autoreset_mode="SameStep", illegal_action="end")
    info = envs.step([0, 1])[4]
    assert info["final_info"]["illegal"].tolist() == [True, False]
    assert not info["illegal"].any()


def test_chained_merges_are_another_game():
    board = [[1, 1, 2, 3]] + [[0] * 4] * 3
    chained, usual = (started(GAME_2048, board=board, chain_merges=on) for on in (True, False))
    with pytest.raises(ValueError, match="chain_merges"):
        usual.restore_state(chained.save_state())
    assert [env.step(tilefall.LEFT)[1] for env in (chained, usual)] == [28, 4]


@pytest.mark.parametrize("env_id", IDS)
def test_a_mask_key_holds_bools(env_id):
    envs = started(env_id, 3, observation_key="obs", mask_key="mask")
    seen, *_, info = envs.step([0, 1, 2])
    assert envs.observation_space.contains(seen)
    assert plain(seen["mask"]) == plain(info["action_mask"] == 1)
    for key in (None, "mask"):
        with pytest.raises(ValueError, match="mask_key is 'mask'"):
            gymnasium.make(env_id, observation_key=key, mask_key="mask")


def test_attributes_are_as_in_sync_vector_env():
    def answers(mode):
        envs = gymnasium.make_vec(GAME_2048, 2, mode, render_mode="ansi", disable_env_checker=True)
        envs.reset(seed=[4, 2**70])
        envs.reset(seed=[None, 5])
        envs.set_attr("level", [1, 2])
        envs.set_attr("stage", "last")
        names = ["observation_space", "action_space", "render", "action_masks", "np_random_seed"]
        found = [envs.get_attr(name) for name in [*names, "render_mode", "level", "stage"]]
        return plain([*found, envs.np_random_seed, envs.autoreset_mode])

    assert answers("vector_entry_point") == answers("sync")


def test_only_attributes_of_your_own_can_be_set():
    envs = started(PUYO, 2, k=3)
    envs.set_attr("level", [1, 2])
    envs.set_attr("twice", (2).__mul__)
    copy = pickle.loads(pickle.dumps(envs))
    assert [copy.get_attr("level"), copy.get_attr("k"), copy.call("twice", 4)] == [
        (1, 2),
        (3, 3),
        (8, 8),
    ]
    for name in ("k", "action_space", "autoreset_mode", "num_envs"):
        with pytest.raises(ValueError, match="whole environment"):
            envs.set_attr(name, envs.get_attr(name))
    with pytest.raises(ValueError, match="length 1"):
        envs.set_attr("level", [1])
    with pytest.raises(AttributeError, match="method is 'reset'"):
        envs.call("reset")
