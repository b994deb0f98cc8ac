"""2048."""

from collections.abc import Mapping
from typing import Any, ClassVar

import click
import numpy as np
from numpy.typing import NDArray

from tilefall import _core
from tilefall._errors import ArgumentError
from tilefall._pictures import Picture, draw
from tilefall.players import RULES, NTuple, default_rules, expectimax

from ..game import Caption, Game, Options, Player


def _expectimax(
    boards: Any,
    options: Options,
    seed: int,
    depth: int | None = None,
    prune: float = _core.EXPECTIMAX_PRUNE,
    downgrade: bool | None = None,
    value: NTuple | None = None,
    threads: int | None = None,
) -> Any:
    rules = {name: options[name] for name in default_rules(options)}
    return expectimax(
        boards,
        value=value,
        depth=depth,
        prune=prune,
        downgrade=downgrade,
        exponents=True,
        threads=threads,
        **rules,
    ).action


def sized_for(network: NTuple, options: Options) -> Options:
    """Give a game the size of a network's boards, and refuse another."""
    own = dict(zip(("rows", "columns"), network._shape, strict=True))
    for name, size in own.items():
        if options.get(name, size) != size:
            raise ArgumentError(name, f"is {options[name]}, but must be the network's {size}")
    return own | options


class Twenty48(Game):
    name, id, headline = "2048", "tilefall/2048-v0", "Largest tile"
    players: ClassVar[Mapping[str, Player]] = {
        "expectimax": Player(_expectimax, ("depth", "prune", "downgrade", "value"))
    }
    flags = (
        click.option(
            "--rules",
            type=click.Choice(RULES, case_sensitive=False),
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
        return {"rows": 4, "columns": 4} | default_rules(given)

    def picture(self, observations: Any, channels: int, caption: Caption) -> Picture:
        return draw(observations, "exponents", caption=caption)

    def figure(self, observations: Any, longest_chains: NDArray[np.int64]) -> NDArray[Any]:
        return np.left_shift(1, observations.max(axis=(1, 2)), dtype=np.int64)  # type: ignore[no-any-return]
