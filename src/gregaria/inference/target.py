"""What is being fitted: a box of uniform priors, and the distance of a simulation from the data."""

from typing import Any, NamedTuple

import numpy as np
from numba.extending import overload

from gregaria.lanes.compiling import compiled
from gregaria.lanes.keys import uniform


class Prior(NamedTuple):
    """The parameters are independent, and each is uniform between its bounds."""

    low: np.ndarray
    high: np.ndarray

    @property
    def width(self) -> np.ndarray:
        return self.high - self.low


class Target(NamedTuple):
    """`observed` and `inverse_scale` have an entry for each statistic in the simulator's summary."""

    prior: Prior
    observed: np.ndarray
    inverse_scale: np.ndarray  # 0 leaves a statistic out

    @property
    def values(self) -> tuple[np.ndarray, ...]:
        return *self.prior, self.observed, self.inverse_scale


def simulate(simulator: Any, theta: np.ndarray, keys: np.ndarray, out: np.ndarray) -> None:
    """Fill each row of `out` with the statistics for that row of theta and its key.

    A simulator is any NamedTuple whose static `compiled_simulate()` returns a numba function of this form.
    """
    simulator.compiled_simulate()(simulator, theta, keys, out)


@overload(simulate)
def _simulate_in_compiled_code(simulator, theta, keys, out):  # type: ignore[no-untyped-def]
    function = simulator.instance_class.compiled_simulate()
    return lambda simulator, theta, keys, out: function(simulator, theta, keys, out)


@compiled(_nrt=False)
def distance(target: Target, statistics: np.ndarray) -> float:
    """The sum of squared standardised differences. This is the one place where NaN becomes a miss."""
    total = 0.0
    for index in range(len(statistics)):
        if target.inverse_scale[index] > 0:
            total += ((statistics[index] - target.observed[index]) * target.inverse_scale[index]) ** 2
    return total if total < np.inf else np.inf


@compiled
def distances(target: Target, statistics: np.ndarray) -> np.ndarray:
    out = np.empty(len(statistics))
    for row in range(len(statistics)):
        out[row] = distance(target, statistics[row])
    return out


@compiled(_nrt=False)
def draw_from_prior(target: Target, key: np.uint64, out: np.ndarray) -> None:
    low, high = target.prior
    for index in range(len(out)):
        out[index] = low[index] + (high[index] - low[index]) * uniform(key, index)


@compiled(_nrt=False)
def within_prior(target: Target, theta: np.ndarray) -> bool:
    inside = True
    for index in range(len(theta)):
        inside &= (target.prior.low[index] <= theta[index]) & (theta[index] <= target.prior.high[index])
    return inside
