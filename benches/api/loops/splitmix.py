"""SplitMix64, seeded as tilefall seeds it, so that the loops can be held to the same games."""

import numpy as np
from numba import njit, uint64

GAMMA = np.uint64(0x9E3779B97F4A7C15)


@njit(cache=True)
def mix(z):
    """Turn a stream's state into 64 random bits. Adding `GAMMA` to the state moves it on."""
    z = (z ^ z >> 30) * uint64(0xBF58476D1CE4E5B9)
    z = (z ^ z >> 27) * uint64(0x94D049BB133111EB)
    return z ^ z >> 31


@njit(cache=True)
def below(bits, bound):
    """Map the high half of `bits` to a number below `bound`."""
    return (bits >> 32) * uint64(bound) >> 32


@njit(cache=True)
def streams(count):
    """Return the state of each slot's stream, for seed 0."""
    states = np.empty(count, np.uint64)
    for slot in range(count):
        states[slot] = mix(mix(GAMMA) + uint64(slot))
    return states
