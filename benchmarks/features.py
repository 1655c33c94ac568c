"""Each part of a census's workflow at its defaults, on a small study and on two that are ten times as large.

python -m benchmarks.features [usual] [arenas] [scans] [--folder FOLDER]

The parts run in turn in one folder, so each costs what it adds to those before.
"""

import argparse
import json
import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd

import gregaria
from benchmarks.timing import cost_of

TRUTH = {"j_m": -0.3, "j_f": 0.2, "l_f": -1, "a_mm": -1.5, "a_mf": 2, "a_fm": -1, "a_ff": 1}
ANIMALS = {"males": 9, "females": 7, "patches": 5}
ONE_ARENA, EXPERIMENTS = "results/posterior/T0.nc", "results/tables/experiments.csv"
# The arenas, the scans of each, and the targets that grow with whichever of those is larger.
STUDIES = {
    "usual": (6, 15, ["effects", EXPERIMENTS, "variants", "power", ONE_ARENA]),
    "arenas": (60, 15, ["effects", EXPERIMENTS, "variants", "power"]),
    "scans": (6, 150, ["effects", ONE_ARENA]),
}
IN_PYTHON = {
    "load": "gregaria.load().joint",
    "fit, effects": "gregaria.fit('census.csv', 'treatments.csv', 'effects')",
    "fit, one arena's ABC": "gregaria.fit('census.csv', 'treatments.csv', only=['T0'])",
}


def write_study(folder, arenas, scans):
    names, heat = np.array([f"T{number}" for number in range(arenas)]), np.arange(arenas) % 2
    theta = pd.DataFrame(TRUTH, range(arenas)).assign(j_m=TRUTH["j_m"] + heat)
    counts = gregaria.simulate(theta, gregaria.Arena(**ANIMALS, samples=scans), counts=True)
    cells = [names, range(1, scans + 1), range(1, ANIMALS["patches"] + 1)]
    index = pd.MultiIndex.from_product(cells, names=["treatment", "sample", "patch"])
    census = pd.DataFrame(counts.swapaxes(2, 3).reshape(-1, 2), index, ["males", "females"])
    folder.mkdir(parents=True, exist_ok=True)
    census.to_csv(folder / "census.csv")
    pd.DataFrame({"treatment": names, **ANIMALS, "heat": heat}).to_csv(folder / "treatments.csv", index=False)
    design = ANIMALS | {"baseline": TRUTH, "sets": {"cool": {}, "warm": {"values": {"j_m": 0.7}}}}
    config = {
        "census": "census.csv",
        "treatments": "treatments.csv",
        "experiments": {"replicates": 5 * arenas, "designs": {"heat": design}},
        "variants": {"one attraction to females": {"tied": {"a_mf": "a_ff"}}},
        "power": {"arenas": [arenas // 2], "samples": [scans], "difference": {"j_m": 0.5}},
    }
    (folder / "config.yaml").write_text(json.dumps(config))


def time_study(size, folder):
    def show(name, *arguments):
        print(f"{size:8}{name:36}{cost_of([sys.executable, *arguments], cwd=folder)}", flush=True)

    arenas, scans, targets = STUDIES[size]
    write_study(folder, arenas, scans)
    for target in targets:
        show(f"run {target}", "-m", "gregaria", "run", target, "--cores", "1")
    for name, code in IN_PYTHON.items():
        # `fit` runs the workflow's own jobs, so one size shows the difference that Snakemake makes.
        if size == "usual" or name == "load":
            show(name, "-c", f"import gregaria; {code}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("sizes", nargs="*", default=list(STUDIES))
    parser.add_argument("--folder", type=Path, default=tempfile.mkdtemp())
    asked = parser.parse_args()
    for size in asked.sizes:
        time_study(size, asked.folder / size)
