"""The learned likelihood against exact ones, and its check of itself.

Training is cut to a fraction of the default, so the limits are wider than benchmarks/joint_exact.py meets.
Over seeds, the errors are under half of these limits.
"""

from dataclasses import replace
from functools import partial

import numpy as np
import pytest

from gregaria.analyses.joint.checking import check
from gregaria.analyses.joint.fitting import JointFit
from gregaria.analyses.joint.learning import Aim, centre_on
from gregaria.analyses.joint.settings import Effort
from gregaria.analyses.joint.standing import Standing
from gregaria.likelihood import features
from gregaria.likelihood.learned import Likelihood
from gregaria.likelihood.scans import Scans
from gregaria.likelihood.training import batches
from gregaria.patches.arena import Arena
from tests.joint import exact_transitions
from tests.joint.exact_scans import ExactArena
from tests.joint.studies import blank, exact_moments, problem, simulated, treatment
from tests.patches.references import stationary

EFFORT = Effort(simulations=400_000, budget=0, chains=2, draws=500, most_thinning=1)
MILD = dict.fromkeys(["j_m", "j_f", "l_f", "a_mm", "a_mf", "a_fm", "a_ff"], (-1.5, 1.5))
TRUTH = [0.2, -0.4, 0.3, -0.7, 1.0, -0.3, 0.8]


def fit(design, truth):
    return JointFit(simulated(design, np.array([truth]), np.random.default_rng(0)), EFFORT, 0).checked()


def assert_exact(found, log_likelihood, count=2000):
    draws, series = found.posterior.mean.reshape(1000, -1), found.problem.scans.series[0]
    exact = partial(log_likelihood, counts=series.counts)
    mean, sd, _ = exact_moments(exact, found.problem.process.bounds, draws, count, np.random.default_rng(0))
    assert np.abs((draws.mean(axis=0) - mean) / sd).max() < 0.5
    assert np.abs(np.log(draws.std(axis=0) / sd)).max() < np.log(1.35)
    assert (sd / np.ptp(found.problem.process.bounds, axis=0)).min() < 0.2, "the scans must be informative"


@pytest.fixture(scope="module")
def censored():
    return fit(problem([blank("one", 4, 3, 3, 24)], priors=MILD, min_group_size=2), TRUTH)


def test_two_sexes_with_lone_animals_unrecorded(censored):
    assert_exact(censored, partial(ExactArena(4, 3, 3).log_likelihood, min_group_size=2))


@pytest.fixture(scope="module")
def slow():
    design = problem([blank("one", 2, 2, 2, 40)], priors=MILD | {"log_pace": (0, 3)}, fit_pace=True)
    return fit(design, [*TRUTH, np.log(3)])


def test_slow_scans(slow):
    assert_exact(slow, partial(exact_transitions.log_likelihood, males=2, females=2))


def test_one_sex_on_unequal_patches():
    weights = (4.0, 1.0, 1.0)
    design = problem([treatment("one", 4, 0, np.zeros((24, 2, 3)), patch_weights=weights)], priors=MILD)
    assert design.process.parameters == ["j_m", "a_mm"]

    def exact(theta, counts):
        arena, levels = Arena(4, 0, 3, 2, patch_weights=weights), []
        for j_m, a_mm in theta:
            states, chances, _ = stationary(design.process.law, [j_m, 0, 0, a_mm, 0, 0, 0], arena)
            levels.append(np.log((counts[:, None] == states).all(axis=(2, 3)) @ chances).sum())
        return np.array(levels)

    assert_exact(fit(design, [0.2, 0.6]), exact, count=400)


