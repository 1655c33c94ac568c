"""Freeze what the fixed-ε chains will use: their proposal, thinning and starting points."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from gregaria.inference.guide import draws, guide_for
from gregaria.inference.importance import Importance
from gregaria.inference.metropolis import Metropolis, Stepping, Tolerance
from gregaria.inference.mixture import Parts
from gregaria.inference.population import Population
from gregaria.inference.screen import Screen
from gregaria.inference.tails import Tails
from gregaria.inference.target import Target
from gregaria.inference.weights import truncated
from gregaria.lanes.seeds import new_key

_WALK_SCALES = 2.38 * 2.0 ** -np.arange(5)
_TRIALS = 16384
_HITS_PER_PROPOSAL = 0.45


@dataclass(frozen=True)
class Learned:
    parts: Parts
    screen: Screen
    hold: float
    repeats: int
    thin: int

    def sampler(self, target: Target, epsilon: float, thin: int | None = None) -> Importance:
        guide = guide_for(target, self.parts, self.screen)
        return Importance(guide, float(epsilon), self.hold, self.repeats, thin or self.thin)

    @property
    def stored(self) -> dict[str, Any]:
        numbers = {"hold": self.hold, "repeats": self.repeats, "thin": self.thin}
        return self.parts._asdict() | self.screen._asdict() | numbers

    @classmethod
    def restored(cls, values: Mapping[str, Any]) -> Self:
        parts, screen = ([values[name] for name in kind._fields] for kind in (Parts, Screen))
        return cls(Parts(*parts), Screen(*screen), values["hold"], values["repeats"], values["thin"])


@dataclass(frozen=True)
class RandomWalk:
    root: np.ndarray  # of a step's covariance
    thin: int

    def sampler(self, target: Target, epsilon: float, thin: int | None = None) -> Metropolis:
        return Metropolis(target, Stepping(self.root[None]), Tolerance(float(epsilon)), thin or self.thin)

    @property
    def stored(self) -> dict[str, Any]:
        return {"root": self.root, "thin": self.thin}

    @classmethod
    def restored(cls, values: Mapping[str, Any]) -> Self:
        return cls(values["root"], values["thin"])


def tune_learned(population: Population, parts: Parts, screen: Screen, epsilon: float) -> Learned:
    """Holds are scaled so that an iteration costs one simulation on average. Draws are half the
    autocorrelation time apart, or a sixth of the slowest tail's if that is more."""
    tails, guide = Tails(population, epsilon), guide_for(population.target, parts, screen)
    passing = _TRIALS / draws(guide, new_key(population.random), _TRIALS)[1]
    # One freak weight would shorten every hold, and the chains would then overspend their budget.
    hold = passing / float(truncated(population.weights[population.within(epsilon)]).sum())
    autocorrelation = max(tails.importance(guide) @ tails.weights / 2, tails.costs(guide).max() / 6)
    thin = math.ceil(hold * tails.evidence * autocorrelation)
    return Learned(parts, screen, hold, _repeats(population, epsilon), thin)


def _repeats(population: Population, epsilon: float) -> int:
    """As many as seldom give one proposal a second hit, which would be wasted."""
    theta = population.theta[population.posterior_rows(epsilon, _TRIALS)]
    hit_rate = (population.simulate(theta) <= epsilon).mean()
    return next((repeats for repeats in (8, 4, 2) if repeats * hit_rate < _HITS_PER_PROPOSAL), 1)


def tune_random_walk(population: Population, epsilon: float) -> RandomWalk:
    """The paper's sampler, with the posterior's covariance at the scale that moves furthest.

    Thinned by the autocorrelation time that its lag-1 autocorrelation implies, which is a lower bound.
    """
    target, random = population.target, population.random
    theta = population.theta[population.posterior_rows(epsilon, _TRIALS)]
    covariance = np.atleast_2d(np.cov(theta.T)) + np.diag((1e-3 * target.prior.width) ** 2)
    roots = [np.linalg.cholesky(covariance) * scale / math.sqrt(theta.shape[1]) for scale in _WALK_SCALES]
    progress = []
    for root in roots:
        jumps = random.standard_normal(theta.shape) @ root.T
        inside = ((target.prior.low <= theta + jumps) & (theta + jumps <= target.prior.high)).all(axis=1)
        made = jumps[inside][population.simulate((theta + jumps)[inside]) <= epsilon]
        progress.append(((made**2).sum(axis=0) / _TRIALS / np.diag(covariance)).min())
    best = int(np.argmax(progress))
    thin = math.ceil(4 / max(progress[best], 1e-5))
    return RandomWalk(roots[best], thin)
