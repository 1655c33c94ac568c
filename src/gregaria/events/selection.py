"""Choose a regularisation without looking at the events that will test it."""

from collections.abc import Sequence
from typing import Any, TypeVar

import numpy as np

from gregaria.errors import GregariaError
from gregaria.events.matrix import as_matrix, non_empty
from gregaria.events.model import Predictor
from gregaria.events.trials import validation_folds

Candidate = TypeVar("Candidate", bound=Predictor)


def choose(candidates: Sequence[Candidate], events: Any, folds: int = 4, seed: int = 0) -> Candidate:
    """The candidate that predicts best in cross-validation within `events`, fitted to all of them."""
    matrix = non_empty(as_matrix(events))
    if min(len(matrix), folds) < 2:
        raise GregariaError("Cross-validation needs at least two events and two folds.")
    correct = np.zeros(len(candidates))
    for training, trials in validation_folds(matrix, folds, seed):
        correct += [candidate.fit(training).credit(trials).sum() for candidate in candidates]
    return candidates[int(correct.argmax())].fit(events)
