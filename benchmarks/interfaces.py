"""CPU time and peak memory of each command and Python function, at a usual size and at ten times that.

python -m benchmarks.interfaces
"""

import sys
import tempfile
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

import gregaria
from benchmarks.sheets import write_study
from benchmarks.timing import best_of, cost_of
from gregaria.events import Blend, Frequency, RidgePairwise, SparseCode, SpinGlass
from gregaria.events.synthetic import planted_events

GREGARIA = [sys.executable, "-m", "gregaria"]


def write_random_study(folder, treatments, samples, patches=5):
    names = [f"T{number}" for number in range(treatments)]
    arenas = pd.DataFrame({"treatment": names, "males": 13, "females": 10, "patches": patches})
    write_study(folder, arenas, np.random.default_rng(0).integers(0, 3, (treatments, samples, 2, patches)))


def commands(scratch):
    def show(name, *arguments, folder=scratch):
        print(f"{name:52} {cost_of([*GREGARIA, *arguments], cwd=folder)}", flush=True)

    show("--help", "--help")
    show("init", "init", "new")
    for treatments, samples in ((30, 20), (300, 20), (30, 500), (300, 500)):
        write_random_study(folder := scratch / f"{treatments}-{samples}", treatments, samples)
        for arguments in (["stats", "census.csv"], ["check"], ["run", "--dry-run"], ["status"]):
            show(
                f"{' '.join(arguments)}, {treatments} treatments of {samples} samples",
                *arguments,
                folder=folder,
            )


def functions():
    random, arena = np.random.default_rng(0), gregaria.Arena(13, 10, 5, 20)
    tasks = {}
    for count in (1, 1000, 10_000):
        theta = random.uniform(-3, 3, (count, 7))
        tasks[f"simulate, {count:,} rows"] = partial(gregaria.simulate, theta, arena)
        tasks[f"simulate, {count:,} rows of counts"] = partial(gregaria.simulate, theta, arena, counts=True)
    for count in (1000, 10_000):
        chains, events = (
            random.normal(size=(30, count, 7)),
            planted_events(count, 47, [(0, 1), (2, 9, 17)], 0.05),
        )
        tasks[f"gelman_rubin, 30 chains of {count:,}"] = lambda chains=chains: gregaria.gelman_rubin(chains)
        for model in (Frequency, SpinGlass, SparseCode, RidgePairwise, Blend):
            tasks[f"{model.__name__}.fit, {count:,} events"] = lambda m=model, e=events: m().fit(e)
    for name, seconds in best_of(2, tasks).items():
        print(f"{name:52} {1000 * seconds:9.2f} ms")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        commands(Path(scratch))
    functions()
