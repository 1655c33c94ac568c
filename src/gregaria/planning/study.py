"""A whole study, read and checked."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from gregaria.comparisons.checks import check_analyses
from gregaria.patches.arena import COVARIANCE_OFFSET
from gregaria.patches.law import Animals, Law
from gregaria.planning.fitting import Fitting
from gregaria.planning.fittings import census_of, plan_fittings
from gregaria.planning.parameters import check_law
from gregaria.planning.validation import designs, parent_name
from gregaria.planning.variants import check_variants
from gregaria.study.census import Census
from gregaria.study.events import read_events
from gregaria.study.model_settings import Model
from gregaria.study.settings import Settings, load_settings


@dataclass(frozen=True)
class Study:
    settings: Settings
    census: Census | None
    fittings: dict[str, Fitting]  # by the name that the treatment has in paths
    event_shape: tuple[int, int] | None  # events and individuals

    @property
    def cautions(self) -> list[str]:
        if self.census is None:
            return []
        offset = next(iter(self.fittings.values())).arena["covariance_offset"]
        return cautions_about(self.census, self.settings.model, offset)


def cautions_about(census: Census, model: Model, covariance_offset: float) -> list[str]:
    notes = list(census.cautions)
    notes += [f"{out.treatment}, sample {out.sample}, is left out: {out.reason}" for out in census.left_out]
    if covariance_offset != COVARIANCE_OFFSET and model.covariance_offset is None:
        notes.append(
            f"A treatment's mean covariance is below -1.5, so mfCov is log(x + {covariance_offset}), "
            f"not the paper's log(x + {COVARIANCE_OFFSET})."
        )
    return notes


def load_study(config: Mapping[str, Any], *, checked: bool = False) -> Study:
    """A cluster job's study has been `checked` by its controller, so the job skips the slow checks."""
    settings = load_settings(config)
    census, shape = census_of(settings), (0, 0) if settings.events else None
    if census and not checked:
        check_law(settings.model, [Animals(t.males, t.females) for t in census.treatments])
        parameters = Law.read(settings.model.law).parameters
        check_analyses(settings.comparisons, settings.experiments, census.treatments, parameters)
    fittings = plan_fittings(settings, census) if census else {}
    if not checked:
        check_variants(settings, fittings)
    if census:
        designs(settings.validation, fittings[parent_name(settings.validation, fittings)])
    if settings.events and not checked:
        table = read_events(
            settings.events, settings.individuals, settings.event_analysis, settings.tables.encoding
        )
        shape = len(table.events), len(table.individuals)
    return Study(settings, census, fittings, shape)
