"""Events with known groups, for examples, tests and benchmarks."""

from collections.abc import Sequence

import numpy as np

_ATTENDANCE = 0.9  # of each member, when its group turns out


def planted_events(
    count: int, individuals: int, groups: Sequence[Sequence[int]], turnout: float = 0.04, seed: int = 0
) -> np.ndarray:
    """Each group joins a share `turnout` of events, among about two others, most often low numbers."""
    random = np.random.default_rng(seed)
    propensity = 1 / (np.arange(individuals) + individuals / 5)
    drawn = 3 * count + 50  # enough to leave `count` that are not empty
    excitement = random.gamma(3, 1 / 3, (drawn, 1))
    events = random.random((drawn, individuals)) < 2 * excitement * propensity / propensity.sum()
    for group in groups:
        turns_out = random.random((drawn, 1)) < turnout
        events[:, list(group)] |= turns_out & (random.random((drawn, len(group))) < _ATTENDANCE)
    return events[events.any(axis=1)][:count].astype(np.uint8)
