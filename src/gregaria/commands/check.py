"""`gregaria check`."""

import contextlib

from gregaria.commands.invocation import parse, read_config
from gregaria.comparisons.checks import check_analyses
from gregaria.planning.fitting import STAGES
from gregaria.planning.jobs import most_simulations, seconds_per_simulation
from gregaria.planning.study import load_study


def check_study(flags: list[str]) -> None:
    arguments = parse(flags)
    config = read_config(arguments)
    with contextlib.chdir(arguments.directory or "."):
        study = load_study(config)
    for caution in study.cautions:
        print(f"Note: {caution}")
    if study.event_shape:
        print("Events: {:,} events among {:,} individuals.".format(*study.event_shape))
    if study.census:
        settings, fittings = study.settings, list(study.fittings.values())
        check_analyses(
            settings.comparisons, settings.experiments, study.census.treatments, fittings[0].law.parameters
        )
        print(f"Census: {len(study.census.treatments)} treatments, of which {len(fittings)} will be fitted.")
        seconds = sum(
            most_simulations(f, stage) * seconds_per_simulation(f) for f in fittings for stage in STAGES
        )
        print(f"At most {seconds / 3600:.2g} core-hours.")
    print("The settings and tables are in order.")
