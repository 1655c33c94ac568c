"""The Gelman-Rubin diagnostic, with the values that R's coda::gelman.diag gives."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike
from scipy import linalg, special

from gregaria.errors import GregariaError


@dataclass(frozen=True)
class GelmanRubin:
    psrf: np.ndarray  # by variable; NaN for one that is constant
    upper: np.ndarray  # the upper end of each PSRF's 95% interval
    mpsrf: float  # NaN for a single variable, or where the variables are collinear within chains


def gelman_rubin(chains: ArrayLike, autoburnin: bool = True) -> GelmanRubin:
    """Potential scale reduction factors of a (chain, draw, variable) array.

    `autoburnin` keeps only the second half of each chain, as coda does by default.
    """
    draws = np.asarray(chains, dtype=float)
    fewest = 4 if autoburnin else 2
    if draws.ndim != 3 or draws.shape[0] < 2 or draws.shape[1] < fewest or draws.shape[2] < 1:
        raise GregariaError(
            f"gelman_rubin needs a (chain, draw, variable) array with at least 2 chains of {fewest} draws, "
            f"not one of shape {draws.shape}."
        )
    if not np.isfinite(draws).all():
        raise GregariaError("gelman_rubin needs finite draws, but some are NaN or infinite.")
    if autoburnin:
        draws = draws[:, -(draws.shape[1] // 2) :]
    # Neither factor depends on origin or unit; this way a constant is exactly zero, whatever the rounding.
    draws = (draws - draws[0, 0]) / np.maximum(np.ptp(draws, axis=(0, 1)), np.finfo(float).tiny)
    with np.errstate(divide="ignore", invalid="ignore"):
        return GelmanRubin(*_univariate(draws), mpsrf=_multivariate(draws))


def _univariate(draws: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Gelman & Rubin (1992), with the correction for degrees of freedom of Brooks & Gelman (1998)."""
    m, n, _ = draws.shape
    means, variances = draws.mean(axis=1), draws.var(axis=1, ddof=1)
    within, between = variances.mean(axis=0), n * means.var(axis=0, ddof=1)
    kept, inflation = (n - 1) / n, (1 + 1 / m) / n
    pooled = kept * within + inflation * between

    within_variance = variances.var(axis=0, ddof=1) / m
    between_variance = 2 * between**2 / (m - 1)
    offsets = (means - means.mean(axis=0)) ** 2
    covariance = n / m * ((variances - within) * offsets).sum(axis=0) / (m - 1)
    pooled_variance = (
        kept**2 * within_variance + inflation**2 * between_variance + 2 * kept * inflation * covariance
    )
    correction = 1 + 2 / (2 * pooled**2 / pooled_variance + 1)

    # Chains of exactly equal variance give infinite degrees of freedom, which SciPy does not take.
    within_freedom = np.minimum(2 * within**2 / within_variance, 1e12)
    excess = inflation * between / within
    quantile = special.fdtri(m - 1, within_freedom, 0.975)
    return np.sqrt(correction * (kept + excess)), np.sqrt(correction * (kept + quantile * excess))


def _multivariate(draws: np.ndarray) -> float:
    m, n, variables = draws.shape
    if variables == 1:
        return np.nan
    means = draws.mean(axis=1)
    deviations = (draws - means[:, None]).reshape(-1, variables)
    within = deviations.T @ deviations / (m * (n - 1))
    if np.linalg.matrix_rank(within, hermitian=True) < variables:
        return np.nan
    largest = linalg.eigvalsh(np.cov(means.T), within)[-1]
    # coda has the number of variables where Brooks & Gelman have the number of chains.
    return float(np.sqrt((n - 1) / n + (1 + 1 / variables) * largest))
