"""General ABC-SMC programs on one treatment, taken down a ladder of tolerances until a cap."""

import logging
import tempfile
from typing import NamedTuple

import numpy as np

import gregaria
from benchmarks import yardstick
from benchmarks.rejection_reference import flies_target
from benchmarks.timing import cpu_seconds
from gregaria.patches.statistics import papers_statistics

NAMES = gregaria.Law.read().parameters
LADDER = np.array([100, 40, 20, 12, 8, 5.3, 4, 3, 2.3, 1.7, 1.3, 1])  # times the tolerance


class Run(NamedTuple):
    seconds: float
    epsilon: float
    effective: float
    means: np.ndarray


def descend(generation, epsilon, cap):
    """Stops short of the tolerance if the next generation seems likely to pass the cap."""
    start = cpu_seconds()
    for rung in LADDER * epsilon:
        began = cpu_seconds()
        theta, weights = generation(rung)
        if cpu_seconds() - start + 2 * (cpu_seconds() - began) > cap:
            break
    effective = weights.sum() ** 2 / (weights**2).sum()
    return Run(cpu_seconds() - start, rung, effective, np.average(theta, axis=0, weights=weights))


def with_pyabc(treatment, epsilon, cap, particles=200):
    """Driving the yardstick, with our compiled statistics."""
    import pyabc

    logging.getLogger("ABC").setLevel(logging.ERROR)
    arena, observed, scale = flies_target(treatment)
    sizes, random = (arena.males, arena.females, arena.patches, arena.samples), np.random.default_rng(0)

    def model(parameters):
        theta = np.array([[parameters[name] for name in NAMES]])
        statistics = np.empty(len(observed))
        papers_statistics(
            yardstick.censuses(theta, *sizes, random.integers(2**31))[0],
            1,
            2.2,
            statistics,
        )
        return {"distance": (((statistics - observed) / scale) ** 2).sum()}

    model(dict.fromkeys(NAMES, 0.0))
    prior = pyabc.Distribution(**{name: pyabc.RV("uniform", -10, 20) for name in NAMES})
    ladder = pyabc.ListEpsilon(list(LADDER * epsilon))
    smc = pyabc.ABCSMC(
        model, prior, lambda x, _: x["distance"], particles, eps=ladder, sampler=pyabc.SingleCoreSampler()
    )

    def generation(_):
        theta, weights = smc.run(max_nr_populations=1).get_distribution()
        return theta[NAMES].to_numpy(), weights

    with tempfile.TemporaryDirectory() as folder:
        smc.new(f"sqlite:///{folder}/run.db", {"distance": 0.0})
        return descend(generation, epsilon, cap)


def with_elfi(treatment, epsilon, cap, particles=1500, batch=20_000):
    """Driving our own simulator."""
    import elfi

    np.Inf = np.inf  # noqa: NPY201  ELFI 0.8.6 is older than NumPy 2

    arena, observed, scale = flies_target(treatment)

    def simulator(*columns, batch_size=1, random_state=None):
        return gregaria.simulate(np.column_stack(columns), arena, random_state.randint(2**31)) / scale

    model = elfi.new_model()
    priors = [elfi.Prior("uniform", -10, 20, model=model, name=name) for name in NAMES]
    statistics = elfi.Simulator(simulator, *priors, observed=(observed / scale)[None])
    smc = elfi.SMC(elfi.Distance("sqeuclidean", statistics, name="distance"), batch_size=batch, seed=0)

    def generation(rung):
        sample = smc.sample(particles, thresholds=[rung], bar=False)
        return np.column_stack([sample.samples[name] for name in NAMES]), sample.weights

    return descend(generation, epsilon, cap)


PEERS = {"pyabc": with_pyabc, "elfi": with_elfi}
