"""The joint model's lesser tables."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from gregaria.analyses.joint.checking import Checked
from gregaria.analyses.joint.held_out import against_best
from gregaria.analyses.joint.posterior import JointPosterior
from gregaria.analyses.joint.problem import Problem
from gregaria.analyses.joint.quantities import SEXES, reference_arenas
from gregaria.patches.law import Animals

_INTERVAL = {"estimate": 0.5, "lower": 0.025, "upper": 0.975}
_COMMON = 0.995  # Rates are shown for company up to this quantile of what the census holds.


def laws_table(tried: Sequence[Checked], scores: np.ndarray, chosen: int) -> pd.DataFrame:
    standings = [fit.posterior.standing for fit in tried]
    laws = pd.DataFrame([{"law": s.law, "chosen": False, "fits": not s.misfits} for s in standings])
    laws = laws.join(against_best(tried[0].problem.scans, scores))
    laws.loc[chosen, "chosen"] = True
    measures = [
        "converged",
        "rhat",
        "ess_bulk",
        "ess_tail",
        "divergent",
        "calibrated",
        "bias",
        "coverage",
        "simulations",
    ]
    return laws.assign(
        failed_checks=["; ".join(standing.misfits) for standing in standings],
        **{name: [getattr(standing, name) for standing in standings] for name in measures},
    )


def treatments_table(problem: Problem, posterior: JointPosterior) -> pd.DataFrame:
    """Each treatment's own values, of the parameters that act in it."""
    quantiles = np.quantile(posterior.theta, list(_INTERVAL.values()), axis=(0, 1))
    acting = np.zeros(quantiles.shape[1:], bool)
    in_shape = {shape: problem.process.acting(shape) for shape in problem.scans.shapes}
    for series in problem.scans.series:
        acting[series.unit] |= in_shape[series.shape]
    rows = [
        (treatment, parameter, *quantiles[:, unit, index])
        for treatment, unit in zip(problem.treatments, problem.design.units, strict=True)
        for index, parameter in enumerate(posterior.parameters)
        if acting[unit, index]
    ]
    return pd.DataFrame(rows, columns=["treatment", "parameter", *_INTERVAL]).assign(
        trusted=posterior.trusted
    )


def leaving_rates(problem: Problem, posterior: JointPosterior) -> pd.DataFrame:
    """An animal's rate of leaving with companions of one sex, over its rate when alone, in a typical
    arena."""
    mean = posterior.mean.reshape(-1, len(posterior.parameters))
    counts = np.concatenate(
        [np.moveaxis(s.counts, 1, 0).reshape(2, -1) for s in problem.scans.series], axis=1
    )
    parts, one = [], np.eye(2, dtype=int)[..., None]
    for arena in reference_arenas(problem.scans):
        for sex, other in np.ndindex(2, 2):
            most = min(max(int(np.quantile(counts[other], _COMMON)), 2), arena.animals[other]) - (
                sex == other
            )
            if arena.animals[sex] and most > 0:
                companions = np.arange(most + 1)
                rates = problem.process.log_leaving(
                    arena, mean, Animals(*one[sex] + one[other] * companions)
                )[:, sex]
                quantiles = np.exp(np.quantile(rates - rates[:, :1], list(_INTERVAL.values()), axis=0))
                names = {"sex": SEXES[sex], "company": SEXES[other], "companions": companions}
                parts.append(pd.DataFrame(names | dict(zip(_INTERVAL, quantiles, strict=True))))
    return pd.concat(parts) if parts else pd.DataFrame(columns=["sex", "company", "companions", *_INTERVAL])
