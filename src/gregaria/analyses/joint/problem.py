"""All that a joint posterior depends on, but for the seed and the effort spent."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from gregaria.analyses.joint.brief import Brief
from gregaria.analyses.joint.design import Design
from gregaria.analyses.joint.sampler.density import Hierarchy
from gregaria.errors import GregariaError
from gregaria.likelihood.process import Process, Shape, acting_parameters
from gregaria.likelihood.scans import Scans, Series
from gregaria.patches.law import LOGISTIC, PACE
from gregaria.study.census import Treatment
from gregaria.study.model_settings import Model
from gregaria.study.parameters import priors_of

_EFFECT_SD = 0.1  # of the width of the law's own prior
_EFFECT_SD_OF_PACE = 1.0
# An `a` counts once for each companion, so it saturates the logistic sooner than `l_f` does.
_KNEES = {"l_f": 1.0} | dict.fromkeys(["a_mm", "a_mf", "a_fm", "a_ff"], 0.3)


@dataclass(frozen=True)
class Problem:
    process: Process
    scans: Scans
    design: Design
    treatments: Sequence[str]
    effect_sd: Mapping[str, float] = field(default_factory=dict)  # where it is not the default
    spread: float = 0.25  # a typical spread between groups, over the effects' prior SD; 0 allows none

    @cached_property
    def hierarchy(self) -> Hierarchy:
        process = self.process
        widths = np.ptp(
            process.scale.scaled(np.array([process.law.priors.get(n, (0, 0)) for n in process.priors]).T),
            axis=0,
        )
        usual = dict(zip(process.priors, _EFFECT_SD * widths, strict=True))
        chosen = usual | {PACE: _EFFECT_SD_OF_PACE} | dict(self.effect_sd)
        effect_sd = np.array([chosen[name] for name in self.process.parameters], float)
        groups, levels = np.empty((len(self.groupings), self.design.size), np.int64), 0
        for row, grouping in zip(groups, self.design.groupings, strict=False):
            # A unit whose group is not known is a group to itself.
            row[:] = levels + np.unique(grouping.values, return_inverse=True, equal_nan=False)[1]
            levels = int(row.max()) + 1
        columns = np.ascontiguousarray(self.design.columns)
        return Hierarchy(
            np.ascontiguousarray(process.scale.scaled(process.bounds)),
            effect_sd,
            self.spread * effect_sd,
            columns,
            groups,
            levels,
        )

    @property
    def groupings(self) -> list[str]:
        return [grouping.name for grouping in self.design.groupings] if self.spread else []


def problem_of(brief: Brief) -> Problem:
    design, names = brief.design, [treatment.name for treatment in brief.treatments]
    scans = scans_of(brief.treatments, design.units, brief.model.min_group_size or 1)
    process = replace(process_of(brief.model, scans.shapes), knees=_knees(brief))
    return Problem(process, scans, design, names, brief.effect_sd, brief.spread)


def _knees(brief: Brief) -> dict[str, float]:
    """The logistic saturates, so a uniform prior puts nearly all its mass where every companion counts for
    all or nothing. Asocial animals are then fitted there, with false effects of density to make up the
    difference. A logarithmic scale gives weak preferences their due. Priors that the user chose are taken as
    they are.
    """
    if brief.model.law.origin != LOGISTIC:
        return {}
    return {
        name: knee for name, knee in _KNEES.items() if name not in {*brief.model.priors, *brief.effect_sd}
    }


def process_of(model: Model, shapes: Sequence[Shape]) -> Process:
    priors = priors_of(model)
    acting = {
        PACE,
        *(model.tied.get(n, n) for shape in shapes for n in acting_parameters(model.law, priors, shape)),
    }
    fitted = {name: bounds for name, bounds in priors.items() if name in acting - set(model.fixed)}
    if not fitted:
        raise GregariaError(
            "model.fixed: no parameter is left that these arenas can show. Free at least one."
        )
    tied = {name: other for name, other in model.tied.items() if other in fitted}
    return Process(
        model.law,
        fitted,
        model.fixed,
        tied,
        model.min_group_size or 1,
        model.burn_in_moves,
        model.moves_per_sample,
    )


def scans_of(treatments: Sequence[Treatment], units: np.ndarray, min_group_size: int) -> Scans:
    """Scans of one unit and shape are strung together, with a break wherever one did not follow the last."""
    parts: dict[tuple[int, Shape], list[tuple[np.ndarray, bool]]] = {}
    for treatment, unit in zip(treatments, units.tolist(), strict=True):
        before = None
        recorded = treatment.counts * (treatment.counts.sum(axis=1, keepdims=True) >= min_group_size)
        for counts, adjacent, shape in zip(recorded, treatment.adjacent, shapes_of(treatment), strict=True):
            if shape.males + shape.females:
                parts.setdefault((unit, shape), []).append((counts, adjacent and shape == before))
            before = shape
    return Scans(
        [
            Series(unit, shape, np.array([c for c, _ in scans], np.uint8), np.array([a for _, a in scans]))
            for (unit, shape), scans in parts.items()
        ]
    )


def shapes_of(treatment: Treatment) -> list[Shape]:
    """The arena at each sample."""
    present = treatment.present
    if present is None:
        present = np.tile([treatment.males, treatment.females], (len(treatment.counts), 1))
    rest = treatment.patches, treatment.patch_weights, treatment.counted
    return [Shape(males, females, *rest) for males, females in present.tolist()]
