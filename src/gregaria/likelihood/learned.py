"""The learned log-likelihood: a smooth basis of the parameters, times weights that each scan adds to.

It is learned by contrast. Given a batch of simulated censuses and their parameters, the network must tell
which parameters made which census. The best answer is the log-likelihood plus a function of the census alone,
wherever the parameters were drawn from, so training can be aimed at a posterior without biasing it.
"""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import NamedTuple, Self

import numpy as np

from gregaria.inference.network import Adam, Network, RotatedAdam, learning_rate
from gregaria.likelihood import features
from gregaria.likelihood.process import Shape, Source
from gregaria.likelihood.scans import Scans, Series
from gregaria.likelihood.surface import Surface, squeeze

BASIS = 64
_HIDDEN_LAYERS = 4
_PEAK_RATE, _PEAK_RATE_OF_ROWS = 0.012, 0.02
_FIELD = 1.5  # SDs of the parameters to one of the network's inputs
_THINNEST = 0.05  # of a ridge, against the SDs of the parameters along it
_COUNTS_AT_ONCE = 1_000_000
_PER_FEATURE = np.float32(0.1)  # Sums over a census are large, and would make the first steps wild.


class Batch(NamedTuple):
    """Simulated censuses of one shape. Neither lengths nor gaps may depend on the parameters."""

    shape: Shape
    theta: np.ndarray
    counts: np.ndarray  # (census, sample, sex, patch)
    lengths: np.ndarray  # how many of each census's samples count
    adjacent: np.ndarray  # (census, sample)


