"""Simulate a census from known parameters, and put it through the whole analysis."""

from dataclasses import replace

import numpy as np
import pandas as pd

from gregaria.diagnostics.validation import describe_draws
from gregaria.fitting.gathering import gather
from gregaria.fitting.problem import Problem
from gregaria.patches.statistics import measure
from gregaria.planning.fitting import Fitting


def fit_replicate(
    parent: Problem, design: Fitting, study: str, number: int, truth: np.ndarray
) -> pd.DataFrame:
    """A row for each parameter. The fit keeps its parent's scale."""
    maker = Problem(design, parent.timer)
    [counts] = maker.simulator.run([truth], np.array([maker.key(study, number, "census")])).counts
    fitting = replace(
        design,
        folder=f"{design.folder}/{study}-{number}",
        treatment=f"{design.treatment}, {study} {number}",
        observed=measure(counts, design.build_arena()),
        scale=dict(parent.scale),
    )
    posterior = gather(Problem(fitting, parent.timer))
    return pd.DataFrame(
        {
            "treatment": design.treatment,
            "replicate": number,
            "parameter": name,
            "truth": value,
            **describe_draws(draws),
            "rank": (draws < value).mean(),
            "converged": not posterior.fit.budget_spent,
            "epsilon": posterior.fit.epsilon,
        }
        for value, (name, draws) in zip(truth, posterior.draws.items(), strict=True)
    )
