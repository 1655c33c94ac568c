"""The little that the figures need of one posterior, so that only one is ever in memory."""

from dataclasses import dataclass

import numpy as np
from scipy import ndimage, stats

from gregaria.diagnostics.density import POINTS, bounded_density
from gregaria.diagnostics.halves import FULL, HIGH, mirrored_pair, split
from gregaria.inference.fit.posterior import Fit, Posterior

CURVE_POINTS = 128
_JOINT_BINS = 64
_RANK_BINS = 5
_ANNEALING_POINTS = 100
_FEWEST_EFFECTIVE = 50  # draws assumed in smoothing, however poorly the chains mixed


@dataclass(frozen=True)
class Glance:
    fit: Fit
    chains: int
    draws: int  # a chain
    annealing_chains: int
    annealing: np.ndarray  # (3, point): the 5th, 50th and 95th percentiles of the annealing chains' ε
    ranked: str  # the parameter that mixed worst
    ranks: np.ndarray  # (chain, bin): its share of each fifth of all draws, over an equal share
    densities: dict[str, np.ndarray]  # (2, point): of the full posterior, and the part of it in mfHigh
    joint: np.ndarray | None  # the density of (a_mf, a_fm)
    joint_bounds: tuple[float, ...]  # of a_fm, then of a_mf


def glance_at(posterior: Posterior, ranked: str, ess: float) -> Glance:
    fit, draws = posterior.fit, posterior.draws
    models = split(draws, fit.tied)
    epsilon = posterior.annealing["epsilon"]
    moments = np.linspace(0, epsilon.shape[1] - 1, _ANNEALING_POINTS).astype(int)
    joint = None
    joint_bounds: tuple[float, ...] = ()
    if pair := mirrored_pair(draws, fit.tied):
        bounds = [fit.priors[name] for name in pair]
        counts = np.histogram2d(draws[pair[0]].ravel(), draws[pair[1]].ravel(), _JOINT_BINS, bounds)[0]
        joint, joint_bounds = ndimage.gaussian_filter(counts, 1.5), (*bounds[1], *bounds[0])
    return Glance(
        fit=fit,
        chains=models[FULL].shape[0],
        draws=models[FULL].shape[1],
        annealing_chains=len(epsilon),
        annealing=np.quantile(epsilon[:, moments], [0.05, 0.5, 0.95], axis=0, method="nearest"),
        ranked=ranked,
        ranks=_ranks(draws[ranked]),
        densities={name: _densities(v, fit.priors[name], models.get(HIGH), ess) for name, v in draws.items()},
        joint=joint,
        joint_bounds=joint_bounds,
    )


def _ranks(chains: np.ndarray) -> np.ndarray:
    bins = (stats.rankdata(chains).reshape(chains.shape) - 0.5) * _RANK_BINS // chains.size
    return (bins[..., None] == np.arange(_RANK_BINS)).mean(axis=1) * _RANK_BINS


def _densities(chains: np.ndarray, bounds: list[float], high: np.ndarray | None, ess: float) -> np.ndarray:
    """Each half is smoothed by itself, so that the two add up to the whole."""

    def part(members: np.ndarray) -> np.ndarray:
        if members.sum() < 2:
            return np.zeros(POINTS)
        size = np.fmax(members.mean() * ess, _FEWEST_EFFECTIVE)
        return members.mean() * bounded_density(chains[members], bounds, size).y

    if high is None:
        curves = [part(np.ones(chains.shape, bool)), np.zeros(POINTS)]
    else:
        curves = [(upper := part(high)) + part(~high), upper]
    return np.reshape(curves, (2, CURVE_POINTS, -1)).mean(axis=2)
