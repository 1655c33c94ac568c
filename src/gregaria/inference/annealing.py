"""Chains from the prior that each carry their own ε, and the tolerance that they suggest."""

import itertools

import numpy as np

from gregaria.inference.metropolis import Metropolis, Stepping, Tolerance
from gregaria.inference.target import Target, draw_from_prior

THIN = 25
_FIRST_MEAN_FACTOR = 20
_STEP_SHARE = 0.95  # the rest are draws from the prior, which free a chain from a poor basin
_LONGEST_STEP = 0.3  # of the prior's width
_SHORTEST = 0.03


def annealing_sampler(target: Target, epsilon_mean: float, burn_in: int) -> Metropolis:
    """Cools during the first half of the burn-in, and settles during the second."""
    lengths = _LONGEST_STEP * target.prior.width
    straight = _straight_steps(lengths)
    kinds = np.array([*straight, *[np.diag(lengths / 2)] * (len(straight) // 2 + 1)])
    tolerance = Tolerance(0.0, float(epsilon_mean), float(epsilon_mean * _FIRST_MEAN_FACTOR), burn_in // 2)
    return Metropolis(target, Stepping(kinds, _SHORTEST, _STEP_SHARE), tolerance, THIN)


def starts_from_prior(target: Target, keys: list[np.uint64]) -> np.ndarray:
    """A chain starts infinitely far off, so that it accepts its first proposal."""
    theta = np.empty((len(keys), len(target.prior.low)))
    for key, row in zip(keys, theta, strict=True):
        draw_from_prior(target, key, row)
    unknown = np.full((len(keys), len(target.observed)), np.nan)
    return np.column_stack([np.full(len(keys), np.inf), theta, unknown])


def _straight_steps(lengths: np.ndarray) -> np.ndarray:
    """Kinds of step along one parameter, or along a diagonal of two, which follows ridges."""
    axes = np.eye(len(lengths))
    diagonals = [a + sign * b for a, b in itertools.combinations(axes, 2) for sign in (1, -1)]
    return np.array([np.outer(direction * lengths, axes[0]) for direction in [*axes] * len(axes) + diagonals])
