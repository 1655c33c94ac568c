"""Posterior predictive checks (Foley et al. 2015, §1.7), and the verdict on whether the model fits."""

from collections.abc import Mapping

import numpy as np
import pandas as pd
from scipy import special, stats

from gregaria.patches.statistics import MEASURES, STATISTICS

FALSE_ALARMS = 0.05  # at most, over all of one treatment's checks
JOINT = "joint"  # the check of all statistics together
_QUANTILES = {"lower": 0.025, "q25": 0.25, "median": 0.5, "q75": 0.75, "upper": 0.975}
_TIE = 1e-9  # statistics of counts often tie, up to rounding
_JOINT_DRAWS = 4000  # ample for the level at which checks fail
_RIDGE = 1e-3  # some statistics are nearly functions of others


def check_predictions(predicted: Mapping[str, np.ndarray], observed: Mapping[str, float]) -> pd.DataFrame:
    """A row for each statistic and one for all together. `fails` is missing where draws are too few."""
    names = [name for name in MEASURES if name in observed and np.isfinite(predicted[name]).any()]
    rows = [{"statistic": name, **_check_one(predicted[name], observed[name])} for name in names]
    simulated = np.column_stack([predicted[name] for name in names])
    rows.append({"statistic": JOINT, **_check_jointly(simulated, np.array([observed[n] for n in names]))})
    checks = pd.DataFrame(rows).astype({"within_iqr": "boolean"})
    level = FALSE_ALARMS / len(checks)
    fails = (checks["p_value"] <= level).astype("boolean")
    return checks.assign(fails=fails.mask(~fails & (2 / (checks["draws"] + 1) > level)))


def fits(checks: pd.DataFrame) -> bool | None:
    """None where no check could have failed."""
    return None if checks["fails"].isna().all() else not checks["fails"].any()


def table_s1(checks: pd.DataFrame) -> pd.DataFrame:
    """The share of treatments whose observed statistic lies in the predictive interquartile range."""
    return (
        checks[checks["statistic"].isin(STATISTICS)]
        .assign(unconverged=lambda rows: ~rows["treatment_converged"])
        .groupby(["model", "statistic"], sort=False, as_index=False)
        .agg(
            within_iqr=("within_iqr", "mean"),
            treatments=("treatment", "size"),
            unconverged=("unconverged", "sum"),
        )
    )


def across_treatments(checks: pd.DataFrame) -> pd.DataFrame:
    """Statistics that fall in the same tail too often, though perhaps never far enough to fail alone."""
    single = checks[checks["statistic"] != JOINT]
    above, below = _beyond(single)
    counts = (
        single.assign(
            above=above,
            below=below,
            unconverged=~single["treatment_converged"],
        )
        .groupby(["model", "statistic"], sort=False, as_index=False)
        .agg(
            treatments=("treatment", "size"),
            above=("above", "sum"),
            below=("below", "sum"),
            unconverged=("unconverged", "sum"),
        )
    )
    most = counts[["above", "below"]].max(axis=1)
    p_value = np.minimum(2 * stats.binom.sf(most - 1, counts["treatments"], _QUANTILES["lower"]), 1)
    tests = counts.groupby("model")["statistic"].transform("size")
    return counts.assign(p_value=p_value, systematic=p_value <= FALSE_ALARMS / tests)


def with_shared_failures(checks: pd.DataFrame, overall: pd.DataFrame) -> pd.DataFrame:
    """Where a misfit is systematic, each treatment that shows it fails, without the allowance for chance.

    A few frozen simulations can give a statistic so long a tail that no treatment would fail alone.
    """
    study = checks[["model", "statistic"]].merge(overall, how="left").set_axis(checks.index)
    above, below = _beyond(checks)
    shown = above.where(study["above"] > study["below"], below)
    return checks.assign(fails=checks["fails"].mask(shown & study["systematic"].eq(True), True))


def _beyond(checks: pd.DataFrame) -> tuple[pd.Series, pd.Series]:
    """Which observed values lie above the predictive 95% interval, and which below."""
    return checks["observed"] > checks["upper"] + _TIE, checks["observed"] < checks["lower"] - _TIE


def _check_one(predicted: np.ndarray, observed: float) -> dict:
    values = predicted[np.isfinite(predicted)]
    quantiles = dict(zip(_QUANTILES, np.quantile(values, list(_QUANTILES.values())), strict=True))
    at_most, at_least = np.sum(values <= observed + _TIE), np.sum(values >= observed - _TIE)
    return {
        "observed": observed,
        **quantiles,
        "within_iqr": quantiles["q25"] - _TIE <= observed <= quantiles["q75"] + _TIE,
        "rank": (at_most + len(values) - at_least) / (2 * len(values)),
        "p_value": min(1.0, 2 * (min(at_most, at_least) + 1) / (len(values) + 1)),
        "draws": len(values),
    }


def _check_jointly(simulated: np.ndarray, observed: np.ndarray) -> dict:
    """Catches statistics that the model can match one at a time but never together.

    The Mahalanobis distance of normal scores, ranked among the simulations' own, so nothing need be normal.
    """
    simulated = simulated[:: max(len(simulated) // _JOINT_DRAWS, 1)]
    pooled = np.vstack([observed, simulated[np.isfinite(simulated).all(axis=1)]])
    scores = special.ndtri(stats.rankdata(pooled.round(9), axis=0) / (len(pooled) + 1))
    scores -= scores.mean(axis=0)
    covariance = scores.T @ scores / len(scores) + _RIDGE * np.eye(len(observed))
    distances = np.vecdot(scores @ np.linalg.inv(covariance), scores)
    return {"p_value": np.mean(distances >= distances[0] - _TIE), "draws": len(pooled) - 1}
