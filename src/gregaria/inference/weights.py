"""Importance weights."""

import numpy as np


def effective_size(weights: np.ndarray) -> float:
    return float(weights.sum() ** 2 / (weights**2).sum()) if weights.any() else 0.0


def truncated(weights: np.ndarray) -> np.ndarray:
    """Keeps one freak weight from deciding an estimate (Ionides 2008)."""
    return np.minimum(weights, weights.mean() * np.sqrt(len(weights)))


def resample(weights: np.ndarray, count: int, random: np.random.Generator) -> np.ndarray:
    """Systematic resampling: the indices of `count` points, each as often as its weight is due."""
    ends = np.cumsum(weights)
    return np.searchsorted(ends, (np.arange(count) + random.random()) / count * ends[-1])
