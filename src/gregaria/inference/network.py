"""A small fully connected network, trained by Adam on any loss whose gradient the caller gives."""

from collections.abc import Callable
from itertools import pairwise

import numpy as np

Gradient = Callable[[np.ndarray, np.ndarray], np.ndarray]  # of the loss, from outputs and wanted values

_BATCH = 256
_LEARNING_RATE = 0.006
_WARM_UP = 30
_FIRST_DECAY, _SECOND_DECAY = 0.9, 0.99
_ROWS_AT_ONCE = 2048


class Network:
    def __init__(self, sizes: list[int], random: np.random.Generator) -> None:
        self._random = random
        # One flat array lets a step update every layer in a few calls. A layer's last row is its bias.
        self._shapes = [(inputs + 1, outputs) for inputs, outputs in pairwise(sizes)]
        self._values = np.zeros(sum(rows * columns for rows, columns in self._shapes), np.float32)
        self._layers = self._as_layers(self._values)
        for layer in self._layers:
            layer[:-1] = random.standard_normal(layer[:-1].shape) * np.sqrt(2 / (len(layer) - 1))
        self._layers[-1] *= 0.05

    def predict(self, inputs: np.ndarray, outputs: int) -> np.ndarray:
        """The first so many outputs."""
        last = self._layers[-1][:, :outputs]
        parts = np.array_split(inputs.astype(np.float32), len(inputs) // _ROWS_AT_ONCE + 1)
        return np.concatenate([self._hidden(part)[-1] @ last[:-1] + last[-1] for part in parts])

    def train(self, inputs: np.ndarray, wanted: np.ndarray, gradient: Gradient, steps: int) -> None:
        """Carries on from the present weights, with a learning rate that falls to zero."""
        inputs, wanted = inputs.astype(np.float32), wanted.astype(np.float32)
        slope, mean, square = (np.zeros_like(self._values) for _ in range(3))
        slopes, last = self._as_layers(slope), self._layers[-1]
        for step in range(1, steps + 1):
            rows = self._random.integers(len(inputs), size=_BATCH)
            activities = self._hidden(inputs[rows])
            error = gradient(activities[-1] @ last[:-1] + last[-1], wanted[rows])
            for depth in reversed(range(len(self._layers))):
                np.matmul(activities[depth].T, error, out=slopes[depth][:-1])
                np.matmul(np.ones(_BATCH, np.float32), error, out=slopes[depth][-1])
                if depth:
                    error = error @ self._layers[depth][:-1].T
                    error *= activities[depth] > 0
            slope += 1e-12  # a dead unit's moments would otherwise decay into slow subnormal numbers
            mean += (1 - _FIRST_DECAY) * (slope - mean)
            square += (1 - _SECOND_DECAY) * (slope * slope - square)
            rate = (
                _LEARNING_RATE
                * min(step / _WARM_UP, 1)
                * (1 - step / steps)
                * (1 - _SECOND_DECAY**step) ** 0.5
            )
            self._values -= rate * mean / (np.sqrt(square) + 1e-5)

    def _hidden(self, inputs: np.ndarray) -> list[np.ndarray]:
        activities = [inputs]
        for layer in self._layers[:-1]:
            activity = activities[-1] @ layer[:-1]
            activity += layer[-1]
            activities.append(np.maximum(activity, 0, out=activity))
        return activities

    def _as_layers(self, flat: np.ndarray) -> list[np.ndarray]:
        ends = np.cumsum([rows * columns for rows, columns in self._shapes])
        return [
            part.reshape(shape) for part, shape in zip(np.split(flat, ends[:-1]), self._shapes, strict=True)
        ]
