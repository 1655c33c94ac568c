"""What `gregaria run effects` costs on the synthetic flies, and what it finds.

python -m benchmarks.joint_cost [COPIES [FOLDER]]

With COPIES above 1, each treatment is simulated afresh so many times from its true values.
"""

import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks import yardstick
from benchmarks.rejection_reference import FLIES
from benchmarks.sheets import write_study
from benchmarks.study import yardstick_seconds
from benchmarks.timing import cost_of


def write_flies(folder, copies, **settings):
    census, treatments, truths = (
        pd.read_csv(FLIES / f"{name}.csv", index_col="treatment")
        for name in ("census", "treatments", "truth")
    )
    names, censuses = [], []
    for seed, arena in enumerate(treatments.itertuples()):
        counts = census.loc[arena.Index, ["males", "females"]].to_numpy().reshape(-1, arena.patches, 2)
        if copies == 1:
            names.append(arena.Index)
            censuses.append(counts.swapaxes(1, 2))
        else:
            theta = np.tile(truths.loc[arena.Index], (copies, 1))
            names += [f"{arena.Index}-{copy}" for copy in range(copies)]
            censuses.extend(
                yardstick.censuses(theta, arena.males, arena.females, arena.patches, len(counts), seed)
            )
    copied = treatments.loc[treatments.index.repeat(copies)].reset_index().assign(treatment=names)
    write_study(folder, copied, censuses, **settings)


def main(copies=1, folder=None):
    folder = Path(folder or tempfile.mkdtemp())
    write_flies(folder, int(copies))
    cost = cost_of([sys.executable, "-m", "gregaria", "run", "effects", "--cores", "1"], cwd=folder)
    print(f"{cost}, or {cost.seconds / yardstick_seconds() / 1e6:.2f} million of the yardstick's simulations")
    print(pd.read_csv(folder / "results" / "tables" / "laws.csv").round(3).to_string())
    effects = pd.read_csv(folder / "results" / "tables" / "effects.csv")
    found = effects.query("term != 'mean' and evidence in ('clear', 'suggestive')")
    print(found.loc[:, "quantity":"q_value"].round(3).to_string())


if __name__ == "__main__":
    main(*sys.argv[1:])
