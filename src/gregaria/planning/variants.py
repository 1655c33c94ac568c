"""The rival models of a study, and the same fit under another model or in another arena."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

from pydantic import ValidationError

from gregaria.errors import GregariaError
from gregaria.patches.law import Animals, Law
from gregaria.planning.fitting import Fitting
from gregaria.planning.jobs import seconds_per_simulation
from gregaria.planning.parameters import check_law, parameters_in
from gregaria.study.model_settings import Model
from gregaria.study.settings import Settings
from gregaria.study.variant_settings import MAIN

_TOLERANCE_SETTINGS = {
    "annealing": ("epsilon_mean", "percentile"),
    "sampling": ("epsilon", "min_hit_rate", "learning_simulations"),
}


def under(model: Model, fitting: Fitting, **arena: Any) -> Fitting:
    """The same data and distance, with this model and these changes to the arena."""
    law = Law.read(model.law)
    arena = fitting.arena | model.model_dump(include={"burn_in_moves", "moves_per_sample"}) | arena
    parameters = parameters_in(Animals(arena["males"], arena["females"]), model, law)
    changed = fitting.model | {"law": law.source if model.law else None, **parameters}
    fitting = replace(fitting, arena=arena, model=changed)
    fitting.build_arena()  # refuses one past the limits
    return fitting


def plan_variants(settings: Settings, fitting: Fitting) -> dict[str, Fitting]:
    """One treatment's fit under each model. Lengths of chains are left out, since no chain is run."""
    kept = {
        part: {key: getattr(fitting, part)[key] for key in keys} for part, keys in _TOLERANCE_SETTINGS.items()
    }
    plans = {MAIN: replace(fitting, annealing=kept["annealing"], sampling=kept["sampling"])}
    for name, variant in settings.variants.items():
        with _about(name):
            plans[name] = under(variant.applied_to(settings.model), plans[MAIN])
    return plans


def weighing_seconds(plans: Mapping[str, Fitting]) -> float:
    """Each variant is surveyed twice, and learning a proposal takes about 15 s."""
    return sum(
        2 * (15 + plan.sampling["learning_simulations"] * seconds_per_simulation(plan))
        for plan in plans.values()
    )


def weighing_megabytes(settings: Settings) -> int:
    return 1000 + (3 + len(settings.variants)) * settings.sampling.learning_simulations // 5000


def check_variants(settings: Settings, fittings: Mapping[str, Fitting]) -> None:
    arenas = [Animals(f.arena["males"], f.arena["females"]) for f in fittings.values()]
    seen = {MAIN: settings.model}
    for name, variant in settings.variants.items():
        with _about(name):
            model = variant.applied_to(settings.model)
            if name == MAIN:
                raise GregariaError("That is the name of the study's own model. Choose another.")
            if twins := [other for other in seen if seen[other] == model]:
                raise GregariaError(f"It is the same model as {twins[0]}. Change it or take it out.")
            if model.fit_pace and not (settings.model.fit_pace or "persistence" in model.statistics):
                raise GregariaError(
                    "The pace is fitted through persistence, which every variant must then share. "
                    "Add persistence to model.statistics."
                )
            check_law(model, arenas)
            seen[name] = model
    for fitting in fittings.values():
        plan_variants(settings, fitting)


@contextmanager
def _about(name: str) -> Iterator[None]:
    try:
        yield
    except ValidationError as error:
        fault = error.errors()[0]
        raise GregariaError(f"variants.{name}.{fault['loc'][0]}: {fault['msg']}.") from None
    except GregariaError as error:
        raise GregariaError(f"variants.{name}: {error}") from None
