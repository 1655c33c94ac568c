"""The paper's study at its full size, with default settings: its cost, and what it finds.

python -m benchmarks.study [FOLDER]

It is run with two seeds, in FOLDER/seed-0 and FOLDER/seed-1. What is finished there is not run again.
"""

import json
import subprocess
import sys
import tempfile
import time
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks import yardstick
from benchmarks.rejection_reference import FLIES
from benchmarks.timing import best_of, cpu_seconds
from gregaria.diagnostics.convergence import monte_carlo_error
from gregaria.storage.posterior import read_posterior
from gregaria.storage.tables import read_table

SHOWN = ["treatment", "epsilon", "epsilon_rule", "hit_rate", "rhat", "ess_bulk", "ess_tail", "simulations"]


def yardstick_seconds():
    theta = np.tile(yardstick.TYPICAL_THETA, (64, 1))
    return best_of(15, {"": partial(yardstick.censuses, theta, 10, 10, 4, 20, 0)})[""] / len(theta)


def run(folder, seed):
    folder.mkdir(parents=True, exist_ok=True)
    tables = {name: str(FLIES / f"{name}.csv") for name in ("census", "treatments")}
    (folder / "config.yaml").write_text(json.dumps(tables | {"seed": seed}))
    cpu, wall = cpu_seconds(), time.perf_counter()
    subprocess.run([sys.executable, "-m", "gregaria", "run"], cwd=folder, check=True, capture_output=True)
    cpu, wall = cpu_seconds() - cpu, time.perf_counter() - wall
    worth = cpu / yardstick_seconds() / 1e6
    print(
        f"Seed {seed}: {wall / 60:.1f} min, {cpu / 60:.1f} CPU min, or {worth:.1f} million of the yardstick's"
    )


def describe(results):
    rows = read_table(results / "tables" / "convergence.csv").query("model == 'full'")
    print(rows[SHOWN].round(3).to_string(index=False))
    by_rule = rows.groupby("epsilon_rule")["epsilon"].agg(["count", "median"])
    print(f"{rows['converged'].sum()} converged and {rows['fits'].sum()} fit. ε:\n{by_rule}")

    summary = read_table(results / "tables" / "summary.csv").query("model == 'full'")
    truth = pd.read_csv(FLIES / "truth.csv").melt("treatment", var_name="parameter", value_name="truth")
    summary = summary.merge(truth)
    held = summary["truth"].between(summary["lower"], summary["upper"])
    print(f"The 95% intervals hold {held.sum()} of {len(held)} true values. Effects with some evidence:")
    effects = read_table(results / "tables" / "regressions.csv").query(
        "model == 'full' and evidence != 'none'"
    )
    print(
        effects.drop_duplicates(["parameter", "covariate"])[
            ["parameter", "covariate", "estimate", "evidence"]
        ]
    )


def compare_seeds(first, second):
    """Each mean and each mfHigh weight, in units of the two runs' joint Monte Carlo error."""
    scores = []
    for path in sorted((first / "posterior").glob("*.nc")):
        runs = [read_posterior(results / "posterior" / path.name) for results in (first, second)]
        a, b = (run.draws | {"mfHigh": 1.0 * (run.draws["a_mf"] > run.draws["a_fm"])} for run in runs)
        for name in a:
            error = np.hypot(monte_carlo_error(a[name]), monte_carlo_error(b[name]))
            gap = a[name].mean() - b[name].mean()
            epsilons = [run.fit.epsilon for run in runs]
            scores.append((path.stem, name, gap / error, abs(gap) / a[name].std(), *epsilons))
    table = pd.DataFrame(scores, columns=["treatment", "feature", "z", "in SDs", "ε", "other ε"]).dropna()
    print(f"Between the seeds, z has SD {table['z'].std():.2f} over {len(table)} features. The largest:")
    print(table.loc[table["z"].abs().nlargest(5).index].round(2).to_string(index=False))


def main(folder=None):
    folders = [Path(folder or tempfile.mkdtemp(), f"seed-{seed}") for seed in (0, 1)]
    for seed, each in enumerate(folders):
        run(each, seed)
        describe(each / "results")
    compare_seeds(*(each / "results" for each in folders))


if __name__ == "__main__":
    main(*sys.argv[1:])
