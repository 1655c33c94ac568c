"""The quantities against their exact values, and the verdicts on posteriors that are made up."""

import numpy as np
import pytest

from gregaria.analyses.joint.effects import effects_of
from gregaria.analyses.joint.posterior import JointPosterior, read_posterior, write_posterior
from gregaria.analyses.joint.predictive import check_predictions
from gregaria.analyses.joint.quantities import reference_arenas, simulate_quantities
from gregaria.likelihood.process import Shape
from gregaria.patches.arena import Arena
from gregaria.store import MemoryStore
from tests.joint.studies import blank, problem, simulated
from tests.patches.references import stationary

STUDY = problem([blank(str(i), 4, 4, 3, 10, dose=float(i % 3), food="ab"[i % 2]) for i in range(6)])
SOCIAL = np.array([0.2, -0.4, 0.3, -0.7, 1.0, -0.3, 0.8])


def made_up(mean, dose, sd):
    draws = np.random.default_rng(0).normal([mean, dose, np.zeros(7)], sd, (2, 300, 3, 7))
    mean, effects = draws[:, :, 0], draws[:, :, 1:]
    theta = mean[:, :, None] + STUDY.design.columns @ effects
    return JointPosterior(
        STUDY.process.priors,
        STUDY.treatments,
        STUDY.design,
        [],
        mean,
        effects,
        effects[:, :, :0],
        theta,
        mean[..., 0] > 99,
    )


def evidence(posterior):
    return effects_of(STUDY, posterior, np.random.default_rng(0))[0].set_index(["quantity", "term"])


def test_quantities_match_the_stationary_distribution():
    """The limits are over six standard errors of 400,000 scans."""
    study, random = problem([blank("one", 3, 3, 2, 5)], min_group_size=2), np.random.default_rng(0)
    found = simulate_quantities(study.process, Shape(3, 3, 2), SOCIAL[None], 400_000, random)
    states, chances, _ = stationary(study.process.law, SOCIAL, Arena(3, 3, 2, 2))
    males, seen = states[:, 0], states[:, 0].any(axis=1)
    ratios = males[seen].var(axis=1, ddof=1) / males[seen].mean(axis=1)
    m, f = np.minimum(states[:, :, 0], 1).T
    leaving = [1 / (1 + np.exp(SOCIAL[3] * m + SOCIAL[4] * (f + more))) for more in (0, 1)]
    exact = {
        "on_patch_m": chances @ (males * (states.sum(axis=1) > 1)).sum(axis=1) / 3,
        "aggregation_m": np.average(ratios, weights=chances[seen]),
        "stay_mf": np.exp(chances @ np.log(leaving[0] / leaving[1])),
    }
    assert {name: found[name].mean() for name in exact} == pytest.approx(exact, abs=0.012)


def test_the_reference_arena_has_equal_sexes_or_one_for_each():
    def reference(*sizes):
        return [
            arena[:2] for arena in reference_arenas(problem([blank(str(s), *s, 4, 5) for s in sizes]).scans)
        ]

    assert reference((4, 6), (7, 9), (20, 20)) == [(8, 8)]
    assert reference((1, 9)) == [(1, 9)]
    assert reference((10, 0), (0, 12), (0, 14)) == [(12, 0), (0, 12)]


def test_nothing_is_clear_of_asocial_animals_and_ignorance_is_not_absence():
    sure, unsure = (evidence(made_up(np.zeros(7), np.zeros(7), sd))["evidence"] for sd in (0.01, 0.8))
    assert set(sure) <= {"negligible", "not known", "not tested"} and set(unsure) == {
        "not known",
        "not tested",
    }
    assert sure["stay_ff", "mean"] == sure["j_m", "dose"] == "negligible"


def test_a_planted_effect_is_clear_and_no_other_parameter_s():
    table = evidence(made_up(SOCIAL, np.eye(7)[0], 0.1))
    clear = table.query("evidence == 'clear'").index
    assert {("j_m", "dose"), ("on_patch_m", "dose"), ("stay_mf", "mean")} <= set(clear)
    assert [name for name, term in clear if name in STUDY.process.parameters] == ["j_m"]
    assert not [name for name, term in clear if term.startswith("food")]
    assert table.loc[("j_m", "dose"), ["lower", "estimate", "upper"]].tolist() == pytest.approx(
        [0.8, 1, 1.2], abs=0.06
    )


def test_a_saturated_rate_gives_no_sure_sign():
    """With l_f so high, a female leaves at rate 1 whatever her company, and the sexes are alike."""
    table = evidence(made_up(np.array([0, np.log(2), 9, 0, 0, -3, -3]), np.zeros(7), 0.1))
    assert table.loc[("stay_ff", "mean"), "pr_positive"] == 0
    assert table.loc[("stay_ff", "mean"), "evidence"] == "negligible"
    assert table.loc[("a_mf - a_ff", "mean"), "lower"] > 2 and "clear" not in set(table["evidence"])


def test_a_stored_posterior_gives_the_same_expectations():
    posterior, store = made_up(SOCIAL, np.eye(7)[0], 0.01), MemoryStore()
    write_posterior(store, "joint.nc", posterior)
    again, at = read_posterior(store, "joint.nc"), {"dose": 2, "food": "b"}
    assert again.expected(at)["j_m"].tolist() == posterior.expected(at)["j_m"].tolist()
    assert again.expected(at)["j_m"].mean() == pytest.approx(0.7, abs=0.01)
    np.testing.assert_allclose(again.theta, posterior.theta, atol=1e-6)


def test_predictive_checks_pass_the_true_model_and_name_what_a_wrong_one_misses():
    """At most 5% of true models fail, so 7 of 20 would do so by luck once in 30,000."""
    random, theta = np.random.default_rng(0), np.tile(SOCIAL, (1000, 1))
    replicas = [STUDY.process.simulate(series.shape, theta, 10, random) for series in STUDY.scans.series]

    def failed(study, truth):
        checks, _ = check_predictions(simulated(study, np.tile(truth, (6, 1)), random).scans, replicas)
        return set(checks["check"][checks["fails"]])

    assert sum(bool(failed(STUDY, SOCIAL)) for _ in range(20)) < 7
    assert "group sizes" in failed(STUDY, [0.2, -0.4, 0.3, 1.5, 1.5, 1.5, 1.5])
    slow = problem([blank(str(i), 4, 4, 3, 10) for i in range(6)], moves_per_sample=1)
    assert "persistence" in failed(slow, SOCIAL)
