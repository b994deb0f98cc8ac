"""Seeds as users give them, to the 64 bits that the engine takes."""

import hashlib
import numbers
import secrets


def seed_bits(seed: object, name: str = "seed") -> int:
    """Return fresh entropy for None, a seed below 2**64 as it is, and a hash of a larger one."""
    if seed is None:
        return secrets.randbits(64)
    if isinstance(seed, bool) or not isinstance(seed, numbers.Integral):
        raise TypeError(f"{name} is {seed!r}, but must be an integer or None")
    number = int(seed)
    if number < 0:
        raise ValueError(f"{name} is {number}, but must be at least 0")
    if number < 2**64:
        return number
    digest = hashlib.blake2b(f"{number:x}".encode(), digest_size=8).digest()
    return int.from_bytes(digest, "little")
