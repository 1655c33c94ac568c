"""Chains on the joint posterior, lengthened until they converge."""

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from gregaria.analyses.joint.posterior import JointPosterior
from gregaria.analyses.joint.problem import Problem
from gregaria.analyses.joint.sampler.chain import Chain
from gregaria.analyses.joint.sampler.density import unpack
from gregaria.diagnostics.convergence import Convergence, judge_parameter, worst


def posterior_of(problem: Problem, chains: Sequence[Chain]) -> JointPosterior:
    parts = zip(
        *(unpack(problem.hierarchy, position) for chain in chains for position in chain.positions),
        strict=True,
    )
    mean, effects, spreads, theta = (
        np.array(part).reshape(len(chains), len(chains[0].positions), *part[0].shape) for part in parts
    )
    scale = problem.process.scale
    mean = scale.natural(
        np.clip(mean + _average_own_group(problem, chains, spreads), *problem.hierarchy.bounds)
    )
    spreads, theta = spreads * scale.stretch(mean)[:, :, None], scale.natural(theta)
    diverged = np.array([chain.diverged for chain in chains])
    return JointPosterior(
        problem.process.priors,
        problem.treatments,
        problem.design,
        problem.groupings,
        mean,
        effects,
        spreads,
        theta,
        diverged,
        knees=problem.process.knees,
    )


def _average_own_group(problem: Problem, chains: Sequence[Chain], spreads: np.ndarray) -> np.ndarray | float:
    """The average departure of the groups whose mean is the study's."""
    model, size = problem.hierarchy, spreads.shape[-1]
    positions, total = np.array([chain.positions for chain in chains]), 0.0
    first = (1 + model.columns.shape[1] + len(model.groups)) * size
    z = positions[..., first : first + model.levels * size].reshape(*positions.shape[:2], model.levels, size)
    for index, (grouping, groups) in enumerate(zip(problem.design.groupings, model.groups, strict=False)):
        if grouping.name in problem.design.own_groupings:
            total = total + spreads[:, :, index] * (
                np.bincount(groups, minlength=model.levels) / len(groups) @ z
            )
    return total


def converge(
    problem: Problem,
    chains: Sequence[Chain],
    lengthen: Callable[[Sequence[Chain]], Sequence[Chain]],
    most_thinning: int,
) -> JointPosterior:
    while True:
        posterior, last = posterior_of(problem, chains), 2 * chains[0].thin > most_thinning
        # The units' own values are many, and seldom the slowest, so they are judged only at the end.
        if last or _judge(posterior.mean, posterior.effects, posterior.spreads).converged:
            posterior = judged(replace(posterior, standing=replace(posterior.standing, thin=chains[0].thin)))
            if last or posterior.standing.converged:
                return posterior
        chains = lengthen(chains)


def judged(posterior: JointPosterior) -> JointPosterior:
    slowest = _judge(posterior.mean, posterior.effects, posterior.spreads, posterior.theta)
    standing = replace(posterior.standing, **vars(slowest), divergent=float(posterior.diverged.mean()))
    return replace(posterior, standing=standing)


def _judge(*arrays: np.ndarray) -> Convergence:
    """A unit may sit at a bound of the prior in every draw, and then there is nothing to judge."""
    series = [values[:, :, *index] for values in arrays for index in np.ndindex(values.shape[2:])]
    return worst([judge_parameter(chains) for chains in series if np.ptp(chains) > 0])
