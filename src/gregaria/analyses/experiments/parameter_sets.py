"""An experiment's parameter values: given outright, or taken from the fitted study (§1.9)."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from gregaria.analyses.experiments.settings import Experiment, ParameterSet
from gregaria.analyses.joint.posterior import JointPosterior
from gregaria.diagnostics.halves import FEWEST_TO_DESCRIBE, split
from gregaria.study.design.covariates import UnsupportedError
from gregaria.study.model_settings import Model


@dataclass(frozen=True)
class Value:
    value: float
    source: str
    unconverged: int = 0  # 1 if it rests on a joint posterior that failed its own checks


@dataclass(frozen=True)
class FittedStudy:
    posterior: JointPosterior
    model: Model  # with the law under which the experiment runs
    half: str

    def expectation(self, name: str, at: dict[str, str]) -> Value:
        posterior, law = self.posterior, self.posterior.standing.law
        if law != self.model.law.origin:
            raise UnsupportedError(
                f"the study was fitted best by the {law} law, whose {name} cannot be mixed with values given "
                f"for another: set model.law to {law}, or give every value"
            )
        levels = {covariate.name: covariate.levels for covariate in posterior.design.covariates}
        for covariate in at.keys() - levels.keys():
            raise UnsupportedError(f"the study supports no effect of {covariate}")
        draws = posterior.expected({c: levels[c][0 if end == "lowest" else -1] for c, end in at.items()})
        members = split(posterior.expected(), self.model.tied).get(self.half, np.zeros(0, bool))
        if not members.any() or (not members.all() and members.sum() < FEWEST_TO_DESCRIBE):
            raise UnsupportedError(f"too few of the joint posterior's draws lie in {self.half}")
        place = " and ".join(f"the {end} {covariate}" for covariate, end in at.items())
        source = f"expected at {place}" if at else "mean over treatments"
        return Value(float(draws[name][members].mean()), source, int(not posterior.trusted))


def resolve(
    experiment: Experiment, changes: ParameterSet, parameters: Sequence[str], study: FittedStudy
) -> dict[str, Value]:
    def value_of(name: str) -> Value:
        is_fitted = name in study.posterior.parameters
        if name in changes.values:
            return Value(changes.values[name], "given")
        if changes.at and is_fitted and (name in changes.vary or not changes.vary):
            return study.expectation(name, dict(changes.at))
        if name in changes.vary:
            raise UnsupportedError(f"{name} is not fitted, so it cannot follow `at`")
        if name in experiment.baseline:
            return Value(experiment.baseline[name], "given")
        if is_fitted:
            return study.expectation(name, {})
        if name in study.model.fixed:
            return Value(study.model.fixed[name], "fixed")
        if tied := study.model.tied.get(name):
            other = value_of(tied)
            return Value(other.value, f"tied to {tied}", other.unconverged)
        raise UnsupportedError(f"the study does not estimate {name}: give its value under `baseline`")

    return {name: value_of(name) for name in parameters}
