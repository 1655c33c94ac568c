"""Chains against independent draws of the same target, in units of their joint Monte Carlo error."""

import numpy as np
import pandas as pd

from gregaria.diagnostics.convergence import monte_carlo_error


def features(draws, reference):
    """Each marginal's mean and its share below five quantiles; the mirrored modes; the wide region."""
    found = {"mfHigh": draws["a_mf"] > draws["a_fm"], "j_f < -3": draws["j_f"] < -3}
    for name in draws:
        found[name] = draws[name]
        for share in (0.05, 0.25, 0.5, 0.75, 0.95):
            found[f"{name} below q{share}"] = draws[name] < np.quantile(reference[name], share)
    return {name: np.asarray(values, float) for name, values in found.items()}


def disagreements(draws, reference):
    ours, exact = features(draws, reference), features({name: reference[name] for name in draws}, reference)
    rows = [
        (
            name,
            values.mean(),
            exact[name].mean(),
            np.hypot(monte_carlo_error(values), exact[name].std() / np.sqrt(len(reference))),
        )
        for name, values in ours.items()
    ]
    table = pd.DataFrame(rows, columns=["feature", "ours", "exact", "error"]).set_index("feature")
    return table.assign(z=(table["ours"] - table["exact"]) / table["error"])
