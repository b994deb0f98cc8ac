"""2048, and Puyo for one or two, as Gymnasium environments. Importing `tilefall` registers them.

>>> import gymnasium
>>> envs = gymnasium.make_vec("tilefall/2048-v0", num_envs=1000)
>>> boards, info = envs.reset(seed=0)
>>> boards, rewards, terminations, truncations, info = envs.step(info["action_mask"].argmax(1))
>>> boards.shape, info["action_mask"].shape
((1000, 4, 4), (1000, 4))
"""

import inspect

import gymnasium

from tilefall._games.catalogue import GAMES
from tilefall._games.game import SHARED_OPTIONS, Keywords
from tilefall._support.formats import publish

from ._single import Env
from ._vector import VectorEnv

__all__ = ["Env", "VectorEnv"]

publish(__name__)


def _options_help() -> str:
    """List the options with their defaults."""
    sections: dict[str, Keywords] = {"all games": SHARED_OPTIONS}
    sections |= {repr(name): game().own_options() for name, game in GAMES.items()}
    lines = ["These are the options with their defaults. docs/environments.md explains each."]
    for games, defaults in sections.items():
        lines += ["", f"Options of {games}:"]
        lines += [f"    {name}={value!r}" for name, value in defaults.items()]
    return "\n".join(lines)


for _class in (Env, VectorEnv):
    _class.__doc__ = f"{inspect.getdoc(_class)}\n\n{_options_help()}"

for _name, _game in GAMES.items():
    gymnasium.register(
        _game.id,
        entry_point="tilefall.envs:Env",
        vector_entry_point="tilefall.envs:VectorEnv",
        kwargs={"game": _name},
    )
