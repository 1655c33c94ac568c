import numpy as np
import pytest
from scipy.signal import lfilter

from gregaria.analyses.posteriors.marginals import describe_marginals
from gregaria.diagnostics.convergence import extension_advice, judge, monte_carlo_error
from gregaria.diagnostics.halves import even_chains, halves_are_readable, split

PRIORS = {"a_mf": (-10, 10), "a_fm": (-10, 10)}


def noise(*shape, seed=0):
    return np.random.default_rng(seed).normal(size=shape)


def test_independent_draws_converge():
    found = judge({"a": noise(10, 500), "b": noise(10, 500, seed=1)})
    assert found.converged
    assert found.ess_bulk == pytest.approx(5000, rel=0.15)


@pytest.mark.parametrize(
    "spoil",
    [
        lambda x: x + (np.arange(10) == 0)[:, None],
        lambda x: x * np.where(np.arange(10) == 0, 4, 1)[:, None],
        lambda x: np.repeat(x[:, :50], 10, axis=1),
        lambda x: np.where(x > 3, np.nan, x),
        lambda x: np.full_like(x, 0.1),
        lambda x: np.repeat(x[:, :1], 500, axis=1),
        lambda x: x[:, :2],
    ],
    ids=["shifted", "wider", "sticky", "nan", "constant", "never moved", "too short"],
)
def test_one_bad_parameter_is_enough_to_fail(spoil):
    assert not judge({"good": noise(10, 500, seed=1), "bad": spoil(noise(10, 500))}).converged


def test_monte_carlo_error_matches_that_of_an_autoregression():
    chains = lfilter([1], [1, -0.8], noise(20, 4000))
    assert monte_carlo_error(chains) == pytest.approx(1 / (1 - 0.8) / np.sqrt(chains.size), rel=0.1)


def test_the_advice_quadruples_the_budget():
    assert "gregaria run --config sampling='{budget: 4000000}'" in extension_advice(1_000_000)


def test_halves_need_two_distinct_parameters():
    draws = {"a_mf": noise(2, 9), "a_ff": noise(2, 9, seed=1)}
    assert list(split(draws, {})) == list(split(draws, {"a_fm": "a_mf"})) == ["full"]
    halves = split(draws, {"a_fm": "a_ff"})
    assert np.array_equal(halves["mfHigh"], draws["a_mf"] > draws["a_ff"])
    assert np.array_equal(halves["mfLow"], ~halves["mfHigh"])


@pytest.mark.parametrize(
    ("weight", "length", "readable"), [(0.15, 150, False), (0.15, 1500, True), (0.03, 150, True)]
)
def test_chains_are_lengthened_for_a_half_with_a_tenth_of_the_mass(weight, length, readable):
    """The lesser half has about 220, 2,200 and 45 independent draws."""
    side = np.where(np.random.default_rng(0).random((10, length)) < weight, -9, 9)
    draws = {"a_mf": side + noise(10, length, seed=1), "a_fm": noise(10, length, seed=2)}
    assert halves_are_readable(draws, {}) == readable


def test_ragged_chains_keep_their_order_and_most_of_their_draws():
    members = np.array([[1, 0, 1, 1, 0, 1], [0, 1, 1, 0, 1, 0], [0, 0, 0, 0, 0, 1], [0] * 6], bool)
    assert np.arange(24).reshape(4, 6)[even_chains(members)].tolist() == [[0, 2, 3], [7, 8, 10]]


def test_halves_can_converge_when_chains_never_cross():
    side = np.where(np.arange(12) % 3, 4, -4)[:, None]
    draws = {"a_mf": side + noise(12, 600), "a_fm": -side + noise(12, 600, seed=1)}
    found = {model: describe_marginals(draws, members, PRIORS) for model, members in split(draws, {}).items()}
    assert [model for model in found if found[model].convergence.converged] == ["mfHigh", "mfLow"]
    assert found["full"].mpsrf > 2 and found["mfLow"].mpsrf < 1.02
    assert found["mfLow"].by_parameter["a_mf"]["mean"] == pytest.approx(-4, abs=0.1)


def test_a_half_whose_chains_are_all_short_has_no_mpsrf():
    draws = {"a_mf": 1 + noise(8, 900), "a_fm": noise(8, 900, seed=1)}
    halves = split(draws, {})
    assert np.isfinite(describe_marginals(draws, halves["mfHigh"], PRIORS).mpsrf)
    assert np.isnan(describe_marginals(draws, halves["mfLow"], PRIORS).mpsrf)


def test_a_half_that_one_chain_visits_is_neither_described_nor_converged():
    draws = {
        "a_mf": np.where(np.arange(4), 5, -5)[:, None] + noise(4, 2000),
        "a_fm": noise(4, 2000, seed=1) / 9,
    }
    found = describe_marginals(draws, split(draws, {})["mfLow"], PRIORS)
    assert not found.by_parameter and not found.convergence.converged
