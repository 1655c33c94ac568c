"""Gather a treatment's chains, lengthening them until they converge or the budget is spent."""

import logging
import math

import numpy as np

from gregaria.diagnostics.convergence import judge
from gregaria.fitting.phases import (
    BURN_IN_DRAWS,
    Tuned,
    annealed_chains,
    round_lengths,
    sampled_chains,
    thin_of,
    tuned,
)
from gregaria.fitting.problem import Problem
from gregaria.inference.chains import (
    ACCEPTANCES,
    DISTANCE,
    EPSILON,
    ITERATION,
    PARAMETERS,
    SIMULATIONS,
    Chains,
)
from gregaria.inference.target import distances
from gregaria.lanes.keys import subkeys
from gregaria.patches.statistics import MEASURES
from gregaria.planning.fitting import PILOT
from gregaria.planning.jobs import most_simulations
from gregaria.storage.posterior import Fit, Posterior

_MOST_DRAWS_KEPT = 2000  # a chain; longer ones are thinned further, unless more were asked for
_MOST_ANNEALING_DRAWS_KEPT = 200

log = logging.getLogger(__name__)


def gather(problem: Problem) -> Posterior:
    fitting, frozen = problem.fitting, tuned(problem)
    columns = [*fitting.parameters, *problem.measures]
    for length in round_lengths(problem, frozen):
        every = math.ceil(length / max(_MOST_DRAWS_KEPT, fitting.sampling["draws"]))
        groups = sampled_chains(problem, frozen, range(fitting.sampling["chains"]), length)
        thinned = [(chains.draws[:, BURN_IN_DRAWS::every].copy(), _costs(chains)) for chains in groups]
        draws = np.concatenate([part for part, _ in thinned])
        by_name = dict(zip(columns, np.moveaxis(draws[..., PARAMETERS:], -1, 0), strict=True))
        convergence = judge({name: by_name[name] for name in fitting.parameters})
        log.info("%s draws a chain: %s", length, convergence)
        if convergence.converged:
            break

    theta = draws[..., PARAMETERS : PARAMETERS + len(fitting.parameters)].reshape(-1, len(fitting.parameters))
    predicted = problem.simulator.summarise(
        theta, subkeys(problem.key("predictive"), len(theta)), len(MEASURES)
    )
    hits = distances(problem.target, predicted[:, : len(problem.measures)].copy()) <= frozen.epsilon
    annealing_epsilons, annealing_simulations = _annealing_record(problem)
    iterations, acceptances, simulations = np.sum([costs for _, costs in thinned], axis=0).tolist()
    earlier = (
        most_simulations(fitting, PILOT) + annealing_simulations + frozen.simulations + len(frozen.starts)
    )
    fit = Fit(
        treatment=fitting.treatment,
        **{part: fitting.model[part] for part in ("priors", "fixed", "tied", "absent")},
        scale=problem.scale,
        scale_rule=fitting.scale_rule,
        covariance_offset=fitting.arena["covariance_offset"],
        epsilon=frozen.epsilon,
        epsilon_rule=_epsilon_rule(problem, frozen),
        annealing_epsilon=frozen.annealing_epsilon,
        hit_rate=float(hits.mean()),
        acceptance_rate=acceptances / iterations,
        thin=thin_of(problem, frozen) * every,
        simulations=earlier + simulations + len(theta),
        chain_simulations=simulations,
        budget_spent=not convergence.converged,
        budget=fitting.sampling["budget"],
        request=vars(fitting),
    )
    predictions = dict(zip(MEASURES, predicted.T.reshape(-1, *draws.shape[:2]), strict=True))
    return Posterior(
        fit,
        draws={name: by_name[name] for name in fitting.parameters},
        accepted={"distance": draws[..., DISTANCE]}
        | {n: by_name[n] for n in fitting.observed if n in by_name},
        predicted={name: predictions[name] for name in fitting.observed},
        annealing={"epsilon": annealing_epsilons},
        observed=fitting.observed,
    )


def _costs(chains: Chains) -> list[int]:
    """Iterations, acceptances and simulations, stale ones included."""
    last = chains.draws[:, -1].sum(axis=0)
    return [int(last[ITERATION]), int(last[ACCEPTANCES]), int(last[SIMULATIONS] + chains.discarded.sum())]


def _annealing_record(problem: Problem) -> tuple[np.ndarray, int]:
    epsilons, simulations = [], 0
    for chains in annealed_chains(problem, range(problem.fitting.annealing["chains"])):
        every = math.ceil(chains.draws.shape[1] / _MOST_ANNEALING_DRAWS_KEPT)
        epsilons.append(chains.draws[:, ::every, EPSILON].copy())
        simulations += _costs(chains)[-1]
    return np.concatenate(epsilons), simulations


def _epsilon_rule(problem: Problem, frozen: Tuned) -> str:
    if problem.fitting.sampling["epsilon"]:
        return "by hand"
    return "hit rate" if frozen.epsilon > frozen.annealing_epsilon else "annealing"
