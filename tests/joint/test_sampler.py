"""The chains, on likelihoods whose posteriors are known."""

from dataclasses import replace

import numpy as np
import pytest
from scipy import special

from gregaria.analyses.joint.sampler.chain import Target, lengthened, run_chain
from gregaria.analyses.joint.sampler.density import log_density, unpack
from gregaria.analyses.joint.sampler.landmarks import landmarks
from gregaria.analyses.joint.sampling import posterior_of
from gregaria.diagnostics.convergence import monte_carlo_error
from gregaria.likelihood.learned import Likelihood
from tests.joint.studies import blank, problem

FIXED = dict.fromkeys(["j_m", "l_f", "a_mm", "a_mf", "a_fm"], 0)


def untrained(study, strength, seed=0):
    """A random network is as good a likelihood as any, for testing a sampler."""
    likelihood = Likelihood(study.process, study.scans.shapes, np.random.default_rng(seed))
    likelihood.arrays["mixing"][:] *= strength
    return likelihood


def blocked_study():
    arenas = [blank(str(i), 3 * (i > 1), 3, 3, 4, dose=float(i % 3), year=float(i // 3)) for i in range(6)]
    return problem(arenas, {"blocks": ["year"]}, priors={"j_f": (-1, 2)})


def assert_mean(chains, expected, error=0):
    """Five standard errors: luck fails one such comparison in a million."""
    assert abs(chains.mean() - expected) < 5 * np.hypot(monte_carlo_error(chains), error)


def test_the_gradient_is_that_of_the_density():
    study, random = blocked_study(), np.random.default_rng(0)
    model, surface = study.hierarchy, untrained(study, 300).surface(study.scans)
    position = 0.4 * random.standard_normal(model.size)
    slope, scratch = np.empty((2, model.size))
    log_density(model, surface, position, slope)
    levels = [
        [log_density(model, surface, position + side * step, scratch) for side in (1e-3, -1e-3)]
        for step in np.eye(model.size)
    ]
    assert np.abs(slope + position).max() > 1, "the likelihood must matter"
    np.testing.assert_allclose(np.subtract(*np.transpose(levels)) / 2e-3, slope, atol=0.02, rtol=0.01)


def test_with_no_information_the_chains_return_the_prior():
    study, random = blocked_study(), np.random.default_rng(0)
    likelihood = untrained(study, 0)
    target = Target(
        study.hierarchy, likelihood.surface(study.scans), landmarks(likelihood, study.scans, 1, 300, random)
    )
    chains = lengthened(target, [run_chain(target, 200, 600, random) for _ in range(2)], random)
    parts = zip(
        *(unpack(target.model, position) for chain in chains for position in chain.positions), strict=True
    )
    mean, effects, spreads, theta = (np.reshape(part, (2, 600, -1)) for part in parts)
    assert_mean(mean[..., 1], 0.5)
    assert_mean((mean[..., 1] - 0.5) ** 2, 3**2 / 12)
    assert_mean(effects[..., 0] ** 2, 2**2)
    assert_mean(spreads[..., 0], 0.5 * 2 / np.pi)
    assert -1 < theta[..., 1].min() < -0.999 and 1.999 < theta[..., 1].max() < 2


@pytest.mark.parametrize("by_leaps_alone", [False, True])
def test_chains_match_quadrature_across_two_modes_far_apart(by_leaps_alone):
    study = problem([blank("one", 3, 3, 3, 4)], fixed=FIXED, priors={"j_f": (-3, 4), "a_ff": (-2, 2)})
    likelihood, random = untrained(study, 1), np.random.default_rng(0)
    grid = np.stack(np.meshgrid(np.linspace(-3, 4, 281), np.linspace(-2, 2, 161)), -1).reshape(-1, 2)
    # A least-squares fit of the last layer shapes the network into two wells.
    wells = np.logaddexp(*(-4 * ((grid - centre) ** 2).sum(axis=1) for centre in ([-1.8, -1], [2.8, 1])))
    basis = likelihood.basis(study.scans.shapes[0], grid).astype(float)
    weights = np.linalg.lstsq(basis - basis.mean(axis=0), wells - wells.mean(), rcond=1e-4)[0]
    likelihood._weights_of = lambda series: weights
    exact = special.softmax(basis @ weights)
    right, valley = exact @ (grid[:, 0] > 0.5), exact @ (abs(grid[:, 0] - 0.5) < 0.3)
    assert 0.02 < right < 0.98 and valley < 1e-4

    target = Target(
        study.hierarchy, likelihood.surface(study.scans), landmarks(likelihood, study.scans, 1, 500, random)
    )
    chains = [run_chain(target, 200, 1500, random) for _ in range(2)]
    if by_leaps_alone:
        # The regions are learned from draws that give the modes the wrong weights.
        for chain in chains:
            wrong = 1 + 9 * (chain.positions[:, 0] > 0)
            chain.positions[:] = random.choice(chain.positions, len(wrong), p=wrong / wrong.sum())
        chains = lengthened(replace(target, landmarks=np.zeros((1, 2))), chains, random)
    mean = posterior_of(study, chains).mean
    assert all(0 < share < 1 for share in (mean[..., 0] > 0.5).mean(axis=1))
    assert_mean(1.0 * (mean[..., 0] > 0.5), right, 0.005)
    assert_mean(mean[..., 1] ** 2, exact @ grid[:, 1] ** 2, 0.01)


def few_experiments():
    names = ["first", "second", "third"]
    arenas = [blank(str(i), 3, 3, 3, 4, experiment=names[i // 2], food="ab"[i > 3]) for i in range(6)]
    return problem(arenas)


@pytest.mark.parametrize("design", [blocked_study, few_experiments])
def test_the_mean_is_that_of_the_study_s_own_blocks_or_few_groups(design):
    study, random = replace(design(), spread=0.02, effect_sd={}), np.random.default_rng(0)
    likelihood = untrained(study, 0)
    chain = run_chain(
        Target(study.hierarchy, likelihood.surface(study.scans), np.zeros((1, 7))), 20, 5, random
    )
    chain.positions[:, :7] = 0
    chain.positions[:, -2 - 6 * 7 : -2] = 0  # No treatment departs from its block.
    posterior = posterior_of(study, [chain])
    assert posterior.mean[..., 0] == pytest.approx(posterior.theta[..., 0].mean(axis=2))
    assert np.abs(posterior.mean[..., 0]).min() > 0
