"""What a run is likely to cost, to within a factor of two or three."""

from collections.abc import Mapping
from statistics import fmean
from typing import NamedTuple

from gregaria.planning.fitting import SAMPLING, STAGES, Fitting
from gregaria.planning.gathered import finished_at
from gregaria.planning.jobs import most_simulations, seconds_per_simulation
from gregaria.planning.study import Study
from gregaria.planning.variants import plan_variants, weighing_seconds
from gregaria.study.limits import MOST_DRAWS

_TYPICAL_THIN, _LEAST_THIN = 500, 20  # iterations to a draw, where the user has not fixed them
_TYPICAL_LENGTHENING = 1.5
_ANNEALING_THIN = 25
_COLUMNS = 6 + 13  # of a draw, besides its parameters
_FILE_BYTES, _JOB_BYTES, _TABLES_BYTES = 8e3, 8e3, 5e6  # a job leaves a log and Snakemake's record
_LOCAL_START_SECONDS, _CLUSTER_START_SECONDS = 1.5, 5
_SECONDS_BESIDES_SIMULATING = 15  # for a treatment: learning its proposal, judging and drawing it
_EVENT_JOB_SECONDS = 5  # for 1,000 events of 50 individuals


class Forecast(NamedTuple):
    typical_hours: float
    most_hours: float
    starting_hours: float  # the part of either that goes on starting jobs
    typical_megabytes: float
    most_megabytes: float


def forecast(study: Study, jobs: Mapping[str, int], cluster: bool) -> Forecast:
    """`jobs` counts those still to run, by rule. An unfinished treatment is costed from its beginning."""
    fittings = [fitting for fitting in study.fittings.values() if not finished_at(fitting)]
    weighing = 0.0
    if weighings := jobs.get("weigh_variants"):
        each = [weighing_seconds(plan_variants(study.settings, f)) for f in study.fittings.values()]
        weighing = weighings * fmean(each)
    starting = sum(jobs.values()) * (_CLUSTER_START_SECONDS if cluster else _LOCAL_START_SECONDS)
    events, individuals = study.event_shape or (0, 0)
    event_jobs = sum(count for rule, count in jobs.items() if rule.startswith("event_"))
    event_seconds = event_jobs * _EVENT_JOB_SECONDS * events / 1000 * max(individuals / 50, 1) ** 2
    seconds, size = [], []
    for most in (False, True):
        fitting_seconds = sum(_seconds(fitting, most) for fitting in fittings)
        seconds.append(starting + fitting_seconds + weighing + event_seconds * (10 if most else 1))
        size.append(_TABLES_BYTES + sum(jobs.values()) * _JOB_BYTES + sum(_bytes(f, most) for f in fittings))
    return Forecast(seconds[0] / 3600, seconds[1] / 3600, starting / 3600, size[0] / 1e6, size[1] / 1e6)


def _thin(fitting: Fitting, most: bool) -> int:
    return fitting.sampling["thin"] or (_LEAST_THIN if most else _TYPICAL_THIN)


def _draws(fitting: Fitting, most: bool) -> float:
    """Of all the fixed-ε chains together."""
    sampling = fitting.sampling
    length = MOST_DRAWS if most else sampling["draws"] * _TYPICAL_LENGTHENING
    return min(sampling["chains"] * length, sampling["budget"] / _thin(fitting, most))


def _seconds(fitting: Fitting, most: bool) -> float:
    simulations = {stage: float(most_simulations(fitting, stage)) for stage in STAGES}
    if not most:
        simulations[SAMPLING] = _draws(fitting, most) * _thin(fitting, most)
    return _SECONDS_BESIDES_SIMULATING + sum(simulations.values()) * seconds_per_simulation(fitting)


def _bytes(fitting: Fitting, most: bool) -> float:
    annealing, chains = fitting.annealing, fitting.sampling["chains"]
    draws = annealing["chains"] * annealing["iterations"] / _ANNEALING_THIN + _draws(fitting, most)
    gathered = min(_draws(fitting, most), chains * max(2000, fitting.sampling["draws"]))
    row = 8 * (_COLUMNS + len(fitting.parameters))
    return (annealing["chains"] + chains) * _FILE_BYTES + (draws + 1.5 * gathered) * row
