"""Short runs all over the prior, frozen corners included, against simulators written another way."""

from pathlib import Path

import numpy as np
import pytest
from scipy import stats

from benchmarks import yardstick
from gregaria import Arena, Law, simulate
from gregaria.lanes.keys import subkeys
from gregaria.lanes.seeds import key_of
from gregaria.patches.simulator import Simulator
from tests.patches import references

EXPONENTIAL = Law.read(Path(__file__).parents[2] / "examples" / "laws" / "exponential.py")


def from_prior(count, corners=False):
    theta = np.random.default_rng(5).uniform(-10, 10, (count, 7))
    return np.sign(theta) * 10 if corners else theta


def assert_exchangeable(ours, again, theirs):
    """Row by row, theirs is neither above ours more often than below, nor further off than our own repeat."""
    for a, b, c in zip(ours.T, again.T, theirs.T, strict=True):
        for difference in (a - c, abs(a - c) - abs(a - b)):
            signs = np.sign(difference.round(6))
            if signs.any():
                assert stats.binomtest(int((signs > 0).sum()), int((signs != 0).sum())).pvalue > 1e-4


def outcomes(simulator, theta, seed):
    runs = simulator.run(theta, subkeys(key_of(seed), len(theta)))
    return np.column_stack([runs.statistics, runs.log_clock, runs.male_share])


@pytest.mark.parametrize("corners", [False, True])
def test_statistics_are_distributed_as_the_yardsticks(corners):
    theta, arena = from_prior(5000, corners), Arena(10, 10, 4, 10)
    theirs = references.statistics(yardstick.censuses(theta, 10, 10, 4, 10, 3))
    assert_exchangeable(simulate(theta, arena, 1), simulate(theta, arena, 2), theirs)


@pytest.mark.parametrize(
    ("law", "log_leave", "arena", "lean"),
    [
        (None, references.logistic_leaving, Arena(255, 255, 3, 4, moves_per_sample=150), 0),
        (None, references.logistic_leaving, Arena(255, 255, 6, 4, burn_in_moves=0, moves_per_sample=50), 5),
        (None, references.logistic_leaving, Arena(20, 30, 3, 5, burn_in_moves=7, moves_per_sample=33), 5),
        (EXPONENTIAL, references.exponential_leaving, Arena(20, 20, 3, 4, moves_per_sample=50), 0),
    ],
)
def test_rates_beyond_any_float_are_followed(law, log_leave, arena, lean):
    theta = from_prior(1500)
    theta[:, 3:] = theta[:, 3:] * (1 - lean / 10) + lean  # towards attraction, which freezes an arena
    counts, log_clock, male_share = references.in_logarithms(log_leave, theta, arena, 3)
    theirs = np.column_stack([references.statistics(counts), log_clock, male_share])
    simulator = Simulator(arena, law)
    ours = outcomes(simulator, theta, 1)
    assert np.isfinite(ours).all()
    assert (ours[:, -2] > 80).mean() > 0.05
    assert_exchangeable(ours, outcomes(simulator, theta, 2), theirs)


def test_a_fitted_pace_is_the_same_as_a_set_one():
    theta, keys = from_prior(200), subkeys(key_of(1), 200)
    columns = [*Law.read().parameters, "log_pace"]
    paced = Simulator(Arena(20, 20, 4, 12), columns=columns).run(
        np.column_stack([theta, np.full(200, np.log(10))]), keys
    )
    fixed = Simulator(Arena(20, 20, 4, 12, moves_per_sample=10)).run(theta, keys)
    np.testing.assert_array_equal(paced.counts, fixed.counts)
    np.testing.assert_array_equal(paced.log_clock, fixed.log_clock)
