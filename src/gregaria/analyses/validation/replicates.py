"""Simulate a census from known parameters, and put it through the whole analysis."""

from dataclasses import replace

import numpy as np
import pandas as pd

from gregaria.analyses.validation.measures import describe_draws
from gregaria.inference.fit.fitting import Fitting
from gregaria.inference.fit.gathering import gather
from gregaria.inference.fit.problem import Problem
from gregaria.patches.statistics import measure


def fit_replicate(
    parent: Problem, design: Fitting, study: str, number: int, truth: np.ndarray
) -> pd.DataFrame:
    """Returns a row for each parameter. The fit keeps its parent's scale."""
    maker = parent.of(design)
    [counts] = maker.simulator.counts([truth], np.array([maker.key(study, number, "census")]))
    fitting = replace(
        design,
        folder=f"{design.folder}/{study}-{number}",
        treatment=f"{design.treatment}, {study} {number}",
        observed=measure(counts, design.arena),
        scale=dict(parent.scale),
    )
    posterior = gather(parent.of(fitting))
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
