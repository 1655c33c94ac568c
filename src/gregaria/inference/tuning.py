"""Freeze what the fixed-ε chains will use: their proposal, thinning and starting points."""

import math
from dataclasses import dataclass

import numpy as np

from gregaria.inference.chains import Sampler, Tolerance
from gregaria.inference.learning import Population
from gregaria.inference.mixture import Parts, densities, prepare, prior_only
from gregaria.inference.proposals import Proposal
from gregaria.inference.target import Target

_STEP_SHARE = 0.05
_SHORTEST_STEP = 0.3
_WALK_SCALES = 2.38 * 2.0 ** -np.arange(5)
_WALK_TRIALS = 16384


@dataclass(frozen=True)
class Tuning:
    parts: Parts
    steps: np.ndarray
    step_share: float
    shortest: float
    thin: int

    def sampler(self, target: Target, epsilon: float, thin: int | None = None) -> Sampler:
        proposal = Proposal(prepare(self.parts, target), self.step_share, self.steps, self.shortest)
        return Sampler(target, proposal, Tolerance(float(epsilon)), thin or self.thin)


def tune_learned(population: Population, parts: Parts, epsilon: float) -> Tuning:
    """An independence chain's autocorrelation time is about twice the mean importance weight, which the
    population gives without running one. Draws are thinned to a quarter of it."""
    near, target = population.within(epsilon), population.target
    weights = population.weights[near]
    under_proposal = 1 / densities(prepare(parts, target), target, population.theta[near])
    mean_weight = np.average(under_proposal, weights=weights) / weights.sum()
    return Tuning(parts, parts.roots, _STEP_SHARE, _SHORTEST_STEP, math.ceil(mean_weight / 2))


def tune_random_walk(population: Population, epsilon: float) -> Tuning:
    """The paper's sampler, with the posterior's covariance at the scale that moves furthest.

    Thinned by the autocorrelation time that its lag-1 autocorrelation implies, which is a lower bound.
    """
    target, random = population.target, population.random
    theta = population.theta[population.posterior_rows(epsilon, _WALK_TRIALS)]
    covariance = np.atleast_2d(np.cov(theta.T)) + np.diag((1e-3 * (target.high - target.low)) ** 2)
    roots = [np.linalg.cholesky(covariance) * scale / math.sqrt(theta.shape[1]) for scale in _WALK_SCALES]
    progress = []
    for root in roots:
        jumps = random.standard_normal(theta.shape) @ root.T
        inside = ((target.low <= theta + jumps) & (theta + jumps <= target.high)).all(axis=1)
        made = jumps[inside][population.simulate((theta + jumps)[inside]) <= epsilon]
        progress.append(((made**2).sum(axis=0) / _WALK_TRIALS / np.diag(covariance)).min())
    best = int(np.argmax(progress))
    thin = math.ceil(4 / max(progress[best], 1e-5))
    return Tuning(prior_only(theta.shape[1]), roots[best][None], 1.0, 1.0, thin)