def test_the_check_passes_a_good_likelihood_and_fails_a_tilted_or_overconfident_one(censored):
    """The measures have standard errors of 0.04 SD and 0.7%, and the faults are several times the limits."""
    likelihood, posterior = censored.likelihood, censored.posterior
    assert posterior.standing.bias < 0.4 and posterior.standing.coverage > 0.9

    def standing(change):
        faulty = Likelihood.restored(censored.problem.process, likelihood.shapes, likelihood.arrays)
        faulty.weights = lambda *scans: change(likelihood.weights(*scans))
        return check(censored.problem, faulty, posterior, np.random.default_rng(0)).posterior.standing

    draws = posterior.mean.reshape(1000, -1)
    basis = likelihood.basis(likelihood.shapes[0], draws)
    tilt = np.linalg.lstsq(basis - basis.mean(axis=0), draws[:, 0] / draws[:, 0].std(), rcond=1e-4)[0]
    tilted, overconfident = standing(lambda weights: weights + tilt), standing(lambda weights: 3 * weights)
    assert 0.6 < tilted.bias < 1.5 and not tilted.calibrated
    assert overconfident.coverage < 0.88 and "joint.budget" in " ".join(overconfident.doubts)


@pytest.mark.parametrize("case", ["censored", "slow"])
def test_centring_removes_a_bias_that_only_a_hundred_arenas_would_show(case, request):
    """Each arena is tilted by 0.06 SD, so 100 would be off by 0.6 of their pooled SD. The mean score is
    measured to 0.004 SD."""
    found, random = request.getfixturevalue(case), np.random.default_rng(0)
    process, (series,) = found.problem.process, found.problem.scans.series
    likelihood = Likelihood.restored(process, [series.shape], found.likelihood.arrays)
    theta = random.choice(np.concatenate(found.posterior.theta)[:, 0], 60_000)
    replicas = series.replicas(process, theta, random)
    step = 0.01 * np.eye(theta.shape[1])[0]
    slopes = (
        likelihood.basis(series.shape, theta + step) - likelihood.basis(series.shape, theta - step)
    ) / 0.02

    def mean_score():
        scores = np.vecdot(slopes, likelihood.weights(series.shape, replicas, series.adjacent))
        return scores.mean() / scores.std(), scores.std()

    basis = likelihood.basis(series.shape, theta)
    tilt = np.linalg.lstsq(basis - basis.mean(axis=0), theta[:, 0], rcond=1e-4)[0]
    before, spread = mean_score()
    likelihood.offsets[:] = (before - 0.06) * spread * tilt / len(series.counts)
    assert mean_score()[0] > 0.05
    posterior = np.concatenate(found.posterior.theta)
    centre_on(posterior, likelihood, Aim(found.problem, [process.scale.scaled(posterior)]), 1200, random)
    assert abs(mean_score()[0]) < 0.025


def test_centring_changes_a_study_too_little_to_invent_a_mode(censored):
    """Here the least-squares correction is large, since the likelihood has been spoilt."""
    process, (series,) = censored.problem.process, censored.problem.scans.series
    likelihood = Likelihood.restored(process, [series.shape], censored.likelihood.arrays)
    likelihood.offsets[0, 0] = 5 * likelihood.weights_by_scan(series)[0]
    posterior = np.concatenate(censored.posterior.theta)
    before = likelihood.log_likelihood(series, posterior[:, 0])
    aim = Aim(censored.problem, [process.scale.scaled(posterior)])
    centre_on(posterior, likelihood, aim, 50, np.random.default_rng(0))
    assert 0.5 < np.std(likelihood.log_likelihood(series, posterior[:, 0]) - before) < 1.7


def scripted(problem, monkeypatch, biases, misfits=()):
    """A hasty fit whose checks find these biases in turn, and a misfit at these turns."""
    turns = iter(enumerate(biases))

    def scripted_check(*arguments):
        found, (turn, bias) = check(*arguments), next(turns)
        standing = Standing(bias=bias, coverage=0.95, misfits=["persistence"] * (turn in misfits))
        return found._replace(posterior=replace(found.posterior, standing=standing))

    monkeypatch.setattr("gregaria.analyses.joint.fitting.check", scripted_check)
    return JointFit(
        problem, Effort(simulations=10_000, budget=25_000, chains=2, draws=20, most_thinning=1), 0
    )


def test_a_likelihood_that_fails_its_check_is_centred_then_trained_and_the_best_kept(censored, monkeypatch):
    joint = scripted(censored.problem, monkeypatch, [3.0, 2.0, 1.0, 2.0, 1.0])
    found = joint.checked()
    assert found.posterior.standing.simulations == 14_800 and not found.posterior.standing.calibrated
    tried = [joint.learned(attempt)[0].arrays for attempt in ("", "c", "cc", "cct")]
    for name, same in {"offsets": [False, False, True, False], "mixing": [True, True, True, False]}.items():
        assert [np.array_equal(found.likelihood.arrays[name], arrays[name]) for arrays in tried] == same


