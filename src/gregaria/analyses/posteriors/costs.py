"""What one treatment's whole fit is likely to cost."""

from gregaria.inference.fit.costs import most_simulations, seconds_per_simulation
from gregaria.inference.fit.fitting import SAMPLING, STAGES, Fitting
from gregaria.inference.fit.settings import MOST_DRAWS
from gregaria.jobs.job import Cost

_TYPICAL_THIN, _LEAST_THIN = 500, 20  # iterations to a draw, where the user has not fixed them
_TYPICAL_LENGTHENING = 1.3
_ANNEALING_THIN = 25
_COLUMNS = 6 + 13  # of a draw, besides its parameters
_FILE_BYTES = 8e3
_SECONDS_BESIDES_SIMULATING = 15  # mostly for learning the proposal


def cost_of(fitting: Fitting) -> Cost:
    return Cost(*(measure(fitting, most) for measure in (_seconds, _bytes) for most in (False, True)))


def _thin(fitting: Fitting, most: bool) -> int:
    return fitting.sampling.thin or (_LEAST_THIN if most else _TYPICAL_THIN)


def _draws(fitting: Fitting, most: bool) -> float:
    """Counts those of all the fixed-ε chains together."""
    sampling = fitting.sampling
    length = MOST_DRAWS if most else sampling.draws * _TYPICAL_LENGTHENING
    return min(sampling.chains * length, sampling.budget / _thin(fitting, most))


def _seconds(fitting: Fitting, most: bool) -> float:
    simulations = {stage: float(most_simulations(fitting, stage)) for stage in STAGES}
    if not most:
        simulations[SAMPLING] = _draws(fitting, most) * _thin(fitting, most)
    return _SECONDS_BESIDES_SIMULATING + sum(simulations.values()) * seconds_per_simulation(fitting)


def _bytes(fitting: Fitting, most: bool) -> float:
    annealing, chains = fitting.annealing, fitting.sampling.chains
    draws = annealing.chains * annealing.iterations / _ANNEALING_THIN + _draws(fitting, most)
    gathered = min(_draws(fitting, most), chains * max(2000, fitting.sampling.draws))
    row = 8 * (_COLUMNS + len(fitting.parameters))
    return (annealing.chains + chains) * _FILE_BYTES + (draws + 1.5 * gathered) * row
