"""Removes a learned likelihood's mean score, which is zero for a true one.

Training leaves errors too slight to matter in one arena, but they add up over hundreds. Where the posterior
lies, the slope of the log-likelihood of simulated censuses should average to nothing. The weights that best
explain its average are found by least squares, and taken off each scan.

That says nothing of other places, where a large correction would invent a mode. So it is kept slight there.
"""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from gregaria.likelihood.learned import BASIS, Batch, Likelihood
from gregaria.likelihood.process import Shape
from gregaria.likelihood.scans import Scans
from gregaria.likelihood.training import Proposal

_DIRECTIONS = 3  # in which each census's slope is taken
_STEP = 0.03  # of the difference between two draws
_VALUES_ELSEWHERE = 2000
_LIKELY_ERROR = 0.02  # in a scan's log-likelihood, over the whole prior
# The most that a study's log-likelihood may change, as an SD over the posterior's surroundings.
_MOST_CHANGE, _MORE_PER_SCAN = 1.5, 0.001


def centre(
    likelihood: Likelihood,
    simulated: Iterable[Batch],
    draws: np.ndarray,
    surroundings: np.ndarray,
    elsewhere: Proposal,
    scans: Scans,
    random: np.random.Generator,
) -> None:
    """The censuses were simulated at the posterior's `draws`, over (draw, unit, parameter). `surroundings`
    are such draws of a tempered posterior, and `elsewhere` proposes values from further off."""
    scale, scaled = likelihood.scale, likelihood.scale.scaled(draws)
    # Slopes count by how far the posterior reaches, so that its loosest directions are not neglected.
    steps = _STEP * (scaled - random.permutation(scaled)).reshape(-1, scaled.shape[-1])
    products: dict[Shape, np.ndarray] = defaultdict(lambda: np.zeros((2 * BASIS + 1, 2 * BASIS + 1)))
    counts: dict[Shape, int] = defaultdict(int)
    by_kind: dict[Shape, np.ndarray] = defaultdict(lambda: np.zeros(2))
    for batch in simulated:
        step = random.choice(steps, (_DIRECTIONS, len(batch.theta)))
        ends = scale.natural(scale.scaled(batch.theta) + np.array([step, -step]))
        basis = likelihood.basis(batch.shape, ends.reshape(-1, ends.shape[-1])).reshape(
            *ends.shape[:3], BASIS
        )
        slopes, kinds = (basis[0] - basis[1]).astype(float), likelihood.scans_by_kind(batch)
        scores = np.vecdot(slopes, likelihood.weights_of_batch(batch))
        rows = np.dstack([slopes * kinds[:, :1], slopes * kinds[:, 1:], scores]).reshape(scores.size, -1)
        products[batch.shape] += rows.T @ rows
        counts[batch.shape] += len(rows)
        by_kind[batch.shape] += kinds.sum(axis=0)
    regressions = {}
    for shape, product in products.items():
        noise = product[-1, -1] / counts[shape]
        spread = np.cov(likelihood.basis(shape, elsewhere(shape, _VALUES_ELSEWHERE, random)).T)
        around = sum(
            len(series.counts) * likelihood.basis(shape, surroundings[:, series.unit])
            for series in scans.of_shape(shape)
        )
        regressions[likelihood.shapes.index(shape)] = _Regression(
            product,
            penalty=np.kron(np.eye(2), spread) * noise * BASIS / _LIKELY_ERROR**2,
            change=np.kron(by_kind[shape] / by_kind[shape].sum(), around),
        )
    strength = _least_strength(list(regressions.values()), _MOST_CHANGE + _MORE_PER_SCAN * scans.size)
    for index, regression in regressions.items():
        likelihood.offsets[index] += regression.offsets(strength).reshape(2, BASIS)


class _Regression(NamedTuple):
    """Of one shape's scores on its slopes."""

    product: np.ndarray
    penalty: np.ndarray
    change: np.ndarray  # of the study's log-likelihood at each draw of the surroundings, for each offset

    def offsets(self, strength: float) -> np.ndarray:
        penalised = self.product[:-1, :-1] + strength * self.penalty
        return np.linalg.lstsq(penalised, self.product[:-1, -1], rcond=1e-12)[0]


def _least_strength(regressions: Sequence[_Regression], most_change: float) -> float:
    strength = 1.0
    while np.std(sum(each.change @ each.offsets(strength) for each in regressions)) > most_change:
        strength *= 1.5
    return strength
