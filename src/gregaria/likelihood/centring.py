"""Removes a learned likelihood's mean score, which is zero for a true one.

Training leaves errors too slight to matter in one arena, but they add up over hundreds. Where the posterior
lies, the slope of the log-likelihood of simulated censuses should average to nothing. The weights that best
explain its average are found by least squares, and taken off each scan.

That says nothing of other places, where a large correction would invent a mode. So it is kept slight there.
"""

from collections import defaultdict
from collections.abc import Iterable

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
    for shape, product in products.items():
        noise = product[-1, -1] / counts[shape]
        spread = np.cov(likelihood.basis(shape, elsewhere(shape, _VALUES_ELSEWHERE, random)).T)
        penalty = np.kron(np.eye(2), spread) * noise * BASIS / _LIKELY_ERROR**2
        own = scans.of_shape(shape)
        around = sum(len(s.counts) * likelihood.basis(shape, surroundings[:, s.unit]) for s in own)
        change = np.kron(by_kind[shape] / by_kind[shape].sum(), around)
        most = sum(len(series.counts) for series in own) * (_MOST_CHANGE / scans.size + _MORE_PER_SCAN)
        offsets = _restrained(product, penalty, change, most)
        likelihood.offsets[likelihood.shapes.index(shape)] += offsets.reshape(2, BASIS)


def _restrained(product: np.ndarray, penalty: np.ndarray, change: np.ndarray, most: float) -> np.ndarray:
    """Ridge regression, with the penalty raised until the SD of `change @ offsets` is small enough."""
    for strength in 1.5 ** np.arange(60):
        offsets = np.linalg.lstsq(product[:-1, :-1] + strength * penalty, product[:-1, -1], rcond=1e-12)[0]
        if (change @ offsets).std() <= most:
            break
    return offsets
