"""Puyo, for one player."""

from collections.abc import Mapping
from typing import Any, ClassVar

import click
import numpy as np
from numpy.typing import NDArray

from tilefall import _core
from tilefall._pictures import Picture, Trace, draw
from tilefall.players import beam
from tilefall.puyo import trace
from tilefall.puyo._pairs import as_pairs

from ..game import Caption, Game, Options, Player

TSU = {"rows": 13, "columns": 6, "colours": 4, "k": 4}


def _beam(
    seen: Any,
    options: Options,
    seed: int,
    width: int = _core.BEAM_WIDTH,
    depth: int = _core.BEAM_DEPTH,
    threads: int | None = None,
) -> Any:
    field, pairs = seen["field"], seen["pairs"]
    return beam(field, pairs, width=width, depth=depth, seed=seed, threads=threads).action


class Puyo(Game):
    name, id, headline = "puyo", "tilefall/Puyo-v0", "Longest chain"
    players: ClassVar[Mapping[str, Player]] = {"beam": Player(_beam, ("depth", "width"), (*TSU,))}
    flags = (
        click.option(
            "--colours", type=int, metavar="COUNT", help="Puyo: from 2 to 9.  [default: 4]"
        ),
        click.option(
            "-k",
            type=int,
            metavar="SIZE",
            help="Puyo: the smallest group that vanishes.  [default: 4]",
        ),
    )
    start_options: ClassVar = {**Game.start_options, "pairs": as_pairs}
    evaluation_steps = 60  # A good player never dies.

    def defaults(self, given: Options) -> Options:
        return TSU | {"reward": "score"}

    def picture(self, observations: Any, channels: int, caption: Caption) -> Picture:
        field, pairs = observations["field"], observations["pairs"]
        return draw(field, "puyo", caption=caption, pairs=pairs, garbage=channels - 1)

    def figure(self, observations: Any, longest_chains: NDArray[np.int64]) -> NDArray[Any]:
        return longest_chains

    def hint(self, observation: Any, mask: NDArray[np.bool_], options: Options) -> int:
        if TSU.items() <= options.items():
            return super().hint(observation, mask, options)
        legal: list[int] = np.flatnonzero(mask).tolist()
        return max(legal, key=lambda action: _greed(chain(observation, action, options).board))


def chain(observation: Any, action: int, options: Options) -> Trace:
    """Trace what an action would set off."""
    field, pairs = observation["field"], observation["pairs"]
    return trace(field, pairs, action, colours=options["colours"], k=options["k"])


def _greed(field: NDArray[np.uint8]) -> float:
    """Rate a field where the beam cannot play: clear tiles, join colours, stay low."""
    neighbours = (field[1:], field[:-1]), (field[:, 1:], field[:, :-1])
    joins = sum(((one == other) & (one > 0)).sum() for one, other in neighbours)
    heights = np.count_nonzero(field, axis=0)
    return float(joins - 2 * heights.sum() - (heights**2).sum() / len(field))
