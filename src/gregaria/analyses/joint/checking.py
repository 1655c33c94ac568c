"""The checks of a joint posterior that need simulation."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from gregaria.analyses.joint.posterior import JointPosterior
from gregaria.analyses.joint.predictive import check_predictions
from gregaria.analyses.joint.problem import Problem
from gregaria.likelihood.calibration import calibrate
from gregaria.likelihood.learned import Likelihood

_REPLICAS, _FEWEST_REPLICAS, _MOST_REPLICA_BYTES = 1000, 400, 300_000_000


class Checked(NamedTuple):
    problem: Problem
    posterior: JointPosterior
    checks: pd.DataFrame
    group_sizes: pd.DataFrame
    likelihood: Likelihood


def check(
    problem: Problem, likelihood: Likelihood, posterior: JointPosterior, random: np.random.Generator
) -> Checked:
    """Simulates the whole study again from many draws, to test both the likelihood and the model."""
    total = posterior.diverged.size
    room = _MOST_REPLICA_BYTES // sum(series.counts.size for series in problem.scans.series)
    thinned = slice(None, None, -(-total // int(np.clip(room, _FEWEST_REPLICAS, _REPLICAS))))
    theta = posterior.theta.reshape(total, *posterior.theta.shape[2:])[thinned]
    estimates = np.hstack([posterior.mean.reshape(total, -1), posterior.effects.reshape(total, -1)])[thinned]
    replicas = [
        series.replicas(problem.process, theta[:, series.unit], random) for series in problem.scans.series
    ]
    bias, coverage = calibrate(likelihood, problem.scans, theta, replicas, estimates, random)
    checks, group_sizes = check_predictions(problem.scans, replicas)
    standing = replace(
        posterior.standing,
        centred=bool(likelihood.offsets.any()),
        bias=float(np.abs(bias).max()),
        coverage=float(coverage.min()),
        misfits=checks["check"][checks["fails"]].tolist(),
    )
    return Checked(problem, replace(posterior, standing=standing), checks, group_sizes, likelihood)
