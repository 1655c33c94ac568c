"""Freeze what the fixed-ε chains will use: their proposal, thinning and starting points."""

import math
from dataclasses import dataclass

import numpy as np

from gregaria.inference.chains import Sampler, Tolerance
from gregaria.inference.mixture import Parts, prepare, prior_only
from gregaria.inference.population import Population
from gregaria.inference.proposals import Proposal, Stepping, straight_steps
from gregaria.inference.tails import Tails
from gregaria.inference.target import Target

_STEP_SHARE = 0.8
_STICKY = 4  # an importance weight this many times the mean has half that share
_LONGEST_STEP = 0.15  # of the prior's width
_SHORTEST_STEP = 0.2
_WALK_SCALES = 2.38 * 2.0 ** -np.arange(5)
_WALK_TRIALS = 16384


@dataclass(frozen=True)
class Tuning:
    parts: Parts
    stepping: Stepping
    thin: int

    def sampler(self, target: Target, epsilon: float, thin: int | None = None) -> Sampler:
        proposal = Proposal(prepare(self.parts, target), self.stepping)
        return Sampler(target, proposal, Tolerance(float(epsilon)), thin or self.thin)


def tune_learned(population: Population, parts: Parts, epsilon: float) -> Tuning:
    """Thinned to an eighth of the slowest tail's autocorrelation time, which is known without a chain."""
    tails, target = Tails(population, epsilon), population.target
    mean_weight = tails.importance(parts) @ tails.weights
    kinds = np.concatenate([parts.roots, straight_steps(_LONGEST_STEP * (target.high - target.low))])
    stepping = Stepping(kinds, _SHORTEST_STEP, _STEP_SHARE, 1 / (_STICKY * mean_weight * tails.evidence))
    return Tuning(parts, stepping, math.ceil(tails.costs(parts).max() / 4))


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
    return Tuning(prior_only(theta.shape[1]), Stepping(roots[best][None], 1.0, 1.0), thin)
