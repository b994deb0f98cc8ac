"""What a game must tell Python, and the options that all games share."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from typing import Any, ClassVar, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from tilefall import _core
from tilefall._pictures import Picture
from tilefall._seeds import seed_bits

Caption = str | Callable[[int], str]
Options = dict[str, Any]
Policy = Callable[[Any, NDArray[np.bool_]], ArrayLike]
"""From a batch of observations and their action masks to an action for each."""

DEFAULT_FORM: Options = {"observation": "default", "observation_key": None, "mask_key": None}
"""How the built-in players take their observations."""

RENDER_MODES = ["ansi", "rgb_array"]

SHARED_OPTIONS: Options = {
    **DEFAULT_FORM,
    "illegal_action": "ignore",
    "illegal_penalty": 0.0,
    "max_illegal_actions": 100,
    "max_episode_steps": None,
    "render_mode": None,
    "threads": None,
}


class Player(NamedTuple):
    """A built-in player of one game."""

    choose: Callable[..., Any]
    """From default observations, the options, a seed and any settings, to actions."""
    settings: tuple[str, ...]
    """The keywords that a user may pass to `choose`, besides `threads`."""
    standard: tuple[str, ...] = ()
    """The game's options that it needs to have their default values."""


class Game(ABC):
    """One game. Its rules, and the parts of its observation, are in the engine."""

    name: ClassVar[str]
    """What users and the engine call it."""
    id: ClassVar[str]
    """What Gymnasium calls it."""
    headline: ClassVar[str]
    """What `figure` measures."""
    players: ClassVar[Mapping[str, Player]]
    """The first gives the hints."""
    flags: ClassVar[tuple[Callable[[Any], Any], ...]]
    """A `click.option` for each of its options that the command line offers, besides the size."""
    start_options: ClassVar[Mapping[str, Callable[[Any], Any]]] = {"board": lambda board: board}
    """What `reset` may start from, in the order of an observation's parts, and how to read it."""
    evaluation_steps: ClassVar[int | None] = None
    """Where `evaluate` stops a game, unless told otherwise."""
    evaluation_options: ClassVar[Options] = {}
    """The options that `evaluate` insists on."""

    @abstractmethod
    def defaults(self, given: Options) -> Options:
        """Return the game's own options as they are unless given, `rows` and `columns` included."""

    @abstractmethod
    def picture(self, observations: Any, channels: int, caption: Caption) -> Picture:
        """Draw one default observation, or a batch."""

    @abstractmethod
    def figure(self, observations: Any, longest_chains: NDArray[np.int64]) -> NDArray[Any]:
        """Rate finished games, from their last default observations and their longest chains."""

    def player(self, name: str, options: Options, seed: int, **settings: Any) -> Policy:
        """Set up one of `players`, if it can play with these complete options."""
        player, standard, threads = self.players[name], self.options({}), options["threads"]
        for option in ("observation", "observation_key", *player.standard):
            if options[option] != standard[option]:
                raise ValueError(
                    f"{option} is {options[option]!r}, but must be {standard[option]!r} for {name}"
                )
        return lambda seen, _: player.choose(seen, options, seed, threads=threads, **settings)

    def hint(self, observation: Any, mask: NDArray[np.bool_], options: Options) -> int:
        """Choose an action under any rules. The player is told neither seed nor random state."""
        player, *_ = self.players.values()
        return int(player.choose(observation, options, 0))

    def options(self, given: Options) -> Options:
        """Fill in the defaults, and check the options that the engine does not see."""
        options = with_defaults(given, self.defaults(given) | SHARED_OPTIONS)
        mode = options["render_mode"]
        if mode not in (None, *RENDER_MODES):
            raise ValueError(f"render_mode is {mode!r}, but must be 'ansi', 'rgb_array' or None")
        key = options["observation_key"]
        if not isinstance(key, str | None) or key == "action_mask":
            raise ValueError(
                f"observation_key is {key!r}, but must be a string other than 'action_mask'"
            )
        mask_key = options["mask_key"]
        if mask_key is not None and (not isinstance(mask_key, str) or key in (None, mask_key)):
            raise ValueError(
                f"mask_key is {mask_key!r}, but must be a string, and needs a different one "
                "as observation_key"
            )
        if np.array_equal(options["max_episode_steps"], -1):  # Gymnasium's way to ask for no limit
            options["max_episode_steps"] = None
        return options

    def batch(self, options: Options, num_envs: int, autoreset: str | None) -> _core.Batch:
        """Set up games in the engine, with complete options."""
        sizes = {"num_envs": num_envs, "autoreset_mode": autoreset, "opposed": False}
        return _core.Batch(self.name, options | sizes, seed_bits(None))

    def update(self, batch: _core.Batch, options: Options) -> None:  # noqa: B027
        """Apply to running games any of these complete options that can change, or raise."""


def with_defaults(given: Options, defaults: Options) -> Options:
    """Merge two sets of options, and refuse a name that has no default."""
    for name in given:
        if name not in defaults:
            # TorchRL tries keywords of its own, and gives one up only on these words.
            raise TypeError(
                f"{name!r} is no option here (unexpected keyword argument {name!r}); "
                f"the options are {', '.join(defaults)}"
            )
    return defaults | given
