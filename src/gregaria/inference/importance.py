"""The importance chain (Andral et al. 2022): it takes every proposal that hits, and holds it for as long
as its weight is due.

Metropolis-Hastings with the same proposals holds a state for a random time with that mean, and throws away
the hits that come meanwhile. This needs about half as many simulations. docs/sampler.md shows that it keeps
the target.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from gregaria.inference.chains import EPSILON, HELD_UNTIL, ITERATION, PARAMETERS, SIMULATIONS, Chains, accept
from gregaria.inference.guide import Guide, density, draw
from gregaria.inference.target import distance, simulate
from gregaria.lanes.arrays import copy
from gregaria.lanes.compiling import compiled
from gregaria.lanes.keys import subkey, uniform
from gregaria.lanes.program import WIDTH

_STARTING, _PROPOSING, _SIMULATING = range(3)  # a chain's separate keys
_BATCH = 4 * WIDTH


class Importance(NamedTuple):
    guide: Guide
    epsilon: float
    hold: float  # iterations for each hit, times the guide's density there
    repeats: int  # simulations of each proposal, which share out the cost of making it: a divisor of WIDTH
    thin: int

    @property
    def values(self) -> tuple[Any, ...]:
        return *self.guide.values, self.epsilon, self.hold, self.repeats, self.thin

    @staticmethod
    def loop() -> Callable[..., bool]:
        return _loop


def _loop(simulator: Any, sampler: Importance, chains: Chains, batches: int) -> bool:
    """Each batch is for the chain that is furthest behind."""
    guide, repeats = sampler.guide, sampler.repeats
    size, end = len(guide.target.prior.low), chains.draws.shape[1] * sampler.thin
    theta, statistics = np.empty((_BATCH, size)), np.empty((_BATCH, len(guide.target.observed)))
    keys, densities = np.empty(_BATCH, np.uint64), np.empty(_BATCH)
    for chain, state in enumerate(chains.states):
        if state[HELD_UNTIL] == 0:
            # In the long run a chain is as likely to be at any point of a hold as at its beginning.
            left = uniform(subkey(chains.keys[chain], _STARTING), 0)
            state[HELD_UNTIL] = left * sampler.hold / density(guide, state[PARAMETERS : PARAMETERS + size])
        _hold(sampler, chains, chain)
    for _ in range(batches):
        chain = int(chains.states[:, ITERATION].argmin())
        if chains.states[chain, ITERATION] >= end:
            return True
        key, done = chains.keys[chain], int(chains.states[chain, SIMULATIONS])
        for row in range(_BATCH):
            keys[row] = subkey(subkey(key, _SIMULATING), done + row)
            if row % repeats:
                copy(theta[row - 1], theta[row])
            else:
                densities[row] = draw(guide, subkey(subkey(key, _PROPOSING), done + row), theta[row])[0]
        simulate(simulator, theta, keys, statistics)
        _take_hits(sampler, chains, chain, theta, statistics, densities)
    return False


@compiled(_nrt=False)
def _take_hits(
    sampler: Importance,
    chains: Chains,
    chain: int,
    theta: np.ndarray,
    statistics: np.ndarray,
    densities: np.ndarray,
) -> None:
    state, target = chains.states[chain], sampler.guide.target
    for first in range(0, len(theta), sampler.repeats):
        if state[ITERATION] >= chains.draws.shape[1] * sampler.thin:
            chains.discarded[chain] += len(theta) - first
            return
        state[SIMULATIONS] += sampler.repeats
        hits, kept = 0, first
        for row in range(first, first + sampler.repeats):
            if distance(target, statistics[row]) <= sampler.epsilon:
                hits, kept = hits + 1, row
        if hits:
            accept(state, distance(target, statistics[kept]), theta[kept], statistics[kept])
            state[HELD_UNTIL] += hits * sampler.hold / densities[first]
            _hold(sampler, chains, chain)


@compiled(_nrt=False)
def _hold(sampler: Importance, chains: Chains, chain: int) -> None:
    """Record the draws that fall due while the state is held. The hold may outlast those asked for."""
    state = chains.states[chain]
    state[EPSILON] = sampler.epsilon
    until = int(min(state[HELD_UNTIL], chains.draws.shape[1] * sampler.thin))
    for index in range(int(state[ITERATION]) // sampler.thin, until // sampler.thin):
        state[ITERATION] = (index + 1) * sampler.thin
        copy(state, chains.draws[chain, index])
    state[ITERATION] = max(until, state[ITERATION])
