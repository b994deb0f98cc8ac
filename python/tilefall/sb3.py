"""The environments for Stable-Baselines3. Needs the `sb3` extra, and imports torch."""

from collections.abc import Sequence
from typing import Any

import gymnasium
import numpy as np
from numpy.typing import NDArray
from stable_baselines3.common import vec_env
from stable_baselines3.common.vec_env.base_vec_env import VecEnvIndices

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

    def reset(self) -> Any:
        """Start new games, each from what `set_options` gave it."""
        given = [
            {name: value for name, value in (options or {}).items() if value is not None}
            for options in self._options
        ]
        # Slots that were given the same names start together. The others need only a stand-in.
        for names in dict.fromkeys(map(frozenset, given)):
            chosen = np.array([options.keys() == names for options in given])
            stand_in = given[chosen.argmax()]
            rows = [each if each.keys() == names else stand_in for each in given]
            rows = rows[
                :: self.num_envs // self._envs._batch.games
            ]  # A game takes its first seat's.
            options: dict[str, Any] = {name: [each[name] for each in rows] for name in names}
            options["reset_mask"] = chosen
            seen, _ = self._envs.reset(seed=self._seeds[0], options=options)
        self._reset_seeds()
        self._reset_options()
        return seen

    def step_async(self, actions: NDArray[Any]) -> None:
        self._actions = actions

    def step_wait(self) -> tuple[Any, NDArray[np.float32], NDArray[np.bool_], list[dict[str, Any]]]:
        observations, rewards, terminated, truncated, info = self._envs.step(self._actions)
        dones = terminated | truncated
        infos: list[dict[str, Any]] = [{} for _ in range(self.num_envs)]
        last = {key: rows for key, rows in info.get("final_info", {}).items() if key[0] != "_"}
        for slot in np.flatnonzero(dones):
            own = infos[slot]
            for key, rows in last.items():
                own[key] = rows[slot] if rows.ndim > 1 else rows.item(slot)
            own["terminal_observation"] = info["final_obs"][slot]
            own["TimeLimit.truncated"] = not terminated[slot]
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

    def set_attr(self, attr_name: str, value: Any, indices: VecEnvIndices = None) -> None:
        if set(self._get_indices(indices)) != set(range(self.num_envs)):
            raise ValueError(f"indices is {indices!r}, but the games share their attributes")
        setattr(self._envs, single(attr_name), value)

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

    def __repr__(self) -> str:
        return f"VecEnv of {self._envs!r}"

    def _picture(self) -> Any:
        return self._envs._picture()

    def _repr_svg_(self) -> Any:
        return self._envs._repr_svg_()
