"""How well rival models predict each scan from all the others.

A learned likelihood is known only up to a function of the scan, which differs between models. So each model's
leave-one-out score is taken relative to that model at one typical value, its anchor, and one more network,
which learns to tell the models at their anchors apart, puts the scores on one scale.
"""

from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd
from scipy import special

from gregaria.analyses.joint.checking import Checked
from gregaria.likelihood.learned import Likelihood
from gregaria.likelihood.process import Shape
from gregaria.likelihood.scale import Scale
from gregaria.likelihood.scans import Scans
from gregaria.likelihood.training import BATCH, batches

_SHARE = 0.15  # of one model's simulations, spent on telling the models apart
_MOST_DRAWS = 1000


def held_out_scores(fits: Sequence[Checked], simulations: int, random: np.random.Generator) -> np.ndarray:
    """(model, scan): log predictive densities, less a term that all the models share. The scans must be the
    same."""
    scans = fits[0].problem.scans
    if len(fits) == 1:
        return np.zeros((1, scans.size))
    points = [_anchor(fit) for fit in fits]
    rivals = _Rivals(fits, points)
    judge, steps = Likelihood(rivals, scans.shapes, random), max(round(_SHARE * simulations / BATCH), 2)
    judge.train(batches(rivals, scans, rivals.propose, steps, random), steps)
    anchors = np.hstack(
        [judge.basis(s.shape, np.eye(len(fits))) @ judge.weights_by_scan(s).T for s in scans.series]
    )
    return anchors + [np.concatenate(list(_leave_one_out(*pair))) for pair in zip(fits, points, strict=True)]


def against_best(scans: Scans, scores: np.ndarray) -> pd.DataFrame:
    """Each model's total less the best model's, and the standard error of that difference."""
    behind = scores - scores[scores.sum(axis=1).argmax()]
    # Scans of one unit are not independent evidence, but a few units give no estimate of their spread.
    units = np.concatenate([[series.unit] * len(series.counts) for series in scans.series])
    by_unit = np.array([np.bincount(units, row) for row in behind])
    errors = [np.sqrt(parts.shape[1] * parts.var(axis=1)) for parts in (behind, by_unit)]
    return pd.DataFrame({"held_out": behind.sum(axis=1), "held_out_se": np.maximum(*errors)})


def _anchor(fit: Checked) -> np.ndarray:
    """The drawn values that best suit all the units at once. An average could fall off a curved ridge."""
    theta = fit.posterior.theta[:, :: -(-fit.posterior.theta.shape[1] // 50)].reshape(
        -1, len(fit.posterior.parameters)
    )
    theta = theta[:: -(-len(theta) // 5000)]
    return theta[fit.likelihood.pooled(fit.problem.scans)(theta).argmax()]


def _leave_one_out(fit: Checked, anchor: np.ndarray) -> Iterator[np.ndarray]:
    """By truncated importance sampling (Ionides 2008), relative to the likelihood at the anchor."""
    theta = fit.posterior.theta.reshape(-1, *fit.posterior.theta.shape[2:])
    theta = theta[:: -(-len(theta) // _MOST_DRAWS)]
    for series in fit.problem.scans.series:
        basis = fit.likelihood.basis(series.shape, np.vstack([anchor, theta[:, series.unit]])).astype(float)
        levels = (basis[1:] - basis[0]) @ fit.likelihood.weights_by_scan(series).T
        weights = np.minimum(-levels, special.logsumexp(-levels, axis=0) - 0.5 * np.log(len(levels)))
        yield special.logsumexp(weights + levels, axis=0) - special.logsumexp(weights, axis=0)


class _Rivals:
    """Models at their anchors, as one source of censuses whose parameters say which model it is."""

    def __init__(self, fits: Sequence[Checked], anchors: Sequence[np.ndarray]) -> None:
        self._models = [(fit.problem.process, anchor) for fit, anchor in zip(fits, anchors, strict=True)]
        self.slow = any(process.slow for process, _ in self._models)
        self.bounds = np.array([np.zeros(len(fits)), np.ones(len(fits))])
        self.scale = Scale(np.zeros(len(fits)))

    def acting(self, shape: Shape) -> np.ndarray:
        return np.ones(len(self._models), bool)

    def propose(self, shape: Shape, count: int, random: np.random.Generator) -> np.ndarray:
        return np.eye(len(self._models))[np.arange(count) % len(self._models)]

    def simulate(
        self, shape: Shape, theta: np.ndarray, samples: int, random: np.random.Generator
    ) -> np.ndarray:
        counts = np.empty((len(theta), samples, 2, shape.patches), np.uint8)
        for chosen, (process, anchor) in zip(theta.T > 0, self._models, strict=True):
            counts[chosen] = process.simulate(shape, np.tile(anchor, (chosen.sum(), 1)), samples, random)
        return counts
