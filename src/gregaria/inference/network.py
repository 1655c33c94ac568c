"""A small fully connected network, trained by Adam on any loss whose gradient the caller gives."""

from collections.abc import Callable
from itertools import pairwise

import numpy as np

from gregaria.lanes.compiling import compiled

Gradient = Callable[[np.ndarray, np.ndarray], np.ndarray]  # of the loss, from outputs and wanted values

_BATCH = 256
_LEARNING_RATE = 0.005
_WARM_UP = 30
_FIRST_DECAY, _SECOND_DECAY = 0.9, 0.99


class Network:
    def __init__(self, sizes: list[int], random: np.random.Generator) -> None:
        self._random = random
        # One flat array lets a step update every layer in one call. A layer's last row is its bias.
        self._shapes = [(inputs + 1, outputs) for inputs, outputs in pairwise(sizes)]
        self._values = np.zeros(sum(rows * columns for rows, columns in self._shapes), np.float32)
        self.layers = self._as_layers(self._values)
        for layer in self.layers:
            layer[:-1] = random.standard_normal(layer[:-1].shape) * np.sqrt(2 / (len(layer) - 1))
        self.layers[-1] *= 0.05

    def train(self, inputs: np.ndarray, wanted: np.ndarray, gradient: Gradient, steps: int) -> None:
        """Carries on from the present weights, with a learning rate that falls to zero."""
        order = self._random.permutation(len(inputs))
        inputs, wanted = inputs[order], wanted[order]
        slope, mean, square = (np.zeros_like(self._values) for _ in range(3))
        slopes = self._as_layers(slope)
        for step in range(1, steps + 1):
            first = step * _BATCH % (len(inputs) - _BATCH)
            activities = [inputs[first : first + _BATCH]]
            for layer in self.layers:
                activities.append(activities[-1] @ layer[:-1])
                _activate(activities[-1], layer[-1], -np.inf if layer is self.layers[-1] else 0.0)
            error = gradient(activities.pop(), wanted[first : first + _BATCH])
            for depth in reversed(range(len(self.layers))):
                np.matmul(activities[depth].T, error, out=slopes[depth][:-1])
                _sum_rows(error, slopes[depth][-1])
                if depth:
                    error = error @ self.layers[depth][:-1].T.copy()
                    _silence(error, activities[depth])
            rate = _LEARNING_RATE * min(step / _WARM_UP, 1) * (1 - step / steps)
            _adam(self._values, slope, mean, square, rate * (1 - _SECOND_DECAY**step) ** 0.5)

    def _as_layers(self, flat: np.ndarray) -> list[np.ndarray]:
        ends = np.cumsum([rows * columns for rows, columns in self._shapes])
        return [
            part.reshape(shape) for part, shape in zip(np.split(flat, ends[:-1]), self._shapes, strict=True)
        ]


# On arrays this small, NumPy's temporaries cost as much as the products of the matrices.
@compiled(_nrt=False, fastmath={"nnan", "nsz"})
def _activate(sums: np.ndarray, bias: np.ndarray, least: float) -> None:
    for row in range(len(sums)):
        for unit in range(len(bias)):
            sums[row, unit] = max(sums[row, unit] + bias[unit], np.float32(least))


@compiled(_nrt=False)
def _sum_rows(error: np.ndarray, out: np.ndarray) -> None:
    out[:] = 0
    for row in range(len(error)):
        for unit in range(len(out)):
            out[unit] += error[row, unit]


@compiled(_nrt=False)
def _silence(error: np.ndarray, activity: np.ndarray) -> None:
    for row in range(len(error)):
        for unit in range(error.shape[1]):
            error[row, unit] = error[row, unit] if activity[row, unit] > 0 else np.float32(0)


@compiled(_nrt=False)
def _adam(values: np.ndarray, slope: np.ndarray, mean: np.ndarray, square: np.ndarray, rate: float) -> None:
    for index in range(len(values)):
        own = slope[index] + np.float32(1e-12)  # a dead unit's moments would decay into slow subnormals
        mean[index] += np.float32(1 - _FIRST_DECAY) * (own - mean[index])
        square[index] += np.float32(1 - _SECOND_DECAY) * (own * own - square[index])
        values[index] -= np.float32(rate) * mean[index] / (np.sqrt(square[index]) + np.float32(1e-5))
