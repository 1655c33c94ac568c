"""Lengthen a treatment's chains until they converge or the budget is spent, and start again if one sticks."""

import hashlib
import logging
import math
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from gregaria.inference.chains import ACCEPTANCES, ITERATION, PARAMETERS, SIMULATIONS, Chains
from gregaria.inference.fit.phases import (
    BURN_IN_DRAWS,
    Tuned,
    round_lengths,
    sampled_chains,
    thin_of,
    tuned,
    tuned_again,
)
from gregaria.inference.fit.problem import Problem
from gregaria.inference.fit.stopping import assess
from gregaria.inference.sticking import places_to_relearn, stuck_states

_MOST_DRAWS_KEPT = 2000  # a chain; longer ones are thinned further, unless more were asked for

log = logging.getLogger(__name__)


class Costs(NamedTuple):
    iterations: int
    acceptances: int
    simulations: int  # with those made ahead and not used


class Attempt(NamedTuple):
    """The chains of one proposal."""

    frozen: Tuned
    draws: np.ndarray  # (chain, draw, column), after the burn-in
    thin: int
    costs: Costs
    converged: bool
    stuck: np.ndarray  # (state, parameter): any for which the attempt was abandoned


def converge(problem: Problem) -> list[Attempt]:
    """The last attempt is the result."""
    attempts = [_lengthen(problem, tuned(problem))]
    while len((last := attempts[-1]).stuck):
        log.info("A chain stuck at %s, so the proposal is learned again", last.stuck[0].round(2))
        theta, fitting = parameters_of(problem, last.draws), problem.fitting
        left = replace(fitting.sampling, budget=fitting.sampling.budget - last.costs.iterations)
        digest = hashlib.sha256(theta.tobytes()).hexdigest()
        problem = problem.of(replace(fitting, sampling=left, restart=digest))
        random = np.random.default_rng(problem.key("sticking"))
        visited = places_to_relearn(theta, last.stuck, problem.target, random)
        attempts.append(_lengthen(problem, tuned_again(problem, last.frozen, visited)))
    return attempts


def costs_of(chains: Chains) -> Costs:
    last = chains.draws[:, -1].sum(axis=0)
    return Costs(
        int(last[ITERATION]), int(last[ACCEPTANCES]), int(last[SIMULATIONS] + chains.discarded.sum())
    )


def _lengthen(problem: Problem, frozen: Tuned) -> Attempt:
    settings = problem.fitting.sampling
    for length in round_lengths(problem, frozen):
        every = math.ceil(length / max(_MOST_DRAWS_KEPT, settings.draws))
        groups = sampled_chains(problem, frozen, range(settings.chains), length)
        thinned = [(chains.draws[:, BURN_IN_DRAWS::every].copy(), costs_of(chains)) for chains in groups]
        draws = np.concatenate([part for part, _ in thinned])
        costs = Costs(*np.sum([costs for _, costs in thinned], axis=0).tolist())
        theta = parameters_of(problem, draws)
        convergence, is_enough = assess(problem.fitting, theta)
        log.info("%s draws a chain: %s", length, convergence)
        can_restart = settings.proposal == "learned" and 2 * costs.iterations <= settings.budget
        stuck = stuck_states(theta) if can_restart and not convergence.converged else theta[0, :0]
        if is_enough or len(stuck):
            break
    return Attempt(frozen, draws, thin_of(problem, frozen) * every, costs, convergence.converged, stuck)


def parameters_of(problem: Problem, draws: np.ndarray) -> np.ndarray:
    return draws[..., PARAMETERS : PARAMETERS + len(problem.fitting.parameters)]
