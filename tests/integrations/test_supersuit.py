"""The PettingZoo adapter under SuperSuit's wrappers."""

from supersuit import frame_skip_v0

from tilefall.pettingzoo import parallel_env


def test_random_frame_skips_follow_the_seed():
    def clocks(seed):
        env = frame_skip_v0(parallel_env(rows=40), (1, 4))
        env.reset(seed=seed)
        steps = [env.step(dict.fromkeys(env.agents, action)) for action in range(6)]
        return [seen["player_0"]["observation"]["clock"].item() for seen, *_ in steps]

    assert clocks(0) == clocks(0) != clocks(1)
