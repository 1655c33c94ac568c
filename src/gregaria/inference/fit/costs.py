"""How many simulations each stage of a fit may take, and how long one lasts."""

from gregaria.inference.fit.fitting import ANNEALING, PILOT, SAMPLING, TOLERANCE, Fitting

PILOT_ROUNDS, PILOT_ROUND_SIZE = 8, 16384
_HIT_RATE_SIMULATIONS = 9 * 16384


def most_simulations(fitting: Fitting, stage: str) -> int:
    """Counts all the chains of a stage, but no stale simulations. An iteration takes one, on average."""
    return {
        PILOT: PILOT_ROUNDS * PILOT_ROUND_SIZE * fitting.needs_pilot,
        ANNEALING: fitting.annealing.chains * fitting.annealing.iterations,
        TOLERANCE: fitting.sampling.learning_simulations + _HIT_RATE_SIMULATIONS,
        SAMPLING: fitting.sampling.budget,
    }[stage]


def seconds_per_simulation(fitting: Fitting) -> float:
    """This is for one AVX2 core, and is fitted to benchmarks/kernel.py."""
    return 1e-6 + fitting.arena.moves * (1.5 + 0.4 * fitting.arena.patches) * 1e-9
