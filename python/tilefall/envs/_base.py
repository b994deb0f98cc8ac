"""What the single and the vector environment share: a batch of games in the engine."""

import pickle
import zlib
from typing import Any

import cloudpickle
from gymnasium import Space, spaces

from tilefall._formats import Format
from tilefall._games import Options, find
from tilefall._games.game import RENDER_MODES, Caption, with_defaults
from tilefall._games.observations import observation_space
from tilefall._pictures import Picture
from tilefall._seeds import SlotSeed

METADATA: dict[str, Any] = {"render_modes": RENDER_MODES, "render_fps": 4}

# Checked along with the options. Any other attribute is a user's, and may refer to the environment.
_CHECKED = {"num_envs", "metadata", "render_mode", "autoreset_mode", "spec", "closed"}
_CHECKED |= {f"{each}{use}_space" for each in ("", "single_") for use in ("action", "observation")}
_CHECKED |= {"_np_random", "_np_random_seed"}


def _sealed(arguments: tuple[Any, ...], games: bytes, attributes: Options) -> Options:
    own = {name: value for name, value in attributes.items() if name in _CHECKED}
    settings = cloudpickle.dumps((arguments, own), protocol=4)  # A `spec` may hold a lambda.
    return {
        "settings": settings,
        "checksum": zlib.crc32(settings),
        "games": games,
        "attributes": {name: value for name, value in attributes.items() if name not in own},
    }


def _opened(state: Options, part: str) -> Any:
    if zlib.crc32(state[part]) != state["checksum"]:
        raise ValueError("the pickle is damaged: its options are not as they were saved")
    return pickle.loads(state[part])


def _seal_attributes(state: Options) -> Options:
    """Format 1 had a checksum over the arguments alone."""
    arguments, attributes = _opened(state, "arguments"), state["attributes"]
    if arguments[3] is not None and attributes["num_envs"] != arguments[2]:
        raise ValueError("the pickle is damaged: num_envs is not as it was saved")
    return _sealed(arguments, state["games"], attributes)


_FORMAT = Format("pickle", (_seal_attributes,))


class Base:
    """A batch of games with its options, saved state and pictures."""

    render_mode: str | None
    _rebuilt: tuple[str, ...] = ("_arguments", "_game", "_options", "_batch")
    """Left out of a pickle, so that its format does not depend on private attributes."""

    def __init__(self, game: str, given: Options, num_envs: int, autoreset: str | None) -> None:
        self._arguments = game, given, num_envs, autoreset
        self._game = find(game)
        self._options = self._game.options(given)
        self._batch = self._game.batch(self._options, num_envs, autoreset)
        self.render_mode = self._options["render_mode"]

    def save_state(self) -> bytes:
        """Return the games in progress, with their random streams."""
        return self._batch.save()

    def restore_state(self, state: bytes, *, seed: SlotSeed = None) -> None:
        """Go back to what `save_state` returned, here or in an environment with the same options.

        Args:
            state: The saved games.
            seed: As for `reset`. With one, all that a player cannot see is drawn afresh. Without,
                the games keep their real future, which a search would then get to know.

        Raises:
            ValueError: The state is damaged, newer or of other games. Nothing has changed.
        """
        self._batch.restore(state, self._seeds(seed))

    def __repr__(self) -> str:
        return f"{type(self).__name__}({self._game.id})\n{self._picture().text()}"

    __str__ = __repr__

    def __getstate__(self) -> dict[str, Any]:
        kept = {name: value for name, value in vars(self).items() if name not in self._rebuilt}
        return {"format": _FORMAT.version} | _sealed(self._arguments, self.save_state(), kept)

    def __setstate__(self, state: dict[str, Any]) -> None:
        try:
            state = _FORMAT.current(state.get("format"), state)
            (arguments, own), games = _opened(state, "settings"), state["games"]
            attributes = state["attributes"] | own
        except (AttributeError, KeyError, TypeError) as error:
            raise ValueError(f"the pickle is damaged: {error!r}") from None
        Base.__init__(self, *arguments)
        self.restore_state(games)
        vars(self).update(attributes)

    def _seeds(self, seed: Any) -> int | list[int | None] | None:
        raise NotImplementedError

    def _start(self, seed: Any, options: Options, mask: Any = None) -> tuple[Any, dict[str, Any]]:
        """Reset the engine's games."""
        start = [read(options[name]) for name, read in self._game.start_options.items()]
        return self._batch.reset(self._seeds(seed), mask, *start)

    def _reset_options(self, options: Options | None, *more: str) -> Options:
        """Put None for each absent option of a reset. The caller's dict stays whole."""
        return with_defaults(options or {}, dict.fromkeys([*self._game.start_options, *more]))

    def _spaces(self) -> tuple[Space[Any], Space[Any]]:
        """Return one game's observation space and action space."""
        return observation_space(self._batch, self._options), spaces.Discrete(self._batch.actions)

    def _draw(self, observations: Any, caption: Caption) -> Picture:
        return self._game.picture(observations, self._batch.channels, caption)

    def _frame(self, picture: Picture) -> Any:
        return picture.text() if self.render_mode == "ansi" else picture.rgb()

    def _picture(self) -> Picture:
        raise NotImplementedError

    def _repr_svg_(self) -> str:
        return self._picture().svg()

    def _repr_html_(self) -> str:
        return self._picture()._repr_html_()
