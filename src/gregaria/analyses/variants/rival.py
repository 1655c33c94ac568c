"""One variant's joint fit, even if it leaves nothing to fit."""

from dataclasses import replace
from functools import cached_property

import numpy as np
import pandas as pd

from gregaria.analyses.joint.brief import Brief
from gregaria.analyses.joint.checking import Checked
from gregaria.analyses.joint.fitting import JointFit
from gregaria.analyses.joint.posterior import JointPosterior, read_posterior, write_posterior
from gregaria.analyses.joint.predictive import check_predictions
from gregaria.analyses.joint.problem import Problem, problem_of
from gregaria.analyses.joint.settings import Effort
from gregaria.analyses.joint.standing import Standing
from gregaria.analyses.variants.files import likelihood_file, posterior_file
from gregaria.likelihood.learned import Likelihood
from gregaria.store import Store
from gregaria.store.records import read_record, write_record

_REPLICAS = 1000
_EXACT = Standing(rhat=1, ess_bulk=np.inf, ess_tail=np.inf, divergent=0, bias=0, coverage=1)


class Rival:
    def __init__(self, brief: Brief, store: Store, folder: str) -> None:
        self._brief, self._store, self._folder = brief, store, folder
        self._unfixed = problem_of(replace(brief, model=brief.model.model_copy(update={"fixed": {}})))
        self.free = [name for name in self._unfixed.process.parameters if name not in brief.model.fixed]

    @cached_property
    def problem(self) -> Problem:
        """A problem needs a parameter, so where all are fixed, one is kept and held at its lower bound."""
        if self.free:
            return problem_of(self._brief)
        process, fixed = self._unfixed.process, dict(self._brief.model.fixed)
        value = fixed.pop(held := process.parameters[0])
        return replace(
            self._unfixed, process=replace(process, priors={held: (value, value + 1)}, fixed=fixed)
        )

    def fit(self, effort: Effort, work: str) -> None:
        fit = JointFit(self.problem, effort, self._brief.seed, self._store, work, self._brief.digest)
        found = fit.checked() if self.free else _as_given(self.problem, fit.random("checks"))
        write_posterior(self._store, posterior_file(self._folder), found.posterior)
        write_record(self._store, likelihood_file(self._folder), found.likelihood.arrays, {})

    def fitted(self) -> Checked:
        problem, arrays = self.problem, read_record(self._store, likelihood_file(self._folder))
        assert arrays is not None
        likelihood = Likelihood.restored(problem.process, problem.scans.shapes, arrays)
        posterior = read_posterior(self._store, posterior_file(self._folder))
        return Checked(problem, posterior, pd.DataFrame(), pd.DataFrame(), likelihood)


def _as_given(problem: Problem, random: np.random.Generator) -> Checked:
    """The posterior is one point. A likelihood is only ever compared between draws, so any will serve."""
    process, design = problem.process, problem.design
    ((value, _),) = process.priors.values()
    replicas = (
        series.replicas(process, np.tile(value, (_REPLICAS, 1)), random) for series in problem.scans.series
    )
    checks, sizes = check_predictions(problem.scans, replicas)
    posterior = JointPosterior(
        process.priors,
        problem.treatments,
        design,
        groupings=[],
        mean=np.tile(value, (1, 1, 1)),
        effects=np.zeros((1, 1, design.columns.shape[1], 1)),
        spreads=np.zeros((1, 1, 0, 1)),
        theta=np.tile(value, (1, 1, design.size, 1)),
        diverged=np.zeros((1, 1), bool),
        standing=replace(_EXACT, law=process.law.origin, misfits=list(checks["check"][checks["fails"]])),
    )
    return Checked(problem, posterior, checks, sizes, Likelihood(process, problem.scans.shapes, random))
