"""A study's scans, sorted by the shape of the arena in which each was taken."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from gregaria.likelihood.process import Process, Shape

_RUNS = 8


@dataclass(frozen=True)
class Series:
    """The scans of one unit that were taken in arenas of one shape. A unit has one value of the
    parameters."""

    unit: int
    shape: Shape
    counts: np.ndarray  # uint8, (sample, sex, patch)
    adjacent: np.ndarray  # (sample,): does it directly follow the sample before?

    def replicas(self, process: Process, theta: np.ndarray, random: np.random.Generator) -> np.ndarray:
        """Simulates them for each row of theta. Scans that the likelihood takes as independent come from
        different runs, or from far apart in one."""
        run = np.cumsum(~(self.adjacent & process.slow)) % _RUNS
        counts = np.empty((len(theta), *self.counts.shape), np.uint8)
        for taken in run == np.unique(run)[:, None]:
            counts[:, taken] = process.simulate(self.shape, theta, len(run), random)[:, taken]
        return counts


@dataclass(frozen=True)
class Scans:
    series: Sequence[Series]

    @cached_property
    def shapes(self) -> list[Shape]:
        return list(dict.fromkeys(series.shape for series in self.series))

    @property
    def size(self) -> int:
        return sum(len(series.counts) for series in self.series)

    def of_shape(self, shape: Shape) -> list[Series]:
        return [series for series in self.series if series.shape == shape]
