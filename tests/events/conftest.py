from pathlib import Path

import numpy as np
import pytest

from gregaria.events.synthetic import planted_events
from gregaria.study.events import read_events


@pytest.fixture(scope="session")
def planted():
    return read_events(Path(__file__).parents[1] / "data" / "planted_groups" / "events.csv").matrix


@pytest.fixture(scope="session")
def small():
    """Six individuals, so that all 63 possible events can be listed."""
    return planted_events(300, 6, [(1, 4)], turnout=0.2, seed=3)


@pytest.fixture(scope="session")
def exact():
    """Every possible event and its probability under a model, by brute force."""

    def enumerate_events(model):
        individuals = model.events.shape[1]
        events = np.array([[code >> i & 1 for i in range(individuals)] for code in range(1, 2**individuals)])
        weights = np.exp(-model.energy(events))
        return events, weights / weights.sum()

    return enumerate_events
