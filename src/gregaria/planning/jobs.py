"""How chains are packed into jobs, and what a job costs."""

import math

from gregaria.planning.fitting import ANNEALING, PILOT, SAMPLING, TOLERANCE, Fitting

PILOT_ROUNDS, PILOT_ROUND_SIZE = 8, 16384
HIT_RATE_SIMULATIONS = 6 * 16384


def chain_ranges(chains: int, per_job: int) -> list[range]:
    return [range(first, min(first + per_job, chains)) for first in range(0, chains, per_job)]


def chains_per_job(chains: int, chosen: int | None, on_cluster: bool, treatments: int, cores: int) -> int:
    """Unless the user chose: one on a cluster, and elsewhere as many as still leave every core a job."""
    return chosen or (1 if on_cluster else math.ceil(chains / math.ceil(cores / treatments)))


def most_simulations(fitting: Fitting, stage: str) -> int:
    """For all the chains of a stage, apart from stale ones. An iteration takes at most one."""
    return {
        PILOT: PILOT_ROUNDS * PILOT_ROUND_SIZE * fitting.needs_pilot,
        ANNEALING: fitting.annealing["chains"] * fitting.annealing["iterations"],
        TOLERANCE: fitting.sampling["learning_simulations"] + HIT_RATE_SIMULATIONS,
        SAMPLING: fitting.sampling["budget"],
    }[stage]


def seconds_per_simulation(fitting: Fitting) -> float:
    """On one AVX2 core, fitted to benchmarks/kernel.py."""
    arena = fitting.build_arena()
    return 1e-6 + arena.moves * (1.5 + 0.4 * arena.patches) * 1e-9
