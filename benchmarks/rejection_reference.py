"""Brute-force rejection from the prior: independent draws from the exact target.

python -m benchmarks.rejection_reference TREATMENT EPSILON DRAWS OUT.csv
"""

import itertools
import sys
from pathlib import Path

import numpy as np
import pandas as pd

import gregaria

FLIES = Path(__file__).parents[1] / "tests" / "data" / "flies_synthetic"
BATCH = 2**16


def flies_target(treatment):
    """The arena, observed statistics and scale of one synthetic treatment, straight from its tables."""
    statistics = pd.read_csv(FLIES / "statistics.csv", index_col="treatment")
    row = pd.read_csv(FLIES / "treatments.csv", index_col="treatment").loc[treatment]
    samples = pd.read_csv(FLIES / "census.csv").groupby("treatment")["sample"].nunique()[treatment]
    arena = gregaria.Arena(row.males, row.females, row.patches, samples)
    return arena, statistics.loc[treatment].to_numpy(), statistics.std().to_numpy()


def main(treatment, epsilon, draws, out):
    arena, observed, scale = flies_target(treatment)
    columns, kept, random = [*gregaria.Law.read().parameters, "distance"], [], np.random.default_rng(2015)
    for batch in itertools.count(1):
        theta = random.uniform(-10, 10, (BATCH, 7))
        distance = (((gregaria.simulate(theta, arena, seed=batch) - observed) / scale) ** 2).sum(axis=1)
        kept.extend(np.column_stack([theta, distance])[distance <= float(epsilon)])
        if batch % 100 == 0 or len(kept) >= int(draws):
            pd.DataFrame(kept, columns=columns).round(4).to_csv(out, index=False)
            print(f"{len(kept)} draws from {batch * BATCH:,} simulations", flush=True)
        if len(kept) >= int(draws):
            return


if __name__ == "__main__":
    main(*sys.argv[1:])
