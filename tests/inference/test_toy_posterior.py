import numpy as np
import pytest

from gregaria.diagnostics.convergence import judge, monte_carlo_error
from gregaria.inference import annealing
from gregaria.inference.chains import DISTANCE, EPSILON, PARAMETERS, SIMULATIONS, advance, start_chains
from gregaria.inference.learning import learn
from gregaria.inference.mixture import Parts
from gregaria.inference.population import Population
from gregaria.inference.screen import open_screen
from gregaria.inference.tuning import Learned, tune_learned, tune_random_walk
from gregaria.lanes.keys import subkeys
from gregaria.lanes.seeds import key_of
from tests.inference.toy import NOISE, TARGET, Toy, exact_likelihood, on_grid

TOLERANCE = 0.05
FEATURES = {
    "x": lambda x, y: x,
    "y": lambda x, y: y,
    "lesser mode": lambda x, y: x < 0,
    "upper tail": lambda x, y: x > 3.4,
    "ridge width": lambda x, y: (y - x - 2) ** 2,
}


def run(sampler, starts, draws, numbers=None, batches=10**9):
    numbers = range(len(starts)) if numbers is None else numbers
    chains = start_chains(np.array([key_of(1, number) for number in numbers]), starts[list(numbers)], draws)
    while not advance(Toy(), sampler, chains, batches):
        pass
    return chains


def assert_matches(draws, x, y, weights):
    """Five features at four standard errors fail by luck about once in 3,000."""
    for name, feature in FEATURES.items():
        values = feature(draws[..., PARAMETERS], draws[..., PARAMETERS + 1]).astype(float)
        error, exact = monte_carlo_error(values), np.average(feature(x, y), weights=weights)
        assert error < 0.03 * values.std(), f"too few effective draws to test {name}"
        assert values.mean() == pytest.approx(exact, abs=4 * error), name


@pytest.fixture(scope="module")
def annealed():
    sampler = annealing.annealing_sampler(TARGET, 0.5, burn_in=1000)
    starts = annealing.starts_from_prior(TARGET, list(subkeys(key_of(2), 100)))
    return run(sampler, starts, 600).draws[:, 1000 // annealing.THIN :]


@pytest.fixture(scope="module")
def learned(annealed):
    population = Population(TARGET, Toy().statistics, np.random.default_rng(0))
    visited = annealed[:, :40, PARAMETERS : PARAMETERS + 2].reshape(-1, 2)
    _, *aim = learn(population, visited, TOLERANCE, 0, 60_000)
    rows = population.posterior_rows(TOLERANCE, 30)
    theta = population.theta[rows]
    starts = np.column_stack(
        [population.distance[rows], theta, Toy().statistics(theta, population.keys[rows])]
    )
    return population, aim, starts


def test_annealing_samples_the_pseudo_prior_model(annealed):
    # With ε integrated out the kernel is exp(-distance / mean), whose expectation is a chi-squared's MGF.
    x, y, offset = on_grid()
    shrinkage = 1 + 2 * NOISE**2 / 0.5
    assert_matches(annealed, x, y, np.exp(-offset * NOISE**2 / 0.5 / shrinkage))
    assert (annealed[..., EPSILON] - annealed[..., DISTANCE]).mean() == pytest.approx(0.5, abs=0.01)


def test_the_learned_sampler_gives_the_exact_posterior(learned):
    population, aim, starts = learned
    draws = run(tune_learned(population, *aim, TOLERANCE).sampler(TARGET, TOLERANCE), starts, 3000).draws
    assert_matches(draws, *exact_likelihood(TOLERANCE))
    assert judge({"x": draws[..., PARAMETERS], "y": draws[..., PARAMETERS + 1]}).converged
    assert draws[..., DISTANCE].max() <= TOLERANCE


@pytest.mark.parametrize("repeats", [1, 8])
def test_a_misplaced_mixture_costs_time_but_not_exactness(learned, repeats):
    parts = Parts(np.array([0.6]), np.array([[-1.2, 1.3]]), np.eye(2)[None] * 0.3)
    tuning = Learned(parts, open_screen(2), 1 / exact_likelihood(TOLERANCE)[2].mean(), repeats, thin=200)
    chains = run(tuning.sampler(TARGET, TOLERANCE), learned[2], 1500)
    assert_matches(chains.draws, *exact_likelihood(TOLERANCE))
    assert chains.states[:, SIMULATIONS].sum() == pytest.approx(30 * 1500 * 200, rel=0.1)


def test_the_random_walk_gives_the_exact_posterior(learned):
    population, _, starts = learned
    draws = run(tune_random_walk(population, TOLERANCE).sampler(TARGET, TOLERANCE), starts, 500).draws
    assert_matches(draws, *exact_likelihood(TOLERANCE))


def test_importance_weights_give_the_exact_evidence(learned):
    assert learned[0].evidence(TOLERANCE) == pytest.approx(exact_likelihood(TOLERANCE)[2].mean(), rel=0.08)


def test_the_tolerance_rises_to_the_least_hit_rate(annealed):
    population = Population(TARGET, Toy().statistics, np.random.default_rng(1))
    epsilon, *_ = learn(population, annealed[:, 0, PARAMETERS : PARAMETERS + 2], 0.001, 0.1, 60_000)
    likelihood = exact_likelihood(epsilon)[2]
    assert np.average(likelihood, weights=likelihood) == pytest.approx(0.1, rel=0.15)


def test_a_chain_does_not_depend_on_its_company_or_on_pauses(learned):
    population, aim, starts = learned
    sampler = (
        tune_learned(population, *aim, TOLERANCE).sampler(TARGET, TOLERANCE)._replace(thin=13, repeats=8)
    )
    together = run(sampler, starts, 200).draws
    np.testing.assert_array_equal(run(sampler, starts, 200, [7], batches=1).draws, together[[7]])
    np.testing.assert_array_equal(run(sampler, starts, 50, [3, 20]).draws, together[[3, 20], :50])

    stopped = run(sampler, starts, 51)  # in the middle of a hold
    extended = stopped._replace(draws=np.pad(stopped.draws, ((0, 0), (0, 149), (0, 0))))
    assert advance(Toy(), sampler, extended, 10**9)
    np.testing.assert_array_equal(extended.draws, together)


def test_repeats_keep_the_posterior_where_most_of_them_hit(learned):
    population, aim, starts = learned
    sampler = tune_learned(population, *aim, TOLERANCE).sampler(TARGET, 1.0)._replace(thin=100, repeats=8)
    assert_matches(run(sampler, starts, 1500).draws[:, 20:], *exact_likelihood(1.0))
