"""Learn the tolerance and the proposal, starting from the annealing chains.

Those find the basins but weigh them poorly. Each round here simulates from the mixture so far, trains the
surrogate on everything simulated, and refits the mixture to prior × √likelihood, which is the best
proposal (Alsing, Wandelt & Feeney 2018). Nothing simulated here becomes a draw of the posterior.
"""

import numpy as np

from gregaria.inference.mixture import Parts, densities, draws_within_prior, prepare
from gregaria.inference.mixture_fit import fit_mixture
from gregaria.inference.population import Population
from gregaria.inference.surrogate import Surrogate
from gregaria.inference.tails import Tails
from gregaria.inference.weights import resample, truncated
from gregaria.lanes.seeds import new_key

# Each round's share of the simulations, and the power of the likelihood for the next mixture.
_ROUNDS = ((0.15, 0.4), (0.15, 0.4), (0.2, 0.5), (0.2, 0.55), (0.3, 0.55))
_FIRST_PRIOR_SHARE, _PRIOR_SHARE = 0.3, 0.02
_SIMULATIONS_PER_STEP = 60  # of training
_MOST_PARTICLES = 10_000
_CANDIDATES_PER_PARTICLE = 8
_SPREADING_STEPS = 10
_NEAR_MISS_SHARE = 0.3  # of the particles: real simulations, which mend the surrogate's blind spots
_NEAR_MISS_POWER = 0.3  # of the importance weight, by which they are favoured
_NEAR_MISS = 2  # times ε
HIT_RATE_TRIALS = 16384


def learn(
    population: Population,
    annealed: np.ndarray,
    least_epsilon: float,
    least_hit_rate: float,
    simulations: int,
) -> tuple[float, Parts]:
    """The tolerance, raised from `least_epsilon` only as far as the hit rate needs, and its mixture."""
    target, random, epsilon = population.target, population.random, least_epsilon
    particles = min(simulations // 10, _MOST_PARTICLES)
    visited = random.permutation(np.unique(annealed, axis=0))[:particles]
    parts = fit_mixture(visited, target, _FIRST_PRIOR_SHARE, random)
    surrogate, simulated = Surrogate(target, random), []
    for share, power in _ROUNDS:
        simulated.append(population.add_round(parts, int(share * simulations), needed=3 * epsilon))
        workable = max(epsilon, population.epsilon_with(30))
        if least_hit_rate > 0:
            rows = population.posterior_rows(workable, min(HIT_RATE_TRIALS, simulations // 10))
            again = population.simulate(population.theta[rows])
            epsilon = max(least_epsilon, float(np.quantile(again, least_hit_rate, method="higher")))
        theta, statistics = map(np.concatenate, zip(*simulated, strict=True))
        surrogate.train(theta, statistics, epsilon, int(simulations / len(_ROUNDS) / _SIMULATIONS_PER_STEP))
        tails = Tails(population, max(_NEAR_MISS * epsilon, workable))
        imagined = _surrogate_particles(population, surrogate, parts, power, particles)
        parts = _refit(population, parts, tails, imagined)
    return epsilon, tails.reweigh(parts)


def _refit(population: Population, parts: Parts, tails: Tails, imagined: np.ndarray) -> Parts:
    random, real = population.random, int(_NEAR_MISS_SHARE * len(imagined))
    favour = tails.weights * tails.importance(parts) ** _NEAR_MISS_POWER * tails.emphasis(parts, tails.theta)
    points = [
        imagined[resample(tails.emphasis(parts, imagined), len(imagined) - real, random)],
        tails.theta[resample(truncated(favour), real, random)],
    ]
    return fit_mixture(np.concatenate(points), population.target, _PRIOR_SHARE, random)


def _surrogate_particles(
    population: Population, surrogate: Surrogate, parts: Parts, power: float, count: int
) -> np.ndarray:
    """Draws from prior × surrogate^power: resampled from the mixture, then walked out along the arms."""
    target, random, mixture = population.target, population.random, prepare(parts, population.target)
    theta, _ = draws_within_prior(mixture, target, new_key(random), _CANDIDATES_PER_PARTICLE * count)
    heights = power * surrogate.log_likelihood(theta)
    rows = resample(
        truncated(np.exp(heights - heights.max()) / densities(mixture, target, theta)), count, random
    )
    theta, heights = theta[rows], heights[rows]
    for _ in range(_SPREADING_STEPS):
        roots = parts.roots[random.integers(len(parts.roots), size=count)]
        steps = np.einsum("nij,nj->ni", roots, random.standard_normal(theta.shape))
        moved = theta + steps * random.uniform(0.1, 0.8, (count, 1))
        moved_heights = power * surrogate.log_likelihood(moved)
        accepted = ((target.low <= moved) & (moved <= target.high)).all(axis=1)
        accepted &= np.log(random.random(count)) < moved_heights - heights
        theta[accepted], heights[accepted] = moved[accepted], moved_heights[accepted]
    return theta
