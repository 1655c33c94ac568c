"""Quick fits of simulated studies, on a likelihood that was learned once."""

import numpy as np

from gregaria.analyses.joint.learning import target_of
from gregaria.analyses.joint.posterior import JointPosterior
from gregaria.analyses.joint.problem import Problem
from gregaria.analyses.joint.sampler.chain import run_chain
from gregaria.analyses.joint.sampling import posterior_of
from gregaria.likelihood.learned import Likelihood

_LANDMARKS = 500


def quick_posterior(
    problem: Problem, likelihood: Likelihood, random: np.random.Generator, draws: int = 300, chains: int = 2
) -> JointPosterior:
    """From short chains, with no checks. The likelihood must know the problem's shapes of arena."""
    target = target_of(problem, likelihood, 1.0, _LANDMARKS, random)
    return posterior_of(problem, [run_chain(target, draws // 2, draws, random) for _ in range(chains)])
