"""Studies made from arrays, and exact posteriors to hold them against."""

from dataclasses import replace

import numpy as np
from scipy import special, stats

from gregaria.analyses.joint.brief import Brief
from gregaria.analyses.joint.problem import problem_of
from gregaria.likelihood.scans import Scans
from gregaria.study.census import Treatment
from gregaria.study.design.settings import CovariateRoles
from gregaria.study.model_settings import Model

QUICK = {"simulations": 10_000, "budget": 0, "chains": 2, "draws": 20, "most_thinning": 1}


def treatment(name, males, females, counts, covariates=None, **details):
    labels, adjacent = tuple(map(str, range(len(counts)))), np.arange(len(counts)) > 0
    return Treatment(
        name, males, females, np.asarray(counts, np.uint8), labels, adjacent, covariates or {}, **details
    )


def blank(name, males, females, patches, samples, **covariates):
    return treatment(name, males, females, np.zeros((samples, 2, patches)), covariates)


def problem(treatments, roles=None, spread=0.25, interactions=(), **model):
    model = Model(**{"fit_pace": False} | model)
    return problem_of(Brief(treatments, model, CovariateRoles(**roles or {}), {}, spread, interactions, 0))


def simulated(design, theta, random):
    """The same design, with one run of the simulator for each series. `theta` is (unit, parameter)."""
    series = [
        replace(s, counts=design.process.simulate(s.shape, theta[[s.unit]], len(s.counts), random)[0])
        for s in design.scans.series
    ]
    return replace(design, scans=Scans(series))


def exact_moments(log_likelihood, bounds, near, count, random):
    """The mean, the SD and the effective number of draws, by importance sampling from wide of `near`."""
    low, high = bounds
    probits = special.ndtri(((near - low) / (high - low)).clip(1e-4, 1 - 1e-4))
    proposal = stats.multivariate_t(probits.mean(axis=0), 1.3 * np.cov(probits.T), df=5, seed=random)
    probits = proposal.rvs(count).reshape(count, -1)
    theta = low + (high - low) * special.ndtr(probits)
    levels = np.nan_to_num(log_likelihood(theta), nan=-np.inf)
    weights = special.softmax(levels - 0.5 * (probits**2).sum(axis=1) - proposal.logpdf(probits))
    mean = weights @ theta
    return mean, np.sqrt(weights @ (theta - mean) ** 2), 1 / (weights @ weights)
