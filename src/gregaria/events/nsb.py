"""The entropy estimator of Nemenman, Shafee and Bialek (2002)."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.special import betaln, digamma, polygamma

from gregaria.errors import GregariaError

_GRID_POINTS = 401
_NEGLIGIBLE = 36.0  # in log weight below the peak


class Entropy(NamedTuple):
    """The posterior mean and standard deviation, in nats."""

    mean: float
    sd: float


def nsb_entropy(counts: Sequence[int] | np.ndarray, alphabet_size: float) -> Entropy:
    """`counts` says how often each symbol was seen; those never seen may be left out.

    Averages the entropy's posterior under Dirichlet(β) priors, weighted so that the prior on entropy is flat.
    """
    given = np.asarray(counts, float)
    seen = given[given > 0]
    if not len(seen) or len(seen) > alphabet_size or (given < 0).any() or (given % 1 != 0).any():
        raise GregariaError(
            "NSB needs whole, non-negative counts, not all zero, of at most `alphabet_size` symbols."
        )
    if alphabet_size == 1:
        return Entropy(0.0, 0.0)
    size = float(alphabet_size)
    values, symbols = np.unique(seen, return_counts=True)

    # The peak may be narrow or wide, so the grid closes in on whatever part of ln β has weight.
    low, high = -np.log(size) - 40, 45.0
    for _ in range(4):
        log_betas = np.linspace(low, high, _GRID_POINTS)
        log_weights = _log_weights(np.exp(log_betas), values, symbols, size)
        weighty = np.flatnonzero(log_weights > log_weights.max() - _NEGLIGIBLE)
        low, high = log_betas[max(weighty[0] - 1, 0)], log_betas[min(weighty[-1] + 1, _GRID_POINTS - 1)]
    weights = np.exp(log_weights - log_weights.max())
    weights /= weights.sum()

    first, second = _dirichlet_moments(np.exp(log_betas), np.r_[0, values], np.r_[size - len(seen), symbols])
    mean = weights @ first
    return Entropy(float(mean), float(np.sqrt(max(weights @ second - mean**2, 0))))


def _log_weights(betas: np.ndarray, values: np.ndarray, symbols: np.ndarray, size: float) -> np.ndarray:
    """The evidence times the slope of the prior's mean entropy by ln β, up to a constant."""
    evidence = _log_rising(betas[:, None], values) @ symbols - _log_rising(size * betas, values @ symbols)
    exact = betas * (size * polygamma(1, size * betas + 1) - polygamma(1, betas + 1))
    # For large β those two terms cancel, and the leading terms of their series are the more accurate.
    series = (1 - 1 / size) / (2 * betas) - (1 - 1 / size**2) / (6 * betas**2)
    return evidence + np.log(np.where(betas < 1e4, exact, series))


def _log_rising(start: np.ndarray, steps: np.ndarray) -> np.ndarray:
    """ln Γ(start + steps) - ln Γ(start), less ln Γ(steps); accurate however large `start` is."""
    return -betaln(start, steps)


def _dirichlet_moments(
    betas: np.ndarray, values: np.ndarray, symbols: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The entropy's first two posterior moments at each β (Wolpert and Wolf 1995)."""
    each = values + betas[:, None]
    total = (each @ symbols)[:, None]
    share, next_share = each / total, each / (total + 1)
    first = (share * (digamma(total + 1) - digamma(each + 1))) @ symbols

    common = polygamma(1, total + 2)
    once = digamma(each + 1) - digamma(total + 2)
    twice = digamma(each + 2) - digamma(total + 2)
    all_pairs = (((share * once) @ symbols) ** 2 - common[:, 0]) * (total / (total + 1))[:, 0]
    with_itself = share * next_share * (once**2 - common)
    squares = share * (each + 1) / (total + 1) * (twice**2 + polygamma(1, each + 2) - common)
    return first, all_pairs + (squares - with_itself) @ symbols
