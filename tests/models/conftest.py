import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

from gregaria import Arena
from gregaria.lanes.keys import subkeys
from gregaria.lanes.seeds import key_of
from gregaria.patches.simulator import Simulator

TRUTH = {"j_m": -0.5, "j_f": -0.5, "l_f": -1.0, "a_mm": -0.5, "a_mf": 0.8, "a_fm": -0.3, "a_ff": 0.2}


@pytest.fixture
def simulated_study(tmp_path, monkeypatch):
    """Write a census of TRUTH in a fresh working folder. Returns settings that leave `free` to be fitted."""
    monkeypatch.chdir(tmp_path)

    def write(names, free, samples=20, pace=50):
        simulator = Simulator(Arena(6, 6, 4, samples, moves_per_sample=pace))
        runs = simulator.run(np.tile(list(TRUTH.values()), (len(names), 1)), subkeys(key_of(7), len(names)))
        rows = [
            (name, sample + 1, patch + 1, *counts[sample, :, patch])
            for name, counts in zip(names, runs.counts, strict=True)
            for sample, patch in np.ndindex(samples, 4)
        ]
        columns = ["treatment", "sample", "patch", "males", "females"]
        pd.DataFrame(rows, columns=columns).to_csv("census.csv", index=False)
        pd.DataFrame({"treatment": names, "males": 6, "females": 6, "patches": 4}).to_csv(
            "treatments.csv", index=False
        )
        return {
            "census": "census.csv",
            "treatments": "treatments.csv",
            "model": {
                "fixed": {name: value for name, value in TRUTH.items() if name not in free},
                "priors": {name: [-3, 3] for name in free},
                "moves_per_sample": 50,
            },
            "annealing": {"chains": 30, "iterations": 1000},
            "sampling": {"chains": 4, "learning_simulations": 30_000, "budget": 400_000},
        }

    return write


@pytest.fixture
def gregaria():
    def run(*arguments):
        return subprocess.run([sys.executable, "-m", "gregaria", *arguments], capture_output=True, text=True)

    return run
