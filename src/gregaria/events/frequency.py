"""Independent individuals."""

import numpy as np
from scipy.optimize import brentq
from scipy.special import expit, logit

from gregaria.events.model import EventModel


class Frequency(EventModel):
    """L = Σ h_i x_i, with the `fields` h that give each individual its in-sample frequency."""

    fields: np.ndarray

    def _fit(self) -> None:
        self.fields = independent_fields(self.events)

    def _energy(self, events: np.ndarray) -> np.ndarray:
        return events @ self.fields

    def _addition_costs(self, events: np.ndarray) -> np.ndarray:
        return np.broadcast_to(self.fields, events.shape)

    def _generate(self, count: int, random: np.random.Generator) -> np.ndarray:
        """Exact: draw the first participant, then those after it independently."""
        chances = expit(-self.fields)
        is_first = chances * np.cumprod(np.r_[1, 1 - chances[:-1]])
        first = random.choice(len(chances), count, p=is_first / is_first.sum())
        events = np.empty((count, len(chances)), np.uint8)
        for i, chance in enumerate(chances):
            events[:, i] = (first == i) | ((first < i) & (random.random(count) < chance))
        return events


def independent_fields(events: np.ndarray) -> np.ndarray:
    """Dropping empty events raises every frequency by one factor, which these fields undo.

    An individual never or always seen is given half an appearance or absence, to keep its field finite.
    """
    frequencies = np.clip(events.mean(axis=0), 0.5 / len(events), 1 - 0.5 / len(events))

    def excess(recorded: float) -> float:
        return -np.expm1(np.log1p(-recorded * frequencies).sum()) - recorded

    least = 1e-4  # reached only if all events have one participant
    recorded = brentq(excess, least, 1) if excess(least) > 0 else least
    return -logit(recorded * frequencies)
