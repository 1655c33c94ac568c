"""Metropolis sampling of any energy, conditional on at least one participant, many chains at a time."""

from collections.abc import Callable

import numpy as np
from scipy.optimize import brentq

from gregaria.events.matrix import event_sizes

Energy = Callable[[np.ndarray], np.ndarray]

_CHAINS = 1024
_BURN_IN_SWEEPS = 8
_CALIBRATION_EVENTS = 4 * _CHAINS
_TEMPERATURES = 0.3 * 1.3 ** np.arange(-20, 21)


def sample(
    energy: Energy, temperature: float, starts: np.ndarray, count: int, random: np.random.Generator
) -> np.ndarray:
    """Events with P(x) ∝ exp(-energy(x) / temperature), a sweep apart, from chains begun among `starts`."""
    chains = starts[random.integers(len(starts), size=min(count, _CHAINS))]
    energies, individuals = energy(chains), starts.shape[1]
    recorded = []
    for sweep in range(_BURN_IN_SWEEPS + -(-count // len(chains))):
        # A sweep offers each individual one flip, in an order of each chain's own.
        for flipped in random.permuted(np.tile(np.arange(individuals), (len(chains), 1)), axis=1).T:
            proposed = _propose(chains, flipped, random)
            proposed_energies = energy(proposed)
            accepted = proposed_energies - energies < temperature * random.exponential(size=len(chains))
            chains[accepted], energies[accepted] = proposed[accepted], proposed_energies[accepted]
        if sweep >= _BURN_IN_SWEEPS:
            recorded.append(chains.copy())
    return np.concatenate(recorded)[:count]


def _propose(chains: np.ndarray, flipped: np.ndarray, random: np.random.Generator) -> np.ndarray:
    """A flip that would empty the event is no move. Now and then a chain rests, so that none can cycle."""
    proposed = chains.copy()
    proposed[np.arange(len(chains)), flipped] ^= 1
    stays = (event_sizes(proposed) == 0) | (random.random(len(chains)) < 0.05)
    proposed[stays] = chains[stays]
    return proposed


def matching_temperature(energy: Energy, events: np.ndarray, seed: int) -> float:
    """The temperature at which generated events have the mean energy of `events`, or the nearest in reach."""
    target = energy(events).mean()
    excesses: dict[float, float] = {}

    def excess(temperature: float) -> float:
        if temperature not in excesses:
            # The same random numbers at every temperature make this a nearly smooth function.
            generated = sample(energy, temperature, events, _CALIBRATION_EVENTS, np.random.default_rng(seed))
            excesses[temperature] = energy(generated).mean() - target
        return excesses[temperature]

    at = len(_TEMPERATURES) // 2
    step = -1 if excess(_TEMPERATURES[at]) > 0 else 1
    while 0 <= at + step < len(_TEMPERATURES):
        here, there = _TEMPERATURES[at], _TEMPERATURES[at + step]
        if excess(here) * excess(there) <= 0:
            return float(brentq(excess, here, there, rtol=3e-3))
        at += step
    return float(_TEMPERATURES[at])
