"""What the joint model's jobs are told of a study. All of it bears on their results."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from gregaria.analyses.joint.design import Design, design_of
from gregaria.analyses.joint.settings import JointSettings
from gregaria.patches.law import Law
from gregaria.store.naming import checksum
from gregaria.study.census import Treatment
from gregaria.study.design.covariates import CATEGORY, Covariate, read_covariates
from gregaria.study.design.settings import CovariateRoles
from gregaria.study.model_settings import Model
from gregaria.study.snapshot import Study, to_json

ALGORITHM = 9  # Raise it with any change that alters a draw.
_OF_THE_ABC = ("statistics", "scale", "covariance_offset")


@dataclass(frozen=True)
class Brief:
    treatments: Sequence[Treatment]
    model: Model
    roles: CovariateRoles
    effect_sd: Mapping[str, float]
    spread: float
    interactions: Sequence[tuple[str, str]]
    seed: int
    algorithm: int = ALGORITHM

    @classmethod
    def of(cls, study: Study[JointSettings]) -> Self:
        settings, joint = study.settings, study.settings.joint
        model = settings.model.model_copy(
            update={key: Model.model_fields[key].default for key in _OF_THE_ABC}
        )
        roles = CovariateRoles(**settings.comparisons.model_dump(include=set(CovariateRoles.model_fields)))
        return cls(
            study.treatments, model, roles, joint.effect_sd, joint.spread, joint.interactions, settings.seed
        )

    def under(self, law: str) -> Self:
        """The same study under a built-in law."""
        return replace(self, model=self.model.model_copy(update={"law": Law.read(law)}))

    @property
    def design(self) -> Design:
        samples = [len(treatment.counts) for treatment in self.treatments]
        covariates = read_covariates(self.treatments, self.roles)
        if not any(treatment.males and treatment.females for treatment in self.treatments):
            # Each sex has parameters of its own, so a column that only says which sex it is has no effect.
            sex = Covariate("", CATEGORY, np.array([float(t.males > 0) for t in self.treatments]))
            covariates = [c for c in covariates if not sex.determines(c)]
        return design_of(covariates, samples, self.interactions)

    @property
    def digest(self) -> str:
        return checksum(to_json(self))
