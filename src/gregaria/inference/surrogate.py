"""A rough likelihood learned from simulations. It only shapes the proposal, so its errors cost time alone.

Hits are too rare to map the posterior's thin arms. But every simulation, hit or miss, shows which way each
statistic was off, so a network that predicts their joint distribution finds the arms from far fewer.
"""

import math

import numpy as np

from gregaria.inference.network import Network
from gregaria.inference.target import Target
from gregaria.lanes.compiling import compiled

_HIDDEN = [64, 64, 64]
_FREEDOM = 12


class Surrogate:
    """Each standardised difference is Student-t about a line in those before it. The network's outputs are
    the centres, the log precisions, and then the lines' slopes."""

    def __init__(self, target: Target, random: np.random.Generator) -> None:
        self._target, self._random = target, random
        self._used = target.inverse_scale > 0
        self._count = count = int(self._used.sum())
        self._network = Network([len(target.low), *_HIDDEN, count * (count + 3) // 2], random)

    def train(self, theta: np.ndarray, statistics: np.ndarray, epsilon: float, steps: int) -> None:
        differences = ((statistics - self._target.observed) * self._target.inverse_scale)[:, self._used]
        # Blurred as by a draw from the ε-ball, the density at zero stands for the chance of a hit.
        differences += self._random.normal(0, math.sqrt(epsilon / (self._count + 2)), differences.shape)
        # Far misses are squeezed, since how far they are matters little.
        near = 2 * max(1, math.sqrt(epsilon / 2))
        squeezed = 2 * np.arcsinh(np.nan_to_num(differences, nan=1e3) / near)
        self._network.train(self._inputs(theta), squeezed, _loss_gradient, steps)

    def log_likelihood(self, theta: np.ndarray) -> np.ndarray:
        """Up to a constant."""
        centres, log_precisions = np.hsplit(self._network.predict(self._inputs(theta), 2 * self._count), 2)
        squares = (centres * np.exp(np.minimum(log_precisions, 10))) ** 2
        return (log_precisions - (_FREEDOM + 1) / 2 * np.log1p(squares / _FREEDOM)).sum(axis=1).astype(float)

    def _inputs(self, theta: np.ndarray) -> np.ndarray:
        return 6 * (theta - self._target.low) / (self._target.high - self._target.low) - 3


@compiled
def _loss_gradient(outputs: np.ndarray, differences: np.ndarray) -> np.ndarray:
    """Of minus the log density of each row of differences."""
    gradient, count = np.empty_like(outputs), differences.shape[1]
    for row in range(len(outputs)):
        output, own, out, slopes = outputs[row], differences[row], gradient[row], 2 * count
        for index in range(count):
            residual = own[index] - output[index]
            for earlier in range(index):
                residual += output[np.uint64(slopes + earlier)] * own[np.uint64(earlier)]
            precision = np.exp(min(output[count + index], np.float32(10)))
            standardised = precision * residual
            pull = (
                np.float32(_FREEDOM + 1) * standardised / (np.float32(_FREEDOM) + standardised * standardised)
            )
            out[index], out[count + index] = -pull * precision, pull * standardised - np.float32(1)
            for earlier in range(index):
                out[np.uint64(slopes + earlier)] = pull * precision * own[np.uint64(earlier)]
            slopes += index
    return gradient
