"""Fit a mixture to weighted points by expectation-maximisation."""

import numpy as np

from gregaria.inference.mixture import MOST_PARTS, Parts
from gregaria.inference.target import Target

PRIOR_SHARE = 0.03
_POINTS_PER_PART = 30
_MOST_POINTS = 8000
_ITERATIONS = 20
_SHRINKAGE = 3  # as if each part had this many more points, spread by _BROAD
_BROAD = 0.06  # of the prior's width


def effective_size(weights: np.ndarray) -> float:
    return float(weights.sum() ** 2 / (weights**2).sum()) if weights.any() else 0.0


def resample(weights: np.ndarray, count: int, random: np.random.Generator) -> np.ndarray:
    """Systematic resampling: the indices of `count` points, each as often as its weight is due."""
    ends = np.cumsum(weights)
    return np.searchsorted(ends, (np.arange(count) + random.random()) / count * ends[-1])


def fit_mixture(theta: np.ndarray, weights: np.ndarray, target: Target, random: np.random.Generator) -> Parts:
    """Gaussian parts; used as Student-t, they are wider than the points, as a proposal should be."""
    # One freak weight must not pull the whole fit its way (Ionides 2008).
    weights = np.minimum(weights, weights.mean() * np.sqrt(len(weights)))
    points = effective_size(weights)
    chosen, repeats = np.unique(resample(weights, _MOST_POINTS, random), return_counts=True)
    width = target.high - target.low
    x, weights = (theta[chosen] - target.low) / width, repeats * (points / _MOST_POINTS)
    size, count = x.shape[1], int(np.clip(points // _POINTS_PER_PART, 1, MOST_PARTS))
    products = (x[:, :, None] * x[:, None, :]).reshape(len(x), -1)

    means = x[random.choice(len(x), count, replace=False, p=weights / weights.sum())]
    covariances, shares = np.tile(np.eye(size) * _BROAD**2, (count, 1, 1)), np.ones(count)
    for _ in range(_ITERATIONS):
        precisions = np.linalg.inv(covariances)
        pulls = np.einsum("kij,kj->ki", precisions, means)
        heights = np.log(shares) - (np.linalg.slogdet(covariances)[1] + (pulls * means).sum(axis=1)) / 2
        logs = x @ pulls.T - products @ (precisions.reshape(count, -1).T / 2) + heights
        owned = np.exp(np.maximum(logs - logs.max(axis=1, keepdims=True), -60).astype(np.float32)).astype(
            float
        )
        owned *= (weights / owned.sum(axis=1))[:, None]
        shares = owned.sum(axis=0)
        means = owned.T @ x / shares[:, None]
        scatter = (owned.T @ products).reshape(count, size, size)
        scatter -= shares[:, None, None] * means[:, :, None] * means[:, None, :]
        covariances = (scatter + _SHRINKAGE * _BROAD**2 * np.eye(size)) / (shares + _SHRINKAGE)[:, None, None]
    return Parts(
        shares / shares.sum() * (1 - PRIOR_SHARE),
        target.low + means * width,
        np.linalg.cholesky(covariances) * width[:, None],
    )
