import numpy as np
import pytest
from scipy.optimize import approx_fprime

from gregaria.events import RidgePairwise, SpinGlass, moment_matching
from gregaria.events import pairwise_fits as fits
from gregaria.events.pairwise import order_individuals
from gregaria.study.events import read_events


def shares(events, weights=None):
    return np.average(events[:, :, None] * events[:, None, :], axis=0, weights=weights)


@pytest.fixture
def votes(shared_data):
    return read_events(shared_data / "events" / "rehnquist_votes" / "events.csv").matrix


@pytest.mark.parametrize(
    "make",
    [
        lambda events: fits.flip_objective(events, fits.probability_flow),
        lambda events: fits.flip_objective(events, fits.pseudolikelihood),
        fits.enumerated_objective,
    ],
)
def test_gradients_match_finite_differences(make, small):
    objective, upper = make(small), np.triu_indices(6)

    def evaluate(values):
        terms = np.zeros((6, 6))
        terms[upper] = terms.T[upper] = values
        return objective(*fits.split_terms(terms))

    point = np.random.default_rng(0).normal(size=21)
    numerical = approx_fprime(point, lambda values: evaluate(values)[0], 1e-7)
    assert evaluate(point)[1][upper] == pytest.approx(numerical, rel=1e-5, abs=1e-3)


def test_flow_is_summed_over_flips_that_leave_a_participant(small):
    model = SpinGlass(method="flow").fit(small)
    flows = [
        np.exp((event @ model.couplings @ event - other @ model.couplings @ other) / 2)
        for event in small
        for other in event ^ np.eye(6, dtype=int)
        if other.any()
    ]
    value, _ = fits.flip_objective(small, fits.probability_flow)(model.fields, model.interactions)
    assert value == pytest.approx(sum(flows))


@pytest.mark.parametrize("model", [SpinGlass(method="flow"), RidgePairwise(0.1)])
def test_quick_fits_recover_a_known_model(model, small):
    truth = SpinGlass().fit(small)
    assert model.fit(truth.generate(50_000)).couplings == pytest.approx(truth.couplings, abs=0.06)


def test_the_spin_glass_matches_the_court_and_the_sampler_the_spin_glass(votes, exact):
    model = SpinGlass().fit(votes)
    expected = shares(*exact(model))
    assert expected == pytest.approx(shares(votes), abs=1e-3)
    assert shares(model.generate(200_000)) == pytest.approx(expected, abs=5e-3)


def test_the_stochastic_fit_matches_the_court_too(votes, exact, monkeypatch):
    monkeypatch.setattr(moment_matching, "MAX_ENUMERATED", 0)
    assert shares(*exact(SpinGlass().fit(votes))) == pytest.approx(shares(votes), abs=0.01)


def assert_generates_within_sampling_error(events):
    generated = SpinGlass().fit(events).generate(100_000).astype(np.float32)
    observed = shares(events)
    errors = np.abs(generated.T @ generated / len(generated) - observed)
    sampling_error = np.sqrt(np.maximum(observed * (1 - observed), 1 / len(events)) / len(events))
    assert (errors < 1.5 * sampling_error).all()
    sizes = events.sum(axis=1)
    assert abs(generated.sum(axis=1).mean() - sizes.mean()) < sizes.std() / np.sqrt(len(events))


def test_generated_events_match_the_planted_data(planted):
    assert_generates_within_sampling_error(planted)


def test_generated_events_match_the_hyenas(shared_data):
    assert_generates_within_sampling_error(read_events(shared_data / "events/hyena_fights/events.csv").matrix)


def test_a_model_that_misses_the_data_warns_as_it_generates(small):
    with pytest.warns(UserWarning, match="miss a frequency or co-occurrence"):
        RidgePairwise(1e6).fit(np.tile(small, (10, 1))).generate(10_000)


@pytest.mark.parametrize("order_by", ["covariance", "significance"])
def test_only_the_strongest_pair_interacts(order_by, small, exact):
    model = SpinGlass(2, order_by).fit(small)
    assert np.argwhere(model.interactions).tolist() == [[1, 4], [4, 1]]
    assert np.diag(shares(*exact(model))) == pytest.approx(small.mean(axis=0), abs=1e-3)


def test_a_rare_faithful_pair_is_significant_but_not_large():
    events = (np.random.default_rng(1).random((2000, 4)) < [0.5, 0.5, 0.01, 0]).astype(np.uint8)
    events[:, 3], events[:150, 1] = events[:, 2], events[:150, 0]
    assert set(order_individuals(events, "covariance")[:2]) == {0, 1}
    assert set(order_individuals(events, "significance")[:2]) == {2, 3}
