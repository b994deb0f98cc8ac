"""The environments for Stable-Baselines3. Needs the `sb3` extra, and imports torch."""

from collections.abc import Sequence
from typing import Any

import gymnasium
import numpy as np
from numpy.typing import NDArray
from stable_baselines3.common import vec_env
from stable_baselines3.common.vec_env.base_vec_env import VecEnvIndices

from tilefall._games.game import Info, Keywords, Observation
from tilefall.envs._vector import single

__all__ = ["VecEnv"]


class VecEnv(vec_env.VecEnv):
    """Many games, stepped in one call to the engine, with `action_masks` for MaskablePPO.

    The arguments are those of `gymnasium.make_vec`, less `autoreset_mode`. Only a game that has
    just ended has anything in its info dict. The games share their attributes and methods.
    """

    def __init__(self, env_id: str, num_envs: int = 1, **options: Any) -> None:
        self._envs: Any = gymnasium.make_vec(env_id, num_envs, autoreset_mode="SameStep", **options)
        super().__init__(
            num_envs, self._envs.single_observation_space, self._envs.single_action_space
        )
        self.metadata["render_fps"] = self._envs.metadata["render_fps"]

    def seed(self, seed: int | None = None) -> Sequence[int | None]:
        """Seed the next reset. All games get one seed, which is hashed with each slot's number.

        With none, it is drawn from NumPy's global generator, as in the library's own classes.
        """
        if seed is None:
            seed = int(np.random.randint(2**32 - 1, dtype=np.uint32))
        self._seeds = [seed] * self.num_envs
        return self._seeds

    def reset(self) -> Observation:
        """Start new games, each from what `set_options` gave it."""
        groups = self._start_groups()
        if len(groups) > 1:
            self._envs._check_starts(groups)
        seed = self._seeds[0]
        if seed is None:
            seed = self._envs._default_seed()
        for options in groups:
            observations, info = self._envs.reset(seed=seed, options=options)
        self.reset_infos = _split_info(info, np.arange(self.num_envs))
        self._reset_seeds()
        self._reset_options()
        return observations

    def _start_groups(self) -> list[Keywords]:
        """Turn the slots' options into those of a masked reset for each set of names."""
        starts = self._game_starts()
        seats = self.num_envs // len(starts)
        groups = []
        for names in dict.fromkeys(frozenset(start) for start in starts):
            chosen = [start.keys() == names for start in starts]
            # A reset wants an entry for every game, even for those that it leaves alone.
            filler = starts[chosen.index(True)]
            entries = [start if start.keys() == names else filler for start in starts]
            options: Keywords = {name: [entry[name] for entry in entries] for name in names}
            options["reset_mask"] = np.repeat(chosen, seats)
            groups.append(options)
        return groups

    def _game_starts(self) -> list[Keywords]:
        """Return what `set_options` gave each game. In self-play a game has two slots."""
        if len(self._options) != self.num_envs:
            raise ValueError(
                f"options has length {len(self._options)}, but must have {self.num_envs}"
            )
        starts = [
            {name: value for name, value in (options or {}).items() if value is not None}
            for options in self._options
        ]
        if self._envs._batch.games == self.num_envs:
            return starts
        for game, (first, second) in enumerate(zip(starts[::2], starts[1::2], strict=True)):
            if not _same_start(first, second):
                raise ValueError(f"options differ between the seats of game {game}")
        return starts[::2]

    def step_async(self, actions: NDArray[Any]) -> None:
        self._actions = actions

    def step_wait(self) -> tuple[Observation, NDArray[np.float32], NDArray[np.bool_], list[Info]]:
        observations, rewards, terminated, truncated, info = self._envs.step(self._actions)
        dones = terminated | truncated
        infos: list[Info] = [{} for _ in range(self.num_envs)]
        if "final_info" in info:
            ended = np.flatnonzero(dones)
            last_infos = _split_info(info["final_info"], ended)
            first_infos = _split_info(info, ended)
            for slot, last, first in zip(ended.tolist(), last_infos, first_infos, strict=True):
                last["terminal_observation"] = info["final_obs"][slot]
                last["TimeLimit.truncated"] = not terminated[slot]
                infos[slot] = last
                self.reset_infos[slot] = first
        return observations, rewards.astype(np.float32), dones, infos

    def action_masks(self) -> NDArray[np.bool_]:
        """Tell which actions are legal in each game."""
        masks: NDArray[np.bool_] = self._envs.action_masks()
        return masks

    def get_images(self) -> Sequence[Any]:
        return self._envs.render() if self.render_mode == "rgb_array" else [None] * self.num_envs

    def close(self) -> None:
        self._envs.close()

    def get_attr(self, attr_name: str, indices: VecEnvIndices = None) -> list[Any]:
        return [getattr(self._envs, single(attr_name)) for _ in self._get_indices(indices)]

    def set_attr(self, attr_name: str, value: object, indices: VecEnvIndices = None) -> None:
        if set(self._get_indices(indices)) != set(range(self.num_envs)):
            raise ValueError(f"indices is {indices!r}, but the games share their attributes")
        owner = self if self._is_option(attr_name) else self._envs
        setattr(owner, single(attr_name), value)

    def env_method(
        self, method_name: str, *args: Any, indices: VecEnvIndices = None, **kwargs: Any
    ) -> list[Any]:
        """Call `action_masks` or `render`, the methods that have an answer for each game."""
        if method_name not in ("action_masks", "render"):
            raise AttributeError(
                f"method is {method_name!r}, but must be 'action_masks' or 'render'"
            )
        answers = self._envs.call(method_name, *args, **kwargs)
        return [answers[slot] for slot in self._get_indices(indices)]

    def env_is_wrapped(self, wrapper_class: type[Any], indices: VecEnvIndices = None) -> list[bool]:
        return [False for _ in self._get_indices(indices)]

    def __getattr__(self, name: str) -> Any:
        if not self._is_option(name):
            raise AttributeError(f"{type(self).__name__!r} object has no attribute {name!r}")
        return getattr(self._envs, name)

    def __setattr__(self, name: str, value: object) -> None:
        """Pass an option on to the games, where it takes effect or is refused."""
        if self._is_option(name):
            setattr(self._envs, name, value)
            self.__dict__.pop(name, None)  # An older pickle holds a `render_mode` of its own.
        else:
            super().__setattr__(name, value)

    def _is_option(self, name: str) -> bool:
        return "_envs" in vars(self) and name in self._envs._option_names

    def __repr__(self) -> str:
        return f"VecEnv of {self._envs!r}"

    def _picture(self) -> Any:
        return self._envs._picture()

    def _repr_svg_(self) -> Any:
        return self._envs._repr_svg_()


def _same_start(first: Keywords, second: Keywords) -> bool:
    if first.keys() != second.keys():
        return False
    return all(np.array_equal(first[name], second[name]) for name in first)


def _split_info(info: Info, slots: NDArray[np.intp]) -> list[Info]:
    """Return the info of each of these slots, as a single environment gives it."""
    columns = {
        key: list(rows[slots]) if rows.ndim > 1 else rows[slots].tolist()
        for key, rows in info.items()
        if not key.startswith(("_", "final_"))
    }
    return [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]
