"""2048."""

from collections.abc import Mapping
from typing import Any, ClassVar

import click
import numpy as np
from numpy.typing import NDArray

from tilefall._ntuple.downgrade import downgraded
from tilefall._pictures import Picture, draw
from tilefall.players import NTuple, expectimax

from .game import Caption, Game, Options, Player

_RULES = ("classic", "console")


def _expectimax(boards: Any, options: Options, seed: int, **settings: Any) -> Any:
    if isinstance(settings.get("value"), NTuple) and settings.get("depth") != 1:
        boards = downgraded(boards)
    fours = options["four_probability"]
    return expectimax(boards, exponents=True, four_probability=fours, **settings).action


def sized_for(network: NTuple, options: Options) -> Options:
    """Give a game the size of a network's boards, and refuse another."""
    own = dict(zip(("rows", "columns"), network._shape, strict=True))
    for name, size in own.items():
        if options.get(name, size) != size:
            raise ValueError(f"{name} is {options[name]}, but must be the network's {size}")
    return own | options


class Twenty48(Game):
    name, id, headline = "2048", "tilefall/2048-v0", "Largest tile"
    players: ClassVar[Mapping[str, Player]] = {
        "expectimax": Player(_expectimax, ("depth", "value"))
    }
    flags = (
        click.option(
            "--rules",
            type=click.Choice(_RULES, case_sensitive=False),
            help="2048: console is won at 1024, and lost on a full board.",
        ),
        click.option(
            "--chain-merges",
            is_flag=True,
            default=None,
            help="2048: a tile that was just made can merge again.",
        ),
    )

    def defaults(self, given: Options) -> Options:
        rules = given.get("rules", "classic")
        if rules not in _RULES:
            raise ValueError(f"rules is {rules!r}, but must be 'classic' or 'console'")
        console = rules == "console"
        return {
            "rows": 4,
            "columns": 4,
            "rules": rules,
            "four_probability": 0.5 if console else 0.1,
            "spawn_on_noop": console,
            "win_tile": 1024 if console else None,
            "lose_when_full": console,
            "chain_merges": False,
        }

    def picture(self, observations: Any, channels: int, caption: Caption) -> Picture:
        return draw(observations, "exponents", caption=caption)

    def figure(self, observations: Any, longest_chains: NDArray[np.int64]) -> NDArray[Any]:
        return np.left_shift(1, observations.max(axis=(1, 2)), dtype=np.int64)  # type: ignore[no-any-return]
