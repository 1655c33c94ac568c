"""Keyed random numbers: the n-th number of a key is a pure function of the two, so there is no state."""

import math

import numpy as np

from gregaria.lanes.compiling import compiled

_GOLDEN = np.uint64(0x9E3779B97F4A7C15)
_FIRST_MULTIPLIER = np.uint64(0xBF58476D1CE4E5B9)
_SECOND_MULTIPLIER = np.uint64(0x94D049BB133111EB)


@compiled
def subkey(key: np.uint64, index: int) -> np.uint64:
    """Output `index` of the SplitMix64 generator seeded with `key`."""
    bits = key + _GOLDEN * np.uint64(index + 1)
    bits = (bits ^ (bits >> np.uint64(30))) * _FIRST_MULTIPLIER
    bits = (bits ^ (bits >> np.uint64(27))) * _SECOND_MULTIPLIER
    return bits ^ (bits >> np.uint64(31))


@compiled
def subkeys(key: np.uint64, count: int) -> np.ndarray:
    keys = np.empty(count, np.uint64)
    for index in range(count):
        keys[index] = subkey(key, index)
    return keys


@compiled
def uniform(key: np.uint64, index: int) -> float:
    """Strictly between 0 and 1."""
    return (np.int64(subkey(key, index) >> np.uint64(12)) + 0.5) * 2.0**-52


@compiled
def fill_normal(key: np.uint64, out: np.ndarray) -> None:
    """Marsaglia's polar method."""
    filled = used = 0
    while filled < len(out):
        x, y = 2 * uniform(key, used) - 1, 2 * uniform(key, used + 1) - 1
        used += 2
        radius = x * x + y * y
        if radius < 1:
            stretch = math.sqrt(-2 * math.log(radius) / radius)
            out[filled] = x * stretch
            if filled + 1 < len(out):
                out[filled + 1] = y * stretch
            filled += 2
