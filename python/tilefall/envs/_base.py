"""What the single and the vector environment share: a batch of games in the engine."""

import pickle
import zlib
from collections.abc import Iterator
from typing import Any

import numpy as np
from gymnasium import Space, spaces
from numpy.typing import NDArray

from tilefall import _core
from tilefall._pictures import Picture
from tilefall._seeds import seed_bits
from tilefall.envs._games import GAMES, Options
from tilefall.envs._observations import board_space, row

METADATA: dict[str, Any] = {"render_modes": ["ansi", "rgb_array"], "render_fps": 4}

_DEFAULTS: Options = {
    "observation": "default",
    "observation_key": None,
    "illegal_action": "ignore",
    "illegal_penalty": 0.0,
    "max_illegal_actions": 100,
    "max_episode_steps": None,
    "render_mode": None,
    "threads": None,
}

_PICKLE_FORMAT = 1
# Left out of a pickle, so that its format does not depend on private attributes.
_REBUILT = ("_arguments", "_game", "_options", "_key", "_batch", "_everyone")


class Base:
    """A batch of games with its options, saved state and pictures."""

    render_mode: str | None

    def __init__(self, game: str, given: Options, num_envs: int, autoreset: str | None) -> None:
        if game not in GAMES:
            raise ValueError(f"game is {game!r}, but must be one of {list(GAMES)}")
        self._arguments = game, given, num_envs, autoreset
        self._game = GAMES[game]
        self._options = options = _complete(given, self._game.defaults(given) | _DEFAULTS)
        self._key = options["observation_key"]
        self.render_mode = options["render_mode"]
        self._batch = _core.Batch(
            game, options | {"num_envs": num_envs, "autoreset_mode": autoreset}, seed_bits(None)
        )
        self._everyone = np.ones(num_envs, np.bool_)

    def save_state(self) -> bytes:
        """Return the games in progress, with their random streams."""
        return self._batch.save()

    def restore_state(self, state: bytes) -> None:
        """Go back to what `save_state` returned, here or in an environment with the same options.

        Raises:
            ValueError: The state is damaged, newer or of other games. Nothing has changed.
        """
        self._batch.restore(state)

    def __repr__(self) -> str:
        return f"{type(self).__name__}({self._game.id})\n{self._picture().text()}"

    __str__ = __repr__

    def __getstate__(self) -> dict[str, Any]:
        arguments = pickle.dumps(self._arguments, protocol=4)
        return {
            "format": _PICKLE_FORMAT,
            "arguments": arguments,
            "checksum": zlib.crc32(arguments),
            "games": self.save_state(),
            "attributes": {key: value for key, value in vars(self).items() if key not in _REBUILT},
        }

    def __setstate__(self, state: dict[str, Any]) -> None:
        if state.get("format") != _PICKLE_FORMAT:
            raise ValueError(
                f"the pickle has format {state.get('format')!r}, but tilefall {_core.VERSION} "
                f"reads format {_PICKLE_FORMAT}: it is damaged or from a newer release"
            )
        if zlib.crc32(state["arguments"]) != state["checksum"]:
            raise ValueError("the pickle is damaged: its options are not as they were saved")
        Base.__init__(self, *pickle.loads(state["arguments"]))
        self.restore_state(state["games"])
        vars(self).update(state["attributes"])

    def _spaces(self) -> tuple[Space[Any], Space[Any]]:
        """Return one game's observation space and action space."""
        batch, options = self._batch, self._options
        shapes = self._game.shapes(int(options["rows"]), int(options["columns"]))
        space = board_space(shapes, batch.channels, options["observation"])
        if self._key is not None:
            mask = spaces.Box(0, 1, (batch.actions,), np.int8)
            space = spaces.Dict({self._key: space, "action_mask": mask})
        return space, spaces.Discrete(batch.actions)

    def _with_masks(self, observations: Any, masks: NDArray[np.int8]) -> Any:
        """Put the masks beside the observations, if `observation_key` asks for that."""
        if self._key is None:
            return observations
        return {self._key: observations, "action_mask": masks.copy()}

    def _frames(self) -> tuple[Any, ...] | None:
        """Draw each game as `render_mode` says."""
        if self.render_mode is None:
            return None
        return tuple(
            map(Picture.text if self.render_mode == "ansi" else Picture.rgb, self._each_picture())
        )

    def _each_picture(self) -> Iterator[Picture]:
        boards, (_, _, scores) = self._batch.boards(), self._batch.observe()
        for slot, score in enumerate(scores):
            yield self._game.picture(row(boards, slot), self._batch.channels, f"score {score}")

    def _picture(self) -> Picture:
        raise NotImplementedError

    def _repr_svg_(self) -> str:
        return self._picture().svg()


def reset_options(options: Options | None, *names: str) -> list[Any]:
    """Return the named options of a reset, None where absent. The caller's dict stays whole."""
    return list(_refuse_unknown(options or {}, dict.fromkeys(names)).values())


def _complete(given: Options, defaults: Options) -> Options:
    """Fill in the defaults, and check the options that the engine does not see."""
    options = _refuse_unknown(given, defaults)
    mode, key = options["render_mode"], options["observation_key"]
    if mode not in (None, *METADATA["render_modes"]):
        raise ValueError(f"render_mode is {mode!r}, but must be 'ansi', 'rgb_array' or None")
    if not isinstance(key, str | None) or key == "action_mask":
        raise ValueError(
            f"observation_key is {key!r}, but must be a string other than 'action_mask'"
        )
    if np.array_equal(options["max_episode_steps"], -1):  # Gymnasium's way to ask for no limit
        options["max_episode_steps"] = None
    return options


def _refuse_unknown(given: Options, defaults: Options) -> Options:
    for name in given:
        if name not in defaults:
            raise TypeError(f"{name!r} is no option here; the options are {', '.join(defaults)}")
    return defaults | given
