"""What a guide costs in the tails of each marginal.

An importance chain's autocorrelation time for a region is about the mean importance weight there.
Convergence waits for the slowest 5% tail, so the screen is tilted towards those, at the centre's expense.
"""

import numpy as np

from gregaria.inference.guide import Guide, densities
from gregaria.inference.population import Population
from gregaria.inference.screen import Screen
from gregaria.inference.weights import truncated

_TAIL = 0.07  # a little wider than the 5% that is judged, since its edge is only estimated
_CENTRE = 0.3  # the attention that points in no tail keep


class Tails:
    """Judged on the population's simulations within `epsilon`."""

    def __init__(self, population: Population, epsilon: float) -> None:
        near, self._target = population.within(epsilon), population.target
        self.theta, weights = population.theta[near], truncated(population.weights[near])
        self.weights, self.evidence = weights / weights.sum(), population.evidence(epsilon)
        self._edges = np.quantile(self.theta, [_TAIL, 1 - _TAIL], 0, weights=weights, method="inverted_cdf")
        members = np.column_stack([self.theta <= self._edges[0], self.theta >= self._edges[1]])
        self._averaging = members * self.weights[:, None] / (self.weights @ members)

    def importance(self, guide: Guide) -> np.ndarray:
        """Each point's posterior density over the guide's."""
        return 1 / (self.evidence * densities(guide, self.theta))

    def costs(self, guide: Guide) -> np.ndarray:
        return self.importance(guide) @ self._averaging

    def tilted(self, screen: Screen, guide: Guide) -> Screen:
        """Towards the tails in which the guide costs most."""
        attention, target = self.costs(guide).reshape(2, -1) ** 2, self._target
        return screen._replace(
            edges=(self._edges - target.prior.low) / target.prior.width,
            emphasis=attention / (attention.sum() * _TAIL * _CENTRE),
        )
