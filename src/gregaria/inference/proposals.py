"""How a chain suggests its next state: a symmetric step, or an independent draw from a mixture."""

import math
from typing import NamedTuple

import numpy as np

from gregaria.inference.mixture import Mixture, density, displace, draw
from gregaria.inference.target import Target, within_prior
from gregaria.lanes.compiling import compiled
from gregaria.lanes.keys import fill_normal, subkey, uniform


class Proposal(NamedTuple):
    mixture: Mixture
    step_share: float
    steps: np.ndarray  # (kind, parameter, parameter): lower triangular, one picked at random for each step
    shortest: float  # a step is shrunk by a factor between this and 1, uniform in its logarithm


@compiled(_nrt=False)
def propose(
    proposal: Proposal, target: Target, theta: np.ndarray, here: float, key: np.uint64, out: np.ndarray
) -> float:
    """Write a candidate to `out` and return its prior × Hastings ratio. `here` is the density at theta."""
    mixture = proposal.mixture
    if uniform(key, 0) < proposal.step_share:
        root = proposal.steps[int(uniform(key, 1) * len(proposal.steps))]
        fill_normal(subkey(key, 2), mixture.normals)
        displace(theta, root, mixture.normals, math.pow(proposal.shortest, uniform(key, 3)), out)
        return 1.0 if within_prior(target, out) else 0.0
    draw(mixture, target, subkey(key, 4), out)
    return here / density(mixture, target, out) if within_prior(target, out) else 0.0
