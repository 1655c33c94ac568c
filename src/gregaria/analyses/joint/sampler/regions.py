"""Leaps between the regions that the chains have visited.

Where preferences are moderate the posterior has mirrored modes, each with effects of its own. A jump of the
mean alone almost never lands in the other. A leap moves the mean and the effects together, to the point that
lies in another region as the present one does in its own.
"""

import math
from typing import NamedTuple

import numpy as np
from scipy.cluster.vq import kmeans2

from gregaria.analyses.joint.sampler.density import Hierarchy, log_density
from gregaria.lanes.arrays import copy
from gregaria.lanes.compiling import compiled
from gregaria.lanes.keys import subkey, uniform
from gregaria.likelihood.surface import Surface

_REGIONS, _LEAPS = 8, 4
_MOST_MOVED = 64  # coordinates
_DRAWS_PER_COORDINATE = 3  # the fewest that give a region its shape
_FREEDOM = 8


class Regions(NamedTuple):
    """A mixture of Student-t parts over the first coordinates of a position."""

    shares: np.ndarray
    centres: np.ndarray
    roots: np.ndarray  # of each covariance
    whitening: np.ndarray  # their inverses
    log_heights: np.ndarray


def regions_of(model: Hierarchy, positions: np.ndarray, random: np.random.Generator) -> Regions | None:
    """Clusters the draws by their mean. None if they are too few."""
    size = len(model.effect_sd)
    moved = positions[:, : min((1 + model.columns.shape[1]) * size, _MOST_MOVED)]
    fewest = _DRAWS_PER_COORDINATE * (moved.shape[1] + 1)
    if len(np.unique(moved[:, 0])) < _REGIONS * fewest:
        return None
    _, labels = kmeans2(moved[:, :size], _REGIONS, minit="++", rng=random)
    groups = [moved[labels == label] for label in np.flatnonzero(np.bincount(labels) >= fewest)]
    # A region in which a chain stuck has no width of its own.
    floor = 1e-6 * np.diag(moved.var(axis=0))
    values, axes = np.linalg.eigh([np.cov(group.T) + floor for group in groups])
    # Symmetric roots turn a point as little as they can, and so keep what the unmoved coordinates depend on.
    roots = (axes * np.sqrt(values)[:, None]) @ axes.mT
    shares = np.array([len(group) for group in groups]) / sum(map(len, groups))
    centres = np.array([group.mean(axis=0) for group in groups])
    log_heights = np.log(shares) - np.log(values).sum(axis=1) / 2
    return Regions(shares, centres, roots, np.ascontiguousarray(np.linalg.inv(roots)), log_heights)


@compiled(uses=Surface)
def leap(model: Hierarchy, surface: Surface, regions: Regions, position: np.ndarray, key: np.uint64) -> None:
    """Metropolis-Hastings moves. The region left is drawn by its part of the mixture's density here, and the
    region entered by its share. With the map's Jacobian, the Hastings ratio is then that of the density."""
    slope, proposal, moved = np.empty(len(position)), position.copy(), regions.centres.shape[1]
    level = log_density(model, surface, position, slope)
    for attempt in range(_LEAPS):
        own = subkey(key, attempt)
        whitened, parts = _locate(regions, position[:moved])
        left, entered = _choose(parts, uniform(own, 0)), _choose(regions.shares, uniform(own, 1))
        copy(regions.centres[entered] + np.dot(regions.roots[entered], whitened[left]), proposal[:moved])
        proposed = log_density(model, surface, proposal, slope)
        hastings = parts.sum() / _locate(regions, proposal[:moved])[1].sum()
        if math.log(uniform(own, 2)) < proposed - level + math.log(hastings):
            level = proposed
            copy(proposal, position)


@compiled
def _locate(regions: Regions, point: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The point in each region's own units, and each part's density there, up to a common factor."""
    whitened, parts = np.empty(regions.centres.shape), np.empty(len(regions.shares))
    tallest = regions.log_heights.max()
    for region in range(len(parts)):
        copy(np.dot(regions.whitening[region], point - regions.centres[region]), whitened[region])
        misfit = math.log1p(np.dot(whitened[region], whitened[region]) / _FREEDOM)
        parts[region] = math.exp(regions.log_heights[region] - tallest - (_FREEDOM + len(point)) / 2 * misfit)
    return whitened, parts


@compiled
def _choose(weights: np.ndarray, share: float) -> int:
    ends = np.cumsum(weights)
    return int(np.searchsorted(ends, share * ends[-1]))
