"""The null of no association: events shuffled so that every frequency and every event size is kept."""

from collections.abc import Iterator

import numpy as np

from gregaria.lanes.compiling import compiled
from gregaria.lanes.keys import uniform

# Attempted swaps for each participation.
_BURN_IN = 100
_BETWEEN_SHUFFLES = 5


def shuffles(events: np.ndarray, count: int, seed: int) -> Iterator[np.ndarray]:
    """Matrices drawn uniformly from those with the margins of `events`."""
    random = np.random.default_rng(seed)
    shuffled = events.copy()
    event, individual = (np.ascontiguousarray(index) for index in np.nonzero(events))
    for number in range(count):
        attempts = (_BETWEEN_SHUFFLES if number else _BURN_IN) * len(event)
        _swap(shuffled, event, individual, attempts, random.integers(2**64, dtype=np.uint64))
        yield shuffled.copy()


@compiled
def _swap(
    events: np.ndarray, event: np.ndarray, individual: np.ndarray, attempts: int, key: np.uint64
) -> None:
    """Two participants trade events. Counting the attempts that fail is what makes the result uniform."""
    for attempt in range(attempts):
        first = int(uniform(key, 2 * attempt) * len(event))
        second = int(uniform(key, 2 * attempt + 1) * len(event))
        here, there, one, other = event[first], event[second], individual[first], individual[second]
        if not events[here, other] and not events[there, one]:
            events[here, one] = events[there, other] = 0
            events[here, other] = events[there, one] = 1
            individual[first], individual[second] = other, one
