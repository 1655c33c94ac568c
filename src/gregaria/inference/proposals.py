"""How a chain suggests its next state: a symmetric step, or an independent draw from a mixture."""

import itertools
import math
from typing import NamedTuple

import numpy as np

from gregaria.inference.mixture import Mixture, density, displace, draw
from gregaria.inference.target import Target, within_prior
from gregaria.lanes.compiling import compiled
from gregaria.lanes.keys import fill_normal, subkey, uniform


class Stepping(NamedTuple):
    """A chain would stick where the mixture is thin, so there it mostly steps."""

    kinds: np.ndarray  # (kind, parameter, parameter): lower triangular, one picked at random for each step
    shortest: float  # a step is shrunk by a factor between this and 1, uniform in its logarithm
    share: float  # of the proposals, where the mixture has no density
    half_at: float = math.inf  # the density at which that share is halved


class Proposal(NamedTuple):
    mixture: Mixture
    stepping: Stepping


def straight_steps(lengths: np.ndarray) -> np.ndarray:
    """Kinds of step along one parameter, or along a diagonal of two, which follows ridges."""
    axes = np.eye(len(lengths))
    diagonals = [a + sign * b for a, b in itertools.combinations(axes, 2) for sign in (1, -1)]
    return np.array([np.outer(direction * lengths, axes[0]) for direction in [*axes] * len(axes) + diagonals])


@compiled(_nrt=False)
def propose(
    proposal: Proposal, target: Target, theta: np.ndarray, here: float, key: np.uint64, out: np.ndarray
) -> float:
    """Write a candidate to `out` and return its prior × Hastings ratio. `here` is the density at theta."""
    mixture, stepping = proposal
    share = _step_share(stepping, here)
    is_step = uniform(key, 0) < share
    if is_step:
        kind = stepping.kinds[int(uniform(key, 1) * len(stepping.kinds))]
        fill_normal(subkey(key, 2), mixture.normals)
        displace(theta, kind, mixture.normals, math.pow(stepping.shortest, uniform(key, 3)), out)
    else:
        draw(mixture, target, subkey(key, 4), out)
    if not within_prior(target, out):
        return 0.0
    there = density(mixture, target, out)
    share_back = _step_share(stepping, there)
    return share_back / share if is_step else (1 - share_back) * here / ((1 - share) * there)


@compiled(_nrt=False)
def _step_share(stepping: Stepping, mixture_density: float) -> float:
    return stepping.share / (1 + mixture_density / stepping.half_at)
