import numpy as np
import pytest
from scipy import stats

from gregaria.inference.mixture import FREEDOM, Parts, densities, draws_within_prior, prepare
from gregaria.inference.surrogate import _loss_gradient
from gregaria.inference.target import Target, distances
from gregaria.lanes.seeds import key_of


def random_mixture(size, parts):
    random = np.random.default_rng(size)
    low = random.uniform(-100, 100, size)
    target = Target(low, low + random.uniform(1, 30, size), np.zeros(1), np.ones(1))
    width = target.high - target.low
    roots = np.tril(random.normal(0, 0.05, (parts, size, size)), -1) + np.eye(size) * 0.12
    means = random.uniform(target.low, target.high, (parts, size))
    return target, Parts(random.dirichlet(np.ones(parts)) * 0.8, means, roots * width[:, None])


@pytest.mark.parametrize(("size", "count"), [(1, 1), (3, 5), (7, 64)])
def test_density_matches_scipy(size, count):
    target, parts = random_mixture(size, count)
    theta, _ = draws_within_prior(prepare(parts, target), target, key_of(0), 500)
    each = [w * stats.multivariate_t(m, r @ r.T, FREEDOM).pdf(theta) for w, m, r in zip(*parts, strict=True)]
    expected = 0.2 + np.sum(each, axis=0) * np.prod(target.high - target.low)
    np.testing.assert_allclose(densities(prepare(parts, target), target, theta), expected, rtol=1e-4)


def test_draws_follow_the_density():
    """Weighed by its inverse they must be the prior: of unit mass, and flat."""
    target, parts = random_mixture(3, 5)
    mixture = prepare(parts, target)
    theta, tries = draws_within_prior(mixture, target, key_of(0), 400_000)
    weights = 1 / (tries * densities(mixture, target, theta))
    for column in ((theta - target.low) / (target.high - target.low)).T:
        np.testing.assert_allclose(np.histogram(column, 5, (0, 1), weights=weights)[0], 0.2, rtol=0.025)


def test_distance_leaves_out_unscaled_statistics_and_takes_nan_for_a_miss():
    target = Target(np.zeros(1), np.ones(1), np.array([1.0, 2.0, 0.0]), np.array([2.0, 0.5, 0.0]))
    statistics = np.array([[2.0, 6.0, np.nan], [np.nan, 2.0, 0.0]])
    assert distances(target, statistics).tolist() == [8, np.inf]


def test_the_surrogates_gradient_matches_finite_differences():
    random = np.random.default_rng(0)
    outputs, differences = random.normal(0, 0.5, 9), random.normal(size=3)

    def loss(outputs):
        slopes = np.eye(3)
        slopes[np.tril_indices(3, -1)] = outputs[6:]
        return -stats.t.logpdf(slopes @ differences, 12, outputs[:3], np.exp(-outputs[3:6])).sum()

    numeric = [(loss(outputs + step) - loss(outputs - step)) / 2e-6 for step in np.eye(9) * 1e-6]
    [gradient] = _loss_gradient(np.float32([outputs]), np.float32([differences]))
    np.testing.assert_allclose(gradient, numeric, atol=1e-4)
