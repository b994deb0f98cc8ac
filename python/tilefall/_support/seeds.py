"""Seeds as users give them, to the 64 bits that the engine takes."""

import numbers
import os
from collections.abc import Sequence
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from tilefall import _core

# Quoted, since `numpy.random` is slow to load.
BoardSeed: TypeAlias = "int | np.random.Generator | ArrayLike | None"
SlotSeed = int | Sequence[int | None] | NDArray[Any] | None
EngineSeeds = int | list[int | None] | None
"""64 bits for all slots of a batch, or for each. With None, a slot keeps its random stream."""


def seed_bits(seed: object, name: str = "seed") -> int:
    """Return fresh entropy for None, a seed below 2**64 as it is, and a hash of a larger one."""
    if type(seed) is int and 0 <= seed < 2**64:
        return seed
    if seed is None:
        return int.from_bytes(os.urandom(8), "little")
    if isinstance(seed, bool) or not isinstance(seed, numbers.Integral):
        raise TypeError(f"{name} is {seed!r}, but must be an integer or None")
    number = int(seed)
    if number < 0:
        raise ValueError(f"{name} is {number}, but must be at least 0")
    if number < 2**64:
        return number
    import hashlib  # Slow to load, and seldom needed.

    digest = hashlib.blake2b(f"{number:x}".encode(), digest_size=8).digest()
    return int.from_bytes(digest, "little")


def board_seeds(seed: BoardSeed) -> int | NDArray[np.uint64]:
    """Return one seed for all the boards of a call, or a plain array with one for each."""
    if seed is None or isinstance(seed, int):
        return seed_bits(seed)
    if isinstance(seed, np.random.Generator):
        source = seed.bit_generator
        if type(source) is np.random.PCG64:  # The default. This is the same draw, ten times sooner.
            return source.random_raw()
        return int(seed.integers(2**64, dtype=np.uint64))
    _core.array_of(seed, "seed")  # Refuses a masked entry.
    seeds = np.asarray(seed, object if isinstance(seed, Sequence) else None)
    if seeds.dtype.kind == "u" or (seeds.dtype.kind == "i" and seeds.min(initial=0) == 0):
        return np.require(seeds, np.uint64, ["C", "A"]) if seeds.ndim else int(seeds)
    each = [_entry(one, at) for at, one in np.ndenumerate(seeds.astype(object))]
    return np.array(each, np.uint64).reshape(seeds.shape) if seeds.ndim else each[0]


def _entry(seed: object, index: tuple[int, ...]) -> int:
    name = f"seed{list(index)}" if index else "seed"
    if isinstance(seed, bool) or not isinstance(seed, numbers.Integral):
        others = "" if index else ", an array of integers, a numpy.random.Generator or None"
        raise TypeError(f"{name} is {seed!r}, but must be an integer{others}")
    return seed_bits(seed, name)


def slot_seeds(seed: SlotSeed) -> EngineSeeds:
    """Return one seed for a vector environment, or an entry for each slot. None stays None."""
    if isinstance(seed, np.ndarray):
        seed = _core.array_of(seed, "seed").tolist()
    if isinstance(seed, Sequence) and not isinstance(seed, str | bytes):
        return [
            None if each is None else seed_bits(each, f"seed[{slot}]")
            for slot, each in enumerate(seed)
        ]
    return None if seed is None else seed_bits(seed)
