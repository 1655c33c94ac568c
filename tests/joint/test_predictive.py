"""The replicas behind the predictive checks."""

from dataclasses import replace

import numpy as np

from gregaria.analyses.joint.predictive import check_predictions
from gregaria.likelihood.scans import Scans
from tests.joint.studies import blank, problem

SLOW = problem([blank("A", 0, 12, 4, 8)], moves_per_sample=2)
OVER_A_NIGHT = replace(SLOW.scans.series[0], adjacent=np.arange(8) % 4 > 0)
THETA = np.zeros((1000, 3))


def test_a_replica_forgets_its_groups_over_a_gap():
    """The correlations have a standard error of at most 0.032, so luck fails this under once in 100,000."""
    counts = OVER_A_NIGHT.replicas(SLOW.process, THETA, np.random.default_rng(0))[:, :, 1, 0]
    lagged = np.corrcoef(counts.T).diagonal(1)
    assert abs(lagged[3]) < 0.15 and np.delete(lagged, 3).min() > 0.5


def test_replicas_of_independent_scans_are_independent_though_animals_barely_move():
    study = problem([blank("A", 6, 6, 4, 8)])
    theta = np.tile([0, -9, -9, 0, 0, 0, 0.0], (1000, 1))
    counts = study.scans.series[0].replicas(study.process, theta, np.random.default_rng(0))[:, :, 1, 0]
    assert np.abs(np.corrcoef(counts.T) - np.eye(8)).max() < 0.18


def test_a_difference_between_days_that_the_model_lacks_fails_a_check():
    counts = np.zeros_like(OVER_A_NIGHT.counts)
    counts[4:, 1] = 3
    replicas = OVER_A_NIGHT.replicas(SLOW.process, THETA, np.random.default_rng(0))
    checks, _ = check_predictions(Scans([replace(OVER_A_NIGHT, counts=counts)]), [replicas])
    assert checks.set_index("check")["fails"]["variance of females on patches"]