def test_a_centring_that_does_harm_is_dropped_and_rejects_no_law(censored, monkeypatch):
    joint = scripted(censored.problem, monkeypatch, [0.3, 8.0, 0.1, 0.1], misfits=[1])
    standing = joint.checked(unless_it_misfits=True).posterior.standing
    assert standing.calibrated and not standing.misfits
    assert standing.simulations == 20_000


def test_a_misfit_beyond_what_the_likelihoods_bias_explains_ends_the_fit(censored, monkeypatch):
    joint = scripted(censored.problem, monkeypatch, [0.6], misfits=[0])
    standing = joint.checked(unless_it_misfits=True).posterior.standing
    assert standing.rejected and standing.simulations == 10_000


@pytest.mark.parametrize("is_slow", [False, True])
def test_scans_that_count_as_independent_are_so_in_training_though_animals_barely_move(is_slow):
    """Each correlation is over 2,000 pairs or more, so 0.15 is over six standard errors."""
    design = problem([blank("one", 6, 6, 4, 12)], moves_per_sample=20 if is_slow else 200)
    with_gaps = Scans([replace(design.scans.series[0], adjacent=np.arange(12) % 3 > 0)])
    frozen_females = np.array([0, -9, -9, 0, 0, 0, 0.0])

    def propose(shape, count, random):
        return np.tile(frozen_females, (count, 1))

    made = list(batches(design.process, with_gaps, propose, 3, np.random.default_rng(0)))
    females = np.concatenate([batch.counts[:, :, 1, 0] for batch in made])
    follows = np.concatenate([batch.adjacent[:, 1:] for batch in made])
    before, after = females[:, :-1], females[:, 1:]
    assert abs(np.corrcoef(before[~follows], after[~follows])[0, 1]) < 0.15
    assert follows.any() == is_slow and (before[follows] == after[follows]).sum() >= 0.95 * follows.sum()


def test_training_never_loses_sight_of_the_whole_prior():
    design = problem([blank("one", 6, 6, 4, 12)])
    theta = Aim(design, [np.zeros((5, 1, 7))] * 6)(design.scans.shapes[0], 4000, np.random.default_rng(0))
    assert 0.07 < theta.any(axis=1).mean() < 0.13


def test_the_scans_weights_add_up_to_the_census_s():
    design = problem([blank("one", 5, 30, 3, 9)], fit_pace=True)
    random = np.random.default_rng(0)
    (series,) = simulated(design, np.array([[*TRUTH, 2]]), random).scans.series
    series = replace(series, adjacent=np.arange(9) % 4 > 0)
    likelihood = Likelihood(design.process, [series.shape], random)
    whole = likelihood.weights(series.shape, series.counts[None], series.adjacent)[0]
    np.testing.assert_allclose(likelihood.weights_by_scan(series).sum(axis=0), whole, atol=1e-4)


def test_the_rows_gradient_is_that_of_the_features():
    random = np.random.default_rng(0)
    vocabulary = features.vocabulary_for(np.array([[9, 20, 1]]), 3, True)
    counts = random.integers(0, 4, (5, 4, 2, 3), np.uint8)
    tokens = features.tokens_of(vocabulary, 0, counts, np.array([4, 1, 2, 4, 3]), random.random((5, 4)) < 0.7)
    rows, error = (
        features.first_rows(vocabulary, random),
        random.standard_normal((5, features.FEATURES), np.float32),
    )
    sums, lit = features.embed(rows, *tokens)
    features.row_slopes(error, lit, *tokens, slopes := np.zeros_like(rows))
    # Rectified sums are homogeneous in the rows, unit by unit, so Euler's theorem gives the gradient's
    # product.
    expected = (error * sums).sum(axis=0).reshape(2, -1).sum(axis=0)
    np.testing.assert_allclose((slopes * rows).sum(axis=0), expected, atol=1e-3)
    assert 0.1 < lit.mean() < 0.9
