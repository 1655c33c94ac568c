"""Gaussian kernel densities: R's default, and one that respects the prior's bounds."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.ndimage import gaussian_filter1d

POINTS = 512


@dataclass(frozen=True)
class Density:
    x: np.ndarray
    y: np.ndarray
    bandwidth: float


def bandwidth(values: np.ndarray, size: float) -> float:
    """Silverman's rule for `size` independent values, with the fallbacks of R's bw.nrd0."""
    sd = values.std(ddof=1)
    spread = min(sd, np.ptp(np.quantile(values, [0.25, 0.75])) / 1.34) or sd or abs(values[0]) or 1.0
    return float(0.9 * spread * size**-0.2)


def density(values: np.ndarray) -> Density:
    """R's density() with its defaults."""
    width = bandwidth(values, len(values))
    x = np.linspace(values.min() - 3 * width, values.max() + 3 * width, POINTS)
    return Density(x, _smooth(values, x, width, "constant"), width)


def bounded_density(values: np.ndarray, bounds: Sequence[float], size: float) -> Density:
    """Mass that would spill over a bound is folded back, so that a flat sample stays flat to its ends."""
    x, step = np.linspace(bounds[0], bounds[1], POINTS, endpoint=False, retstep=True)
    x += step / 2
    width = max(bandwidth(values, size), float(step))
    return Density(x, _smooth(values, x, width, "reflect"), width)


def _smooth(values: np.ndarray, x: np.ndarray, width: float, edges: str) -> np.ndarray:
    """Share each value between its two grid points, then blur."""
    step = x[1] - x[0]
    position = np.clip((values - x[0]) / step, 0, len(x) - 1)
    left = np.minimum(position.astype(int), len(x) - 2)
    share = position - left
    mass = np.bincount(left, 1 - share, len(x)) + np.bincount(left + 1, share, len(x))
    return gaussian_filter1d(mass, width / step, mode=edges, truncate=6) / (len(values) * step)
