"""Metropolis sampling of a pairwise model, conditional on at least one participant."""

import numpy as np

from gregaria.lanes.compiling import compiled
from gregaria.lanes.keys import subkey, uniform

_HALF_WORD = np.uint64(32)
_LOW_HALF = np.uint64(2**32 - 1)


def advance(
    fields: np.ndarray,
    interactions: np.ndarray,
    chains: np.ndarray,
    steps: int,
    random: np.random.Generator,
    records: int = 0,
) -> np.ndarray:
    """Take `steps` steps in each chain, in place; or that many before each of `records` recorded events."""
    recorded = np.empty((records, *chains.shape), np.uint8)
    factors = np.exp([-interactions, interactions])
    _advance(np.exp(-fields), factors, chains, steps, random.integers(2**64, dtype=np.uint64), recorded)
    return recorded.reshape(-1, len(fields))


@compiled(inline="always")
def _flip(event: np.ndarray, odds: np.ndarray, factors: np.ndarray, i: int) -> None:
    direction = event[i]
    event[i] = 1 - direction
    for j in range(len(odds)):
        odds[j] *= factors[direction, i, j]


@compiled
def _advance(
    lone_odds: np.ndarray,
    factors: np.ndarray,
    chains: np.ndarray,
    steps: int,
    key: np.uint64,
    recorded: np.ndarray,
) -> None:
    """Each individual's odds of being present are kept up to date, so a refused step costs one comparison."""
    individuals = len(lone_odds)
    odds, event = np.empty(individuals), np.empty(individuals, np.uint8)
    drawn = 0
    for chain in range(len(chains)):
        odds[:], event[:], size = lone_odds, 0, 0
        for i in range(individuals):
            if chains[chain, i]:
                _flip(event, odds, factors, i)
                size += 1
        for record in range(max(len(recorded), 1)):
            for _ in range(steps):
                bits = subkey(key, drawn)
                drawn += 1
                i = int(np.int64(((bits >> _HALF_WORD) * np.uint64(individuals)) >> _HALF_WORD))
                chance = (np.int64(bits & _LOW_HALF) + 0.5) * 2.0**-32
                if not event[i]:
                    if chance < odds[i]:
                        _flip(event, odds, factors, i)
                        size += 1
                elif size > 1:
                    if chance * odds[i] < 1:
                        _flip(event, odds, factors, i)
                        size -= 1
                else:
                    # The last participant cannot leave, but may hand over its place.
                    successor = int(uniform(key, drawn) * individuals)
                    drawn += 1
                    if chance * lone_odds[i] < lone_odds[successor]:
                        _flip(event, odds, factors, i)
                        _flip(event, odds, factors, successor)
            if len(recorded):
                recorded[record, chain] = event
        chains[chain] = event
