"""Learn the tolerance and the proposal from the annealing chains, by adaptive importance sampling.

The annealing chains find the basins but weigh them poorly. Each round here draws from the mixture so far,
and refits it to the near misses of all rounds. The best proposal goes as prior × √likelihood (Alsing,
Wandelt & Feeney 2018). Nothing simulated here becomes a draw of the posterior.
"""

from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np

from gregaria.inference.mixture import Mixture, Parts, densities, draws_within_prior, prepare
from gregaria.inference.mixture_fit import fit_mixture, resample
from gregaria.inference.target import Target
from gregaria.lanes.keys import subkeys

Distances = Callable[[np.ndarray, np.ndarray], np.ndarray]  # of one simulation for each theta and key

_ROUND_SHARES = np.array([1, 1, 1, 2, 2, 3]) / 10
_KEPT_SHARE = 0.15  # of a round's simulations, the nearest
_FITTED_POINTS = 2500  # effective; the fit's own tolerance is widened until it has so many
_LEAST_WIDENING = 1.3
_HIT_RATE_SIMULATIONS = 16384


@dataclass
class Population:
    """The near misses of every round, weighed as draws from all the rounds' mixtures together."""

    target: Target
    distances_of: Distances
    random: np.random.Generator
    rounds: list[tuple[Mixture, int]] = field(default_factory=list)
    reach: float = np.inf  # every simulation nearer than this is kept

    def __post_init__(self) -> None:
        self.theta, self.keys = np.empty((0, len(self.target.low))), np.empty(0, np.uint64)
        self.distance, self.weights = np.empty(0), np.empty(0)

    def new_key(self) -> np.uint64:
        return self.random.integers(2**64, dtype=np.uint64)

    def simulate(self, theta: np.ndarray) -> np.ndarray:
        return self.distances_of(theta, subkeys(self.new_key(), len(theta)))

    def add_round(self, parts: Parts, count: int, needed: float) -> None:
        mixture = prepare(parts, self.target)
        theta, tries = draws_within_prior(mixture, self.target, self.new_key(), count)
        keys = subkeys(self.new_key(), count)
        self.rounds.append((mixture, tries))
        distance = np.append(self.distance, self.distances_of(theta, keys))
        self.reach = min(self.reach, max(np.quantile(distance[-count:], _KEPT_SHARE), needed))
        kept = np.flatnonzero(distance <= self.reach)
        kept = kept[np.argsort(distance[kept], kind="stable")]
        self.distance = distance[kept]
        self.theta, self.keys = np.concatenate([self.theta, theta])[kept], np.append(self.keys, keys)[kept]
        self.weights = 1 / sum(n * densities(used, self.target, self.theta) for used, n in self.rounds)

    def within(self, epsilon: float) -> slice:
        return slice(np.searchsorted(self.distance, epsilon, side="right"))

    def epsilon_with(self, points: float) -> float:
        """The least tolerance within which there are so many effective draws, or else the best there is."""
        sizes = np.cumsum(self.weights) ** 2 / np.cumsum(self.weights**2)
        return float(self.distance[np.argmax(sizes >= min(points, sizes.max()))])

    def posterior_rows(self, epsilon: float, count: int) -> np.ndarray:
        return resample(self.weights[self.within(epsilon)], count, self.random)

    def fit(self, epsilon: float) -> Parts:
        near = self.within(max(_LEAST_WIDENING * epsilon, self.epsilon_with(_FITTED_POINTS)))
        theta, weights = self.theta[near], self.weights[near]
        posterior = prepare(fit_mixture(theta, weights, self.target, self.random), self.target)
        flattened = weights / densities(posterior, self.target, theta) ** 0.5
        return fit_mixture(theta, flattened, self.target, self.random)


def learn(
    population: Population,
    annealed: np.ndarray,
    least_epsilon: float,
    least_hit_rate: float,
    simulations: int,
) -> tuple[float, Parts]:
    """The tolerance, raised from `least_epsilon` only as far as the hit rate needs, and its mixture."""
    visited = np.unique(annealed, axis=0)
    parts = fit_mixture(visited, np.ones(len(visited)), population.target, population.random)
    epsilon = least_epsilon
    for share in _ROUND_SHARES:
        population.add_round(parts, int(share * simulations), needed=2 * epsilon)
        if least_hit_rate > 0:
            rows = population.posterior_rows(max(epsilon, population.epsilon_with(30)), _HIT_RATE_SIMULATIONS)
            again = population.simulate(population.theta[rows])
            epsilon = max(least_epsilon, float(np.quantile(again, least_hit_rate, method="higher")))
        parts = population.fit(epsilon)
    return epsilon, parts
