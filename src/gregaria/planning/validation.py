"""The synthetic censuses on which a study's method is tried."""

from dataclasses import replace

from gregaria.errors import GregariaError
from gregaria.planning.fitting import Fitting
from gregaria.study.validation_settings import Validation

RECOVERY, CALIBRATION = "recovery", "calibration"


def parent_name(settings: Validation, fittings: dict[str, Fitting]) -> str:
    """The name in paths of the treatment that the studies imitate."""
    names = [name for name, fitting in fittings.items() if settings.treatment in (None, fitting.treatment)]
    if not names:
        raise GregariaError(
            f"validation.treatment: {settings.treatment!r} is not among those that are fitted."
        )
    return names[0]


def designs(settings: Validation, parent: Fitting) -> dict[str, Fitting]:
    """By study, the fit that each data set gets, but for its name, its counts and any piloted scale."""
    priors = parent.model["priors"]
    for name, (low, high) in settings.calibration_priors.items():
        if name not in priors or not priors[name][0] <= low < high <= priors[name][1]:
            raise GregariaError(
                f"validation.calibration_priors: {name} must be one of {', '.join(priors)}, "
                "with [lowest, highest] inside its prior."
            )
    narrowed = priors | {name: list(bounds) for name, bounds in settings.calibration_priors.items()}
    return {
        RECOVERY: replace(parent, arena=parent.arena | {"samples": settings.recovery_samples, "gaps": []}),
        CALIBRATION: replace(parent, model=parent.model | {"priors": narrowed}),
    }
