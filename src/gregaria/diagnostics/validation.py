"""What the recovery and calibration runs show (Foley et al. 2015, §1.7)."""

import numpy as np
import pandas as pd
from scipy import stats

LEVEL = 0.01  # of the one-sided test for intervals that are too narrow
QUARTILES = ["quartile_1", "quartile_2", "quartile_3", "quartile_4"]
ALL = "all parameters"


def coverage(runs: pd.DataFrame) -> pd.DataFrame:
    """By parameter, then over all: how often the 95% interval, and each quartile, held the true value."""
    groups = [*runs.groupby("parameter", sort=False), (ALL, runs)]
    table = pd.DataFrame(_cover(str(name), rows) for name, rows in groups)
    # One data set's parameters are not independent trials, so their total is not tested.
    table.loc[table["parameter"] == ALL, "p_too_narrow"] = np.nan
    return table


def _cover(parameter: str, runs: pd.DataFrame) -> dict:
    covered = int(runs["truth"].between(runs["lower"], runs["upper"]).sum())
    shares = np.histogram(runs["rank"], bins=4, range=(0, 1))[0] / len(runs)
    return {
        "parameter": parameter,
        "estimates": len(runs),
        "covered": covered,
        "coverage": covered / len(runs),
        "p_too_narrow": stats.binom.cdf(covered, len(runs), 0.95),
        **dict(zip(QUARTILES, shares, strict=True)),
        "unconverged": int((~runs["converged"]).sum()),
    }
