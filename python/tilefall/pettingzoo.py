"""Puyo for two as a PettingZoo environment. Needs the `pettingzoo` extra."""

from collections.abc import Mapping
from functools import cached_property
from typing import Any

import numpy as np
from gymnasium import Space, spaces
from numpy.typing import NDArray

from tilefall._games.observations import row
from tilefall._games.versus.game import Versus
from tilefall._pictures import Picture
from tilefall.envs import VectorEnv
from tilefall.envs._spaces import observation_space

try:
    import pettingzoo
except ImportError as error:
    raise ImportError("this needs Python 3.11 and: pip install 'tilefall[pettingzoo]'") from error

__all__ = ["parallel_env"]

_ByAgent = dict[str, Any]


class parallel_env(pettingzoo.ParallelEnv):
    """One game of `tilefall/PuyoVersus-v0`, with its options, for "player_0" and "player_1".

    An agent observes `{"observation": ..., "action_mask": ...}`, with its own side first.
    """

    def __init__(self, **options: Any) -> None:
        for name in ("opponent", "autoreset_mode", "num_envs"):
            if name in options:
                raise TypeError(
                    f"{name!r} is no option here: the agents play one game, against each other"
                )
        options = {"observation_key": "observation"} | options
        self._game = VectorEnv(
            Versus.name, 2, opponent="self", autoreset_mode="Disabled", **options
        )
        self.metadata = self._game.metadata | {"name": "puyo_versus_v0"}
        self.render_mode = self._game.render_mode
        self.possible_agents = ["player_0", "player_1"]
        self.agents: list[str] = []
        self._spaces = {agent: self._game._spaces() for agent in self.possible_agents}

    @property
    def np_random(self) -> np.random.Generator:
        """As in Gymnasium: `reset` seeds it, and a generator that is assigned seeds `reset`."""
        return self._game.np_random

    @np_random.setter
    def np_random(self, generator: np.random.Generator) -> None:
        self._game.np_random = generator

    @property
    def np_random_seed(self) -> int:
        """The seed that replays the games since the last seeded reset, or since the first."""
        seed: int = self._game.get_attr("np_random_seed")[0]
        return seed

    @cached_property
    def state_space(self) -> Space[Any]:
        return spaces.flatten_space(self._default_space)

    def state(self) -> NDArray[np.int32]:
        """Return player_0's default observation, which shows both sides, as one vector."""
        return np.asarray(spaces.flatten(self._default_space, row(self._game._batch.boards(), 0)))

    def observation_space(self, agent: str) -> Space[Any]:
        return self._spaces[agent][0]

    def action_space(self, agent: str) -> Space[Any]:
        return self._spaces[agent][1]

    def reset(
        self, seed: int | None = None, options: _ByAgent | None = None
    ) -> tuple[_ByAgent, _ByAgent]:
        """Start from any `board`, `pairs` and `garbage`. PettingZoo wants others ignored."""
        start = {name: (options or {}).get(name) for name in Versus.start_options}
        if seed is None:
            seed = self._game._default_seed()
        seen, info = self._game.reset(seed=None if seed is None else [seed, seed], options=start)
        self.agents = list(self.possible_agents)
        return self._by_agent(seen), self._infos(info)

    def step(self, actions: _ByAgent) -> tuple[_ByAgent, ...]:
        """Play both agents' actions. Once the game is over, there are no agents."""
        if not self.agents:
            raise ValueError("no game is running: reset the environment")
        if not isinstance(actions, Mapping) or actions.keys() != set(self.agents):
            raise ValueError(f"actions is {actions!r}, but must be a dict for {self.agents}")
        seen, *results, info = self._game.step([actions[agent] for agent in self.agents])
        rewards, terminations, truncations = (self._by_agent(each.tolist()) for each in results)
        if any(terminations.values()) or any(truncations.values()):
            self.agents = []
        return self._by_agent(seen), rewards, terminations, truncations, self._infos(info)

    def render(self) -> Any:
        """Draw the game as `render_mode` says, with player_0 on the left."""
        return None if self.render_mode is None else self._game._frame(self._picture())

    def __setattr__(self, name: str, value: object) -> None:
        """Pass an option on to the game, where it takes effect or is refused."""
        if "_game" in vars(self) and self._game._is_option(name):
            setattr(self._game, name, value)
        super().__setattr__(name, value)

    @cached_property
    def _default_space(self) -> Space[Any]:
        return observation_space(self._game._batch, Versus())

    def _picture(self) -> Picture:
        batch = self._game._batch
        first, second = batch.scores()
        return self._game._game.picture(row(batch.boards(), 0), f"scores {first} and {second}")

    def _by_agent(self, rows: Any) -> _ByAgent:
        return {agent: row(rows, seat) for seat, agent in enumerate(self.possible_agents)}

    def _infos(self, info: dict[str, Any]) -> _ByAgent:
        return self._by_agent({key: rows for key, rows in info.items() if key[0] != "_"})
