"""What a mixture costs in the tails of each marginal.

An independence chain's autocorrelation time for a region is about twice the mean importance weight there.
Convergence waits for the slowest 5% tail, so the mixture is tilted towards those, at the centre's expense.
"""

import numpy as np

from gregaria.inference.mixture import Parts, densities, densities_by_part, prepare
from gregaria.inference.population import Population
from gregaria.inference.weights import truncated

_TAIL = 0.07  # a little wider than the 5% that is judged, since its edge is only estimated
_CENTRE = 0.3  # the attention that points in no tail keep
_KEPT_WEIGHT = 0.3  # of each part's own, since the near misses are few
_REWEIGHTINGS = 30


class Tails:
    """Judged on the population's simulations within `epsilon`."""

    def __init__(self, population: Population, epsilon: float) -> None:
        near, self._target = population.within(epsilon), population.target
        self.theta, weights = population.theta[near], truncated(population.weights[near])
        self.weights, self.evidence = weights / weights.sum(), population.evidence(epsilon)
        shares = [_TAIL, 1 - _TAIL]
        self._low, self._high = np.quantile(
            self.theta, shares, axis=0, weights=weights, method="inverted_cdf"
        )
        members = self._members(self.theta)
        self._averaging = members * self.weights[:, None] / (self.weights @ members)

    def importance(self, parts: Parts) -> np.ndarray:
        """Each point's posterior density over the mixture's."""
        return 1 / (self.evidence * densities(prepare(parts, self._target), self._target, self.theta))

    def costs(self, parts: Parts) -> np.ndarray:
        return self.importance(parts) @ self._averaging

    def emphasis(self, parts: Parts, theta: np.ndarray) -> np.ndarray:
        """The factor by which a new mixture should favour each of these points."""
        attention = self.costs(parts) ** 2
        return np.sqrt(_CENTRE + self._members(theta) @ (attention / attention.sum()) / _TAIL)

    def reweigh(self, parts: Parts) -> Parts:
        """Shifts weight between the parts to lower the highest costs, and the overall mean with them."""
        mixture = prepare(parts, self._target)
        by_part = densities_by_part(mixture, self._target, self.theta) / parts.weights
        averaging = np.column_stack([self._averaging, 2 * self.weights])
        free = weights = parts.weights
        for _ in range(_REWEIGHTINGS):
            importance = 1 / (by_part @ weights + mixture.prior_share)
            costs = importance @ averaging
            free = free * ((averaging @ (costs / costs.max()) ** 3 * importance**2) @ by_part) ** 0.4
            free *= parts.weights.sum() / free.sum()
            weights = _KEPT_WEIGHT * parts.weights + (1 - _KEPT_WEIGHT) * free
        return parts._replace(weights=weights)

    def _members(self, theta: np.ndarray) -> np.ndarray:
        return np.column_stack([theta <= self._low, theta >= self._high])
