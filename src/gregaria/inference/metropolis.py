"""The ABC Metropolis loop of Marjoram et al. (2003), for annealing and for the paper's random walk.

Iteration i of a chain draws its random numbers from the chain's key and i alone. So the lanes can be
filled with each chain's next proposals as if all will be rejected, and those that an acceptance makes
stale can be thrown away.
"""

import math
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from gregaria.inference.chains import (
    ACCEPTANCES,
    DISTANCE,
    EPSILON,
    ITERATION,
    PARAMETERS,
    SIMULATIONS,
    Chains,
    accept,
)
from gregaria.inference.mixture import displace
from gregaria.inference.target import Target, distance, draw_from_prior, simulate, within_prior
from gregaria.lanes.arrays import copy
from gregaria.lanes.compiling import compiled
from gregaria.lanes.keys import fill_normal, subkey, uniform
from gregaria.lanes.program import WIDTH

_PROPOSING, _SIMULATING, _TOLERATING = range(3)  # an iteration's separate keys
_STALE_SHARE = 0.04
_MOST_VECTORS = 16  # of WIDTH lanes, in a batch
_LONGEST_SEARCH = 2000  # proposals outside the prior that a chain may pass over in one batch


class Tolerance(NamedTuple):
    """Fixed at `epsilon` or, where `mean` is positive, part of the state under an exponential pseudo-prior
    (Bortot et al. 2007). Its mean then falls from `first_mean` over the first `cooling` iterations."""

    epsilon: float = 0.0
    mean: float = 0.0
    first_mean: float = 0.0
    cooling: int = 0


class Stepping(NamedTuple):
    kinds: np.ndarray  # (kind, parameter, parameter): lower triangular, one picked at random for each step
    shortest: float = 1.0  # a step is shrunk by a factor between this and 1, uniform in its logarithm
    share: float = 1.0  # of the proposals. The rest are draws from the prior, which are symmetric too


class Metropolis(NamedTuple):
    target: Target
    stepping: Stepping
    tolerance: Tolerance
    thin: int

    @property
    def values(self) -> tuple[Any, ...]:
        return *self.target.values, *self.stepping, *self.tolerance, self.thin

    @staticmethod
    def loop() -> Callable[..., bool]:
        return _loop


def _loop(simulator: Any, sampler: Metropolis, chains: Chains, batches: int) -> bool:
    target, states = sampler.target, chains.states
    size, end = len(target.prior.low), chains.draws.shape[1] * sampler.thin
    room = WIDTH * max(len(states) // WIDTH + 1, _MOST_VECTORS)
    theta, statistics = np.empty((room, size)), np.empty((room, len(target.observed)))
    keys, iterations, normals = np.empty(room, np.uint64), np.empty(room, np.int64), np.empty(size)
    first, searched = np.zeros(len(states) + 1, np.int64), np.empty(len(states), np.int64)
    for _ in range(batches):
        running, simulations, acceptances = 0, 1.0, 1.0
        for state in states:
            running += state[ITERATION] < end
            simulations, acceptances = simulations + state[SIMULATIONS], acceptances + state[ACCEPTANCES]
        if running == 0:
            return True
        # Large batches share the simulator's fixed costs, but an acceptance spoils more of them.
        worthwhile = int(2 * _STALE_SHARE * running * simulations / acceptances) // WIDTH
        free = WIDTH * max((running - 1) // WIDTH + 1, min(worthwhile, _MOST_VECTORS))
        for chain in range(len(states)):
            start, share, key = first[chain], 0, chains.keys[chain]
            if states[chain, ITERATION] < end:
                share, running = free // running, running - 1
            found, searched[chain] = _look_ahead(
                sampler, key, states[chain], end, normals, theta[start : start + share], iterations[start:]
            )
            first[chain + 1], free = start + found, free - found
            for row in range(start, start + found):
                keys[row] = subkey(subkey(key, iterations[row]), _SIMULATING)
        filled = first[-1]
        simulate(simulator, theta[:filled], keys[:filled], statistics[:filled])
        for chain in range(len(states)):
            rows = slice(first[chain], first[chain + 1])
            _settle(sampler, chains, chain, theta[rows], statistics[rows], iterations[rows], searched[chain])
    return False


@compiled(_nrt=False)
def _look_ahead(
    sampler: Metropolis,
    key: np.uint64,
    state: np.ndarray,
    end: int,
    normals: np.ndarray,
    out: np.ndarray,
    iterations: np.ndarray,
) -> tuple[int, int]:
    """Collect the next proposals that lie within the prior; no others need simulating.

    Returns how many rows they fill, and the iteration at which the search stopped.
    """
    theta, (kinds, shortest, share) = state[PARAMETERS : PARAMETERS + out.shape[1]], sampler.stepping
    iteration, found = int(state[ITERATION]), 0
    last = min(end, iteration + _LONGEST_SEARCH)
    while iteration < last and found < len(out):
        own = subkey(subkey(key, iteration), _PROPOSING)
        if uniform(own, 0) < share:
            fill_normal(subkey(own, 1), normals)
            kind = kinds[int(uniform(own, 2) * len(kinds))]
            displace(theta, kind, normals, math.pow(shortest, uniform(own, 3)), out[found])
        else:
            draw_from_prior(sampler.target, subkey(own, 1), out[found])
        iterations[found] = iteration
        found += within_prior(sampler.target, out[found])
        iteration += 1
    return found, iteration


@compiled(_nrt=False)
def _settle(
    sampler: Metropolis,
    chains: Chains,
    chain: int,
    theta: np.ndarray,
    statistics: np.ndarray,
    iterations: np.ndarray,
    searched: int,
) -> None:
    """Take the chain through its simulated proposals, up to the first that is accepted."""
    state, key = chains.states[chain], chains.keys[chain]
    for row, iteration in enumerate(iterations):
        _stay(sampler, chains, chain, iteration)
        state[SIMULATIONS] += 1
        reached = distance(sampler.target, statistics[row])
        if reached <= _epsilon(sampler.tolerance, key, iteration, state[DISTANCE]):
            accept(state, reached, theta[row], statistics[row])
            chains.discarded[chain] += len(iterations) - row - 1
            searched = iteration + 1
            break
    _stay(sampler, chains, chain, searched)


@compiled(_nrt=False, forceinline=True)
def _stay(sampler: Metropolis, chains: Chains, chain: int, until: int) -> None:
    """Repeat the state up to iteration `until`, recording the draws that fall due."""
    state = chains.states[chain]
    for index in range(int(state[ITERATION]) // sampler.thin, until // sampler.thin):
        state[ITERATION] = due = (index + 1) * sampler.thin
        state[EPSILON] = _epsilon(sampler.tolerance, chains.keys[chain], due, state[DISTANCE])
        copy(state, chains.draws[chain, index])
    state[ITERATION] = until


@compiled(_nrt=False)
def _epsilon(tolerance: Tolerance, key: np.uint64, iteration: int, current: float) -> float:
    """Given the current distance, a free ε is that plus an exponential variate: a Gibbs step."""
    if tolerance.mean == 0:
        return tolerance.epsilon
    mean = tolerance.mean
    if iteration < tolerance.cooling:
        mean *= math.pow(tolerance.first_mean / mean, 1 - iteration / tolerance.cooling)
    return current - mean * math.log(uniform(subkey(key, iteration), _TOLERATING))
