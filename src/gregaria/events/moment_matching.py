"""The maximum-likelihood spin glass: the one whose frequencies and co-occurrences are the data's."""

import numpy as np

from gregaria.events.frequency import independent_fields
from gregaria.events.matrix import cooccurrence, covariance, standard_errors_apart
from gregaria.events.pairwise_fits import (
    WEAK_RIDGE,
    enumerated_objective,
    free_terms,
    minimise_pairwise,
    pairwise_energy,
    split_terms,
)
from gregaria.events.pairwise_sampler import advance

MAX_ENUMERATED = 14

_CHAINS = 2000
_UPDATES = 300
_SWEEPS = 2  # between updates
_DAMPING = 0.5
_COOLING = 15
_ROUNDS = 4  # each twice as long as the last
_CLOSE_ENOUGH = 1.5  # standard errors, for the worst term


def match_moments(
    events: np.ndarray, coupled: np.ndarray, random: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """Fields and interactions: exact for a few individuals, otherwise by stochastic approximation."""
    if events.shape[1] <= MAX_ENUMERATED:
        return minimise_pairwise(enumerated_objective(events), events, coupled, WEAK_RIDGE, tolerance=1e-13)
    learner = _Learner(events, coupled, random)
    for doublings in range(_ROUNDS):
        learner.learn(_UPDATES << doublings)
        if learner.worst_error() < _CLOSE_ENOUGH:
            break
    return split_terms(learner.terms)


class _Learner:
    """Chains that run on while the model changes under them, and report where it departs from the data."""

    def __init__(self, events: np.ndarray, coupled: np.ndarray, random: np.random.Generator) -> None:
        self.random, self.count, self.free = random, len(events), free_terms(coupled)
        self.observed = cooccurrence(events)
        self.terms = np.diag(independent_fields(events))  # fields on the diagonal, interactions off it
        self.data_sample = random.permutation(events)[:_CHAINS].astype(np.float32)
        self.chains = events[random.integers(len(events), size=_CHAINS)]

        centred_squares = (events - np.diag(self.observed)) ** 2
        single = centred_squares.mean(axis=0)
        pair = centred_squares.T @ centred_squares / self.count - covariance(self.observed) ** 2
        self.variances = np.maximum(pair, np.outer(single, single))
        np.fill_diagonal(self.variances, single)
        self.variances += 0.25 / self.count

    def learn(self, updates: int) -> None:
        """Ends at the mean of the second half of the path, which averages the chains' noise away.

        The steps shrink in that half: a model that trembles makes larger events than its mean does.
        """
        total = np.zeros_like(self.terms)
        for update in range(updates):
            excess = self._generated_shares() - self.observed - WEAK_RIDGE / self.count * self.terms
            direction = self._direction(excess)
            damping = _DAMPING / (1 + _COOLING * max(update / updates - 0.4, 0))
            self.terms += damping * self._step_length(direction, excess) * direction
            if update >= updates // 2:
                total += self.terms
        self.terms = total / (updates - updates // 2)

    def worst_error(self) -> float:
        shares = np.mean([self._generated_shares() for _ in range(60)][10:], axis=0)
        worst_term = standard_errors_apart(shares, self.observed, self.count)[self.free].max()
        # Small errors of one sign in every frequency add up in the mean size, which is held twice as tightly.
        size_error = np.sqrt(max(covariance(self.observed).sum(), 1 / self.count) / self.count)
        return float(max(worst_term, 2 * abs(np.trace(shares - self.observed)) / size_error))

    def _generated_shares(self) -> np.ndarray:
        advance(*split_terms(self.terms), self.chains, _SWEEPS * len(self.terms), self.random)
        return cooccurrence(self.chains)

    def _direction(self, excess: np.ndarray) -> np.ndarray:
        """Newton's, if the centred terms (x_i - f_i)(x_j - f_j) were uncorrelated, which they nearly are."""
        frequencies, single = np.diag(self.observed), np.diag(excess)
        centred = excess - np.outer(single, frequencies) - np.outer(frequencies, single)
        _, pairs = split_terms(self.free * centred / self.variances)
        return pairs + np.diag(single / np.diag(self.variances) - pairs @ frequencies)

    def _step_length(self, direction: np.ndarray, excess: np.ndarray) -> float:
        """Slope over curvature. The data's counts too, for the chains may hold no large event yet."""
        change = split_terms(direction.astype(np.float32))
        curvature = max(pairwise_energy(*change, events).var() for events in (self.chains, self.data_sample))
        slope = np.triu(direction * excess).sum()
        return float(slope / max(curvature, slope, 1e-12))
