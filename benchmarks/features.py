"""Each part of a census's workflow at its defaults, on a small study and on two that are ten times as large.

python -m benchmarks.features [usual] [arenas] [scans] [--folder FOLDER]

The parts run in turn in one folder, so each costs what it adds to those before.
"""

import argparse
import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd

import gregaria
from benchmarks.sheets import write_study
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
    "effects": "fit('census.csv', 'treatments.csv', 'effects')",
    ONE_ARENA: "fit('census.csv', 'treatments.csv', only=['T0'])",
}


def write_heat_study(folder, arenas, scans):
    names, heat = [f"T{number}" for number in range(arenas)], np.arange(arenas) % 2
    theta = pd.DataFrame(TRUTH, range(arenas)).assign(j_m=TRUTH["j_m"] + heat)
    design = ANIMALS | {"baseline": TRUTH, "sets": {"cool": {}, "warm": {"values": {"j_m": 0.7}}}}
    write_study(
        folder,
        pd.DataFrame({"treatment": names, **ANIMALS, "heat": heat}),
        gregaria.simulate(theta, gregaria.Arena(**ANIMALS, samples=scans), counts=True),
        experiments={"replicates": 5 * arenas, "designs": {"heat": design}},
        variants={"one attraction to females": {"tied": {"a_mf": "a_ff"}}},
        power={"arenas": [arenas // 2], "samples": [scans], "difference": {"j_m": 0.5}},
    )


def time_study(size, folder):
    def show(name, *arguments):
        print(f"{size:8}{name:52}{cost_of([sys.executable, *arguments], cwd=folder)}", flush=True)

    arenas, scans, targets = STUDIES[size]
    write_heat_study(folder, arenas, scans)
    for target in targets:
        show(f"run {target}", "-m", "gregaria", "run", target, "--cores", "1")
    print(pd.read_csv(folder / "results/tables/laws.csv").round(3).to_string(index=False))
    for call in ("load().joint", *filter(None, map(IN_PYTHON.get, targets))):
        show(call, "-c", f"import gregaria; gregaria.{call}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("sizes", nargs="*", default=list(STUDIES))
    parser.add_argument("--folder", type=Path, default=tempfile.mkdtemp())
    asked = parser.parse_args()
    for size in asked.sizes:
        time_study(size, asked.folder / size)
