"""Annealing, then the tolerance and proposal, then the fixed-ε chains."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from gregaria.errors import GregariaError
from gregaria.inference import annealing
from gregaria.inference.chains import EPSILON, PARAMETERS, Chains
from gregaria.inference.fit.fitting import ANNEALING, SAMPLING, TOLERANCE
from gregaria.inference.fit.journal import Journal
from gregaria.inference.fit.problem import Arrays, Problem
from gregaria.inference.fit.settings import MOST_CHAINS, MOST_DRAWS
from gregaria.inference.fit.stored_chains import complete_chains
from gregaria.inference.learning import learn
from gregaria.inference.population import Population
from gregaria.inference.tuning import Learned, RandomWalk, tune_learned, tune_random_walk

BURN_IN_DRAWS = 10  # few are needed: a chain starts from the learning rounds' estimate of the posterior
_FEWEST_DRAWS, _DRAWS_WORTH_JUDGING = 10, 80
_FEWEST_HITS = 20
_MOST_ANNEALED_DRAWS = 200  # a chain, passed on to the learning rounds


@dataclass(frozen=True)
class Tuned:
    epsilon: float
    annealing_epsilon: float
    tuning: Learned | RandomWalk
    starts: np.ndarray
    simulations: int


def annealed_chains(problem: Problem, numbers: Sequence[int]) -> Iterator[Chains]:
    settings = problem.fitting.annealing
    sampler = annealing.annealing_sampler(problem.target, settings.epsilon_mean, settings.burn_in)

    def starts(group: Sequence[int]) -> np.ndarray:
        return annealing.starts_from_prior(
            problem.target, [problem.key(ANNEALING, n, "start") for n in group]
        )

    return complete_chains(
        problem, ANNEALING, sampler, starts, numbers, settings.iterations // annealing.THIN
    )


def tuned(problem: Problem) -> Tuned:
    return _as_tuned(problem, problem.stored(TOLERANCE, partial(_tune_after_annealing, problem)))


def tuned_again(problem: Problem, earlier: Tuned, visited: np.ndarray) -> Tuned:
    """At the same ε, so that the target stays the same."""
    compute = partial(_tune, problem, visited, earlier.annealing_epsilon, earlier.epsilon)
    return _as_tuned(problem, problem.stored(TOLERANCE, compute))


def _as_tuned(problem: Problem, kept: Arrays) -> Tuned:
    values: dict[str, Any] = {name: value if value.ndim else value.item() for name, value in kept.items()}
    tuning = (Learned if problem.fitting.sampling.proposal == "learned" else RandomWalk).restored(values)
    epsilons = values["epsilon"], values["annealing_epsilon"]
    return Tuned(*epsilons, tuning, values["starts"], values["simulations"])


def sampled_chains(problem: Problem, frozen: Tuned, numbers: Sequence[int], draws: int) -> Iterator[Chains]:
    """Each has `draws` after its BURN_IN_DRAWS."""
    sampler = frozen.tuning.sampler(problem.target, frozen.epsilon, thin_of(problem, frozen))
    return complete_chains(
        problem, SAMPLING, sampler, lambda group: frozen.starts[list(group)], numbers, BURN_IN_DRAWS + draws
    )


def thin_of(problem: Problem, frozen: Tuned) -> int:
    """Finer than the autocorrelation calls for, if the budget would otherwise pay for few draws."""
    settings = problem.fitting.sampling
    affordable = settings.budget // (settings.chains * (BURN_IN_DRAWS + _DRAWS_WORTH_JUDGING))
    return settings.thin or max(1, min(frozen.tuning.thin, affordable))


def round_lengths(problem: Problem, frozen: Tuned) -> list[int]:
    """Draws a chain after each round: first those asked for, then an eighth more at a time, within budget."""
    settings = problem.fitting.sampling
    cost = settings.chains * thin_of(problem, frozen)
    most = min(settings.budget // cost - BURN_IN_DRAWS, MOST_DRAWS)
    if most < _FEWEST_DRAWS:
        raise GregariaError(
            f"Treatment {problem.fitting.treatment!r}: at ε = {frozen.epsilon:.3g} a draw takes "
            f"{thin_of(problem, frozen):,} iterations, so sampling.budget cannot pay for {_FEWEST_DRAWS} "
            f"a chain. Raise it to at least {cost * (BURN_IN_DRAWS + _FEWEST_DRAWS):,}."
        )
    lengths = [min(settings.draws, most)]
    while lengths[-1] < most:
        lengths.append(min(lengths[-1] * 9 // 8, most))
    return lengths


def _tune_after_annealing(problem: Problem, journal: Journal) -> Arrays:
    fitting = problem.fitting
    settled = fitting.annealing.burn_in // annealing.THIN
    epsilons, visited = [], []
    for chains in annealed_chains(problem, range(fitting.annealing.chains)):
        epsilons.append(chains.draws[:, settled:, EPSILON].copy())
        every = chains.draws.shape[1] // _MOST_ANNEALED_DRAWS + 1
        visited.append(
            chains.draws[:, settled // 4 :: every, PARAMETERS:][..., : len(fitting.parameters)].copy()
        )
    suggested = float(np.percentile(np.concatenate(epsilons), fitting.annealing.percentile))
    theta = np.concatenate(visited).reshape(-1, len(fitting.parameters))
    return _tune(problem, theta, suggested, fitting.sampling.epsilon, journal)


def _tune(
    problem: Problem, visited: np.ndarray, suggested: float, given: float | None, journal: Journal
) -> Arrays:
    """ε is `given`, or else the annealing's suggestion raised to the least hit rate."""
    fitting, settings = problem.fitting, problem.fitting.sampling
    population = Population(problem.target, journal, np.random.default_rng(problem.key(TOLERANCE)))
    epsilon, parts, screen = learn(
        population,
        visited,
        least_epsilon=given or suggested,
        least_hit_rate=0 if given else settings.min_hit_rate,
        simulations=settings.learning_simulations,
    )
    if not given and settings.min_hit_rate > 0:  # A small sample can overrate the hit rate.
        epsilon = max(epsilon, float(population.distance[:_FEWEST_HITS].max()))
    if (hits := population.within(epsilon).stop) < _FEWEST_HITS:
        remedy = (
            "sampling.epsilon, or remove it" if given else "sampling.min_hit_rate or learning_simulations"
        )
        raise GregariaError(
            f"Treatment {fitting.treatment!r}: no chain could move at ε = {epsilon:.3g}. Only {hits} of "
            f"{journal.simulations:,} simulations aimed at the data came that close; the nearest was at "
            f"{population.distance[0]:.3g}, and annealing suggests {suggested:.3g}. Raise {remedy}."
        )
    learned = settings.proposal == "learned"
    tuning = (
        tune_learned(population, parts, screen, epsilon) if learned else tune_random_walk(population, epsilon)
    )

    rows = population.random.permutation(population.posterior_rows(epsilon, MOST_CHAINS))
    theta = population.theta[rows]
    starts = np.column_stack(
        [population.distance[rows], theta, problem.simulate(theta, population.keys[rows])]
    )
    values = {"epsilon": epsilon, "annealing_epsilon": suggested, "starts": starts} | tuning.stored
    return {name: np.asarray(value) for name, value in values.items()}
