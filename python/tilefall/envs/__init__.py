"""2048, and Puyo for one or two, as Gymnasium environments. Importing `tilefall` registers them.

>>> import gymnasium
>>> envs = gymnasium.make_vec("tilefall/2048-v0", num_envs=1000)
>>> boards, info = envs.reset(seed=0)
>>> boards, rewards, terminations, truncations, info = envs.step(info["action_mask"].argmax(1))
>>> boards.shape, info["action_mask"].shape
((1000, 4, 4), (1000, 4))
"""

import gymnasium

from tilefall._formats import publish
from tilefall._games import GAMES

from ._single import Env
from ._vector import VectorEnv

__all__ = ["Env", "VectorEnv"]

publish(__name__)

for _name, _game in GAMES.items():
    gymnasium.register(
        _game.id,
        entry_point="tilefall.envs:Env",
        vector_entry_point="tilefall.envs:VectorEnv",
        kwargs={"game": _name},
    )
