"""The censuses that a likelihood is trained on. Simulating one costs less than learning from it, so each is
used once and none is stored."""

from collections.abc import Callable, Iterator

import numpy as np

from gregaria.likelihood.learned import Batch
from gregaria.likelihood.process import Shape, Source
from gregaria.likelihood.scans import Scans

BATCH = 256
_BATCHES_AT_ONCE = 8  # of one shape, to spread the cost of setting up a simulator
_FEWEST_SAMPLES, _MOST_SAMPLES = 12, 24  # Scans add up, so a long census is learned from shorter ones.
_CUT_SHORT = 0.3  # Censuses of varied length tell what a first scan adds from what a later one does.

Proposal = Callable[[Shape, int, np.random.Generator], np.ndarray]  # so many rows of theta for a shape


def batches(
    source: Source, scans: Scans, propose: Proposal, steps: int, random: np.random.Generator
) -> Iterator[Batch]:
    """Shapes take turns, those with more scans more often."""
    shares = np.sqrt([sum(len(series.counts) for series in scans.of_shape(shape)) for shape in scans.shapes])
    streams = [_batches_of(source, scans, shape, propose, random) for shape in scans.shapes]
    owed = np.zeros(len(shares))
    for _ in range(steps):
        owed += shares / shares.sum()
        turn = owed.argmax()
        owed[turn] -= 1
        yield next(streams[turn])


def _batches_of(
    source: Source, scans: Scans, shape: Shape, propose: Proposal, random: np.random.Generator
) -> Iterator[Batch]:
    observed = scans.of_shape(shape)
    samples = int(np.clip(max(len(series.counts) for series in observed), _FEWEST_SAMPLES, _MOST_SAMPLES))
    later = np.concatenate([series.adjacent[1:] for series in observed])
    unbroken = later.mean() if source.slow and len(later) else 0.0
    runs = 1 if unbroken == 1 else samples
    while True:
        theta = propose(shape, -(-_BATCHES_AT_ONCE // runs) * BATCH, random)
        adjacent = random.random((len(theta), samples)) < unbroken
        simulated = source.simulate(shape, np.repeat(theta, runs, axis=0), samples, random)
        for counts in _spliced(simulated.reshape(len(theta), runs, *simulated.shape[1:]), adjacent):
            for first in range(0, len(theta), BATCH):
                rows, short = slice(first, first + BATCH), random.random(BATCH) < _CUT_SHORT
                lengths = np.where(short, random.integers(1, samples, BATCH), samples)
                yield Batch(shape, theta[rows], counts[rows], lengths, adjacent[rows])


def _spliced(runs: np.ndarray, adjacent: np.ndarray) -> Iterator[np.ndarray]:
    """From (theta, run, sample, sex, patch), as many censuses as runs. Each changes run at every gap.

    Scans that the likelihood takes as independent must be so in training. Where animals barely move, a run's
    scans are all alike, and the best sum over them is a nearly flat one, which would then fit any data.
    """
    rows, count, samples = runs.shape[:3]
    scans, stretch = runs.reshape(-1, *runs.shape[3:]), np.cumsum(~adjacent, axis=1)
    for census in range(count):
        run = np.arange(rows)[:, None] * count + (census + stretch) % count
        yield scans.take(run * samples + np.arange(samples), axis=0)
