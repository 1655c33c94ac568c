"""Our best predictor: pairs, remembered events and a committee of sparse codes, in one energy."""

from itertools import product

import numpy as np

from gregaria.events.matrix import event_sizes
from gregaria.events.model import Predictor
from gregaria.events.pairwise import RidgePairwise
from gregaria.events.sparse_code import PAPER_SPARSITY, SparseCode
from gregaria.events.trials import validation_folds

_SHARPNESS = 14.0
_REMEMBERED_SIZE_POWER = 0.25

_COMMITTEE = 4
_FOLDS = 4
_WEIGHTS = np.array(list(product([1.0], [0, 0.5, 1, 2], [0, 2, 4, 8])))  # pairs, recall, committee
_BEST_WEIGHTS = 4  # averaged, since the very best is partly luck


class Recall(Predictor):
    """L = -ln Σ exp(14 × similarity) over the fitted events: low for an event much like one that was seen.

    Similarity is the number shared, over (size of the event)^¾ × (size of the remembered event)^¼.
    """

    def _fit(self) -> None:
        distinct, self._repeats = np.unique(self.events, axis=0, return_counts=True)
        self._remembered = distinct.astype(float)
        self._sharpness = _SHARPNESS / event_sizes(distinct) ** _REMEMBERED_SIZE_POWER

    def _gain(self, sizes: np.ndarray) -> np.ndarray:
        """(event, remembered event): what one shared participant adds to the exponent."""
        return np.outer(np.maximum(sizes, 1) ** (_REMEMBERED_SIZE_POWER - 1), self._sharpness)

    def _energy(self, events: np.ndarray) -> np.ndarray:
        return -np.log(
            np.exp(self._gain(event_sizes(events)) * (events @ self._remembered.T)) @ self._repeats
        )

    def _addition_costs(self, events: np.ndarray) -> np.ndarray:
        gain = self._gain(event_sizes(events) + 1)
        pulls = np.exp(gain * (events @ self._remembered.T)) * self._repeats
        return -np.log(pulls.sum(axis=1, keepdims=True) + (pulls * np.expm1(gain)) @ self._remembered)


class Blend(Predictor):
    """A weighted sum of three energies: RidgePairwise, Recall, and the mean E of four sparse codes.

    The `weights` come from cross-validation within the fitted events. The sum ranks events of one size
    and says nothing about sizes, so it predicts but does not generate.
    """

    weights: np.ndarray

    def __init__(self, ridge: float = 4.0, sparsity: float = PAPER_SPARSITY, seed: int = 0) -> None:
        self.seed = seed
        self._pairs, self._recall = RidgePairwise(ridge), Recall()
        seeds = np.random.default_rng(seed).integers(2**63, size=_COMMITTEE)
        self._committee = [SparseCode(sparsity, int(member)) for member in seeds]

    def _fit(self) -> None:
        correct = np.zeros(len(_WEIGHTS))
        if len(self.events) > 1:
            for training, trials in validation_folds(self.events, _FOLDS, self.seed):
                self._fit_parts(training)
                parts = self._part_costs(trials.remainders)
                barred = np.where(trials.remainders, np.inf, 0)
                correct += [trials.credit(parts @ weights + barred).sum() for weights in _WEIGHTS]
        self.weights = _WEIGHTS[np.argsort(-correct, kind="stable")[:_BEST_WEIGHTS]].mean(axis=0)
        self._fit_parts(self.events)

    def _fit_parts(self, events: np.ndarray) -> None:
        for part in (self._pairs, self._recall, *self._committee):
            part.fit(events)

    def _part_costs(self, events: np.ndarray) -> np.ndarray:
        """(event, individual, part), zero for those present."""
        committee = sum(member.addition_costs(events) for member in self._committee) / _COMMITTEE
        parts = np.stack(
            [self._pairs.addition_costs(events), self._recall.addition_costs(events), committee], -1
        )
        parts[events == 1] = 0
        return parts

    def _energy(self, events: np.ndarray) -> np.ndarray:
        committee = np.mean([member.costs(events) for member in self._committee], axis=0)
        return self.weights @ np.array([self._pairs.energy(events), self._recall.energy(events), committee])

    def _addition_costs(self, events: np.ndarray) -> np.ndarray:
        return self._part_costs(events) @ self.weights
