"""The prediction task: withhold each participant in turn, and ask who is missing."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from gregaria.errors import GregariaError
from gregaria.events.matrix import event_sizes
from gregaria.lanes.seeds import key_of


@dataclass(frozen=True)
class Trials:
    """One trial for each participant of each event. Trials that leave the same remainder share its scores."""

    remainders: np.ndarray  # the distinct events that are left
    remainder: np.ndarray  # for each trial, its row of `remainders`
    withheld: np.ndarray
    size: np.ndarray  # of the whole event

    @classmethod
    def of(cls, events: np.ndarray) -> Self:
        event, withheld = np.nonzero(events)
        if not len(event):
            raise GregariaError("No one took part in these events, so no one can be withheld.")
        left = events[event]
        left[np.arange(len(event)), withheld] = 0
        packed, remainder = np.unique(np.packbits(left, axis=1), axis=0, return_inverse=True)
        remainders = np.unpackbits(packed, axis=1, count=events.shape[1])
        return cls(remainders, remainder.ravel(), withheld, event_sizes(events)[event])

    def credit(self, costs: np.ndarray) -> np.ndarray:
        """1 where the withheld individual has the lowest cost. A tie shares it, so names never decide."""
        best = costs == costs.min(axis=1, keepdims=True)
        return best[self.remainder, self.withheld] / best.sum(axis=1)[self.remainder]

    @property
    def chance(self) -> np.ndarray:
        """The credit for guessing among the absent."""
        return 1 / (self.remainders.shape[1] - self.size + 1)


class Split:
    """The events cut at random into those that are fitted and those that test the fit."""

    def __init__(self, events: np.ndarray, in_sample_share: float, seed: int, number: int) -> None:
        self._purpose = (seed, "events", "split", number)
        shuffled = np.random.default_rng(self.seed("cut")).permutation(events)
        cut = min(max(round(in_sample_share * len(events)), 2), len(events) - 1)
        self.in_sample, self.out_of_sample = shuffled[:cut], shuffled[cut:]

    @cached_property
    def trials(self) -> Trials:
        return Trials.of(self.out_of_sample)

    def seed(self, *purpose: str | int) -> int:
        """Depends on the study's seed, the split and the purpose, and not on what else has run."""
        return int(key_of(*self._purpose, *purpose))


def validation_folds(events: np.ndarray, folds: int, seed: int) -> Iterator[tuple[np.ndarray, Trials]]:
    """Events to fit, and trials from the rest."""
    fold_of = np.random.default_rng(seed).permutation(len(events)) % folds
    for fold in range(min(folds, len(events))):
        yield events[fold_of != fold], Trials.of(events[fold_of == fold])
