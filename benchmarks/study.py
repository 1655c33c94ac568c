"""The ABC of a study of the paper's size: its cost, and whether it holds the truth.

python -m benchmarks.study [FOLDER] [--scale census] [--seeds 0 1] [--other-arenas]

Each seed runs in FOLDER/seed-N, on one core. What is finished there is not run again.
"""

import argparse
import json
import sys
import tempfile
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks import yardstick
from benchmarks.rejection_reference import FLIES
from benchmarks.sheets import write_study
from benchmarks.timing import best_of, cost_of
from gregaria.diagnostics.convergence import monte_carlo_error
from tests.files import posterior_at, table_at

SHOWN = ["treatment", "epsilon", "epsilon_rule", "hit_rate", "rhat", "ess_bulk", "ess_tail", "simulations"]


def yardstick_seconds():
    theta = np.tile(yardstick.TYPICAL_THETA, (64, 1))
    return best_of(15, {"": partial(yardstick.censuses, theta, 10, 10, 4, 20, 0)})[""] / len(theta)


def write_other_arenas(folder):
    """Ten arenas unlike the flies', with weaker and more varied preferences, from the yardstick."""
    random, censuses, treatments, truths = np.random.default_rng(0), [], [], []
    for number in range(10):
        males, females, patches, samples = random.integers([4, 4, 3, 10], [15, 15, 7, 25])
        truth = random.normal([0, 0, -1.5, -2, 2, -1.2, 1], [0.5, 0.5, 1, 0.3, 0.3, 0.2, 0.2])
        censuses.extend(yardstick.censuses(truth[None], males, females, patches, samples, number))
        treatments.append((f"N{number}", males, females, patches))
        truths.append((f"N{number}", *truth))
    write_study(
        folder, pd.DataFrame(treatments, columns=["treatment", "males", "females", "patches"]), censuses
    )
    pd.DataFrame(truths, columns=pd.read_csv(FLIES / "truth.csv").columns).to_csv(
        folder / "truth.csv", index=False
    )
    return folder


def run(folder, data, seed, scale):
    folder.mkdir(parents=True, exist_ok=True)
    tables = {name: str(data / f"{name}.csv") for name in ("census", "treatments")}
    (folder / "config.yaml").write_text(json.dumps(tables | {"seed": seed, "model": {"scale": scale}}))
    cost = cost_of([sys.executable, "-m", "gregaria", "run", "posteriors", "--cores", "1"], cwd=folder)
    print(
        f"Seed {seed}: {cost}, or {cost.seconds / yardstick_seconds() / 1e6:.1f} million of the yardstick's"
    )


def describe(results, data):
    models = table_at(results / "tables" / "convergence.csv")
    rows, halves = models.query("model == 'full'"), models.query("model != 'full' and weight >= 0.1")
    print(rows[SHOWN].round(3).to_string(index=False))
    by_rule = rows.groupby("epsilon_rule")["epsilon"].agg(["count", "median"])
    print(f"{rows['converged'].sum()} converged and {rows['fits'].sum()} fit. ε:\n{by_rule}")
    millions = rows["simulations"] / 1e6
    print(
        f"{millions.sum():.0f} million simulations: median {millions.median():.1f}, most "
        f"{millions.max():.1f}; {rows['restarts'].sum()} restarts; median ε {rows['epsilon'].median():.2f}. "
        f"The {len(halves)} halves with a tenth of the mass have ESS ≥ {halves['ess_bulk'].min():.0f}."
    )

    summary = table_at(results / "tables" / "summary.csv").query("model == 'full'")
    truth = pd.read_csv(data / "truth.csv").melt("treatment", var_name="parameter", value_name="truth")
    summary = summary.merge(truth)
    held = summary["truth"].between(summary["lower"], summary["upper"])
    print(f"The 95% intervals hold {held.sum()} of {len(held)} true values.")


def estimates(posterior):
    """Each mean and the mfHigh weight, with its Monte Carlo error."""
    draws = posterior.draws
    features = draws | {"mfHigh": 1.0 * (draws["a_mf"] > draws["a_fm"])}
    return np.array([(values.mean(), monte_carlo_error(values)) for values in features.values()]).T


def compare_seeds(first, second):
    scores = []
    for path in sorted((first / "posterior").glob("*.nc")):
        (a, a_error), (b, b_error) = (
            estimates(posterior_at(results / "posterior" / path.name)) for results in (first, second)
        )
        scores.extend((a - b) / np.hypot(a_error, b_error))
    print(f"Between the seeds, z has SD {np.nanstd(scores):.2f} and reaches {np.nanmax(np.abs(scores)):.1f}")


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", nargs="?", type=Path, default=tempfile.mkdtemp())
    parser.add_argument("--scale", default="auto")
    parser.add_argument("--seeds", nargs="+", type=int, default=[0, 1])
    parser.add_argument("--other-arenas", action="store_true")
    asked = parser.parse_args()
    data = write_other_arenas(asked.folder.resolve() / "data") if asked.other_arenas else FLIES
    folders = {seed: asked.folder / f"seed-{seed}" for seed in asked.seeds}
    for seed, folder in folders.items():
        run(folder, data, seed, asked.scale)
        describe(folder / "results", data)
    if len(folders) == 2:
        compare_seeds(*(folder / "results" for folder in folders.values()))


if __name__ == "__main__":
    main()