class Likelihood:
    def __init__(self, source: Source, shapes: Sequence[Shape], random: np.random.Generator) -> None:
        self.scale, self.shapes = source.scale, list(shapes)
        self.bounds = self.scale.scaled(source.bounds)
        self.acting = {shape: source.acting(shape).astype(np.float32) for shape in shapes}
        self._vocabulary = features.vocabulary_for(
            np.array([(s.males, s.females, s.patch_weights is not None) for s in shapes]),
            max(shape.patches for shape in shapes),
            source.slow,
        )
        self._rows = features.first_rows(self._vocabulary, random)
        self._mixing = (0.02 * random.standard_normal((features.FEATURES, BASIS))).astype(np.float32)
        self._network = Network([len(self.bounds.T), *[BASIS] * (_HIDDEN_LAYERS + 1)], random, smooth=True)
        self._frame = np.vstack([self.bounds.mean(axis=0), np.diag(2 / np.ptp(self.bounds, axis=0))])
        self.offsets = np.zeros((len(shapes), 2, BASIS), np.float32)  # of each kind of scan; see centring.py

    @property
    def arrays(self) -> dict[str, np.ndarray]:
        """All that was learned."""
        layers = {f"layer_{depth}": layer for depth, layer in enumerate(self._network.layers)}
        return layers | {
            "rows": self._rows,
            "mixing": self._mixing,
            "frame": self._frame,
            "offsets": self.offsets,
        }

    @classmethod
    def restored(cls, source: Source, shapes: Sequence[Shape], arrays: Mapping[str, np.ndarray]) -> Self:
        likelihood = cls(source, shapes, np.random.default_rng(0))
        for name, values in likelihood.arrays.items():
            values[:] = arrays[name]
        return likelihood

    def focus(self, theta: np.ndarray) -> None:
        """Give the network its finest sight where these values lie. It must then be trained again."""
        scaled = self.scale.scaled(theta)
        centre = scaled.mean(axis=0)
        scales = np.maximum(scaled.std(axis=0), 1e-4 * np.ptp(self.bounds, axis=0))
        scores = (scaled - centre) / scales
        variances, axes = np.linalg.eigh(scores.T @ scores / len(scores))
        whitening = (axes / np.sqrt(np.maximum(variances, _THINNEST**2))) @ axes.T
        self._frame[0], self._frame[1:] = centre, whitening / (_FIELD * scales[:, None])

    def basis(self, shape: Shape, theta: np.ndarray) -> np.ndarray:
        scores = ((self.scale.scaled(theta) - self._frame[0]) * self.acting[shape]) @ self._frame[1:]
        return self._network.forward(squeeze(scores)[0])

    def weights(self, shape: Shape, counts: np.ndarray, adjacent: np.ndarray) -> np.ndarray:
        """(census, basis), for counts over (census, sample, sex, patch)."""
        if counts.size > _COUNTS_AT_ONCE and len(counts) > 1:
            return np.vstack([self.weights(shape, half, adjacent) for half in np.array_split(counts, 2)])
        lengths = np.full(len(counts), counts.shape[1])
        return self.weights_of_batch(
            Batch(shape, lengths, counts, lengths, np.tile(adjacent, (len(counts), 1)))
        )

    def weights_of_batch(self, batch: Batch) -> np.ndarray:
        sums = features.embed(self._rows, *self._tokens(batch))[0] * _PER_FEATURE
        return sums @ self._mixing - self.scans_by_kind(batch) @ self.offsets[self.shapes.index(batch.shape)]

    def scans_by_kind(self, batch: Batch) -> np.ndarray:
        """(census, 2): how many scans start afresh, and how many are conditioned on the one before."""
        counted = np.arange(1, batch.adjacent.shape[1]) < batch.lengths[:, None]
        following = (batch.adjacent[:, 1:] & counted).sum(axis=1) * self._vocabulary.slow
        return np.column_stack([batch.lengths - following, following]).astype(np.float32)

    def weights_by_scan(self, series: Series) -> np.ndarray:
        """(scan, basis): what each scan adds, given the one before it."""
        shape, counts, first = series.shape, series.counts, np.array([False])
        weights = self.weights(shape, counts[:, None], first).astype(float)
        if (later := np.flatnonzero(series.adjacent[1:]) + 1).size:
            pairs = np.stack([counts[later - 1], counts[later]], axis=1)
            weights[later] = self.weights(shape, pairs, np.array([False, True])) - weights[later - 1]
        return weights

    def log_likelihood(self, series: Series, theta: np.ndarray) -> np.ndarray:
        """For each row of theta, up to a constant."""
        return self.basis(series.shape, theta).astype(float) @ self._weights_of(series)

    def pooled(self, scans: Scans) -> Callable[[np.ndarray], np.ndarray]:
        """The log-likelihood of all these scans, as a function of rows of theta that every unit shares."""
        kinds: dict[bytes, tuple[Shape, np.ndarray]] = {}
        for series in scans.series:
            kind = self.acting[series.shape].tobytes()
            kinds[kind] = series.shape, self._weights_of(series) + kinds.get(kind, (None, 0))[1]
        return lambda theta: np.sum(
            [self.basis(shape, theta) @ weights for shape, weights in kinds.values()], axis=0
        )

    def surface(self, scans: Scans) -> Surface:
        """The log-likelihood of these scans, in the form that compiled code takes: on the parameters'
        scale."""
        terms: dict[tuple, np.ndarray] = {}
        for series in scans.series:
            term = series.unit, *self.acting[series.shape]
            terms[term] = terms.get(term, 0) + self._weights_of(series)
        first, *hidden, last = self._network.layers
        return Surface(
            units=np.array([term[0] for term in terms], np.int64),
            acting=np.array([term[1:] for term in terms], np.float32),
            # The last layer is linear, so it folds into the weights. Its bias adds only a constant.
            weights=(np.array(list(terms.values())) @ last[:-1].T).astype(np.float32),
            frame=self._frame.copy(),
            first=first.copy(),
            hidden=np.array(hidden),
            hidden_back=np.array([layer[:-1].T for layer in hidden]).copy(),
        )

    def train(self, batches: Iterable[Batch], steps: int, vigour: float = 1.0) -> float:
        """Takes a step for each batch, and returns the mean loss over the last tenth of them."""
        self.offsets[:] = 0  # They mended errors that training now changes.
        matrices = [RotatedAdam(matrix) for matrix in (*self._network.layers, self._mixing)]
        rows, row_slopes, losses = Adam(self._rows), np.zeros_like(self._rows), []
        for step, batch in enumerate(batches, 1):
            tokens = self._tokens(batch)
            sums, lit = features.embed(self._rows, *tokens)
            sums *= _PER_FEATURE
            weights, basis = sums @ self._mixing, self.basis(batch.shape, batch.theta)
            loss, error = _contrast(weights @ basis.T)
            losses.append(loss)
            self._network.backward(error.T @ weights)
            error = error @ basis
            row_slopes[:] = 0
            features.row_slopes(error @ self._mixing.T, lit, *tokens, row_slopes)
            for matrix, slope in zip(matrices, (*self._network.slopes, sums.T @ error), strict=True):
                matrix.step(slope, learning_rate(vigour * _PEAK_RATE, step, steps))
            rows.step(row_slopes, learning_rate(vigour * _PEAK_RATE_OF_ROWS, step, steps))
        return float(np.mean(losses[-max(steps // 10, 1) :]))

    def _weights_of(self, series: Series) -> np.ndarray:
        return self.weights(series.shape, series.counts[None], series.adjacent)[0].astype(float)

    def _tokens(self, batch: Batch) -> tuple[np.ndarray, np.ndarray]:
        shape, counts = self.shapes.index(batch.shape), np.ascontiguousarray(batch.counts)
        return features.tokens_of(self._vocabulary, shape, counts, batch.lengths, batch.adjacent)


def _contrast(scores: np.ndarray) -> tuple[float, np.ndarray]:
    """The mean loss, and its gradient, where census i came from parameters i."""
    scores -= scores.max(axis=1, keepdims=True)
    own = scores.diagonal().copy()
    # The floor keeps subnormal numbers, which are slow, out of the products that follow.
    chances = np.exp(np.maximum(scores, -30, out=scores), out=scores)
    totals = chances.sum(axis=1)
    chances /= totals[:, None]
    chances.flat[:: len(chances) + 1] -= 1
    return float(np.mean(np.log(totals) - own)), chances
