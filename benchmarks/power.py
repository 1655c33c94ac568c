"""The forecasts of `gregaria power` beside the detection rates of full fits of independent studies.

python -m benchmarks.power [FULL_FITS_PER_DESIGN [REPLICATES]]

Six females on three patches, with j_f and a_ff fitted. The full fits go from sheets through the target
`effects`, each with a likelihood of its own.
"""

import io
import sys
import time
from contextlib import redirect_stderr

import numpy as np
import pandas as pd
from scipy import stats

import gregaria
from tests.models.small_studies import FEMALES, MODEL, PATCHES, sheets

TRUTH, SPREAD = {"j_f": -0.5, "a_ff": 0.3}, 0.1
DESIGNS = [(3, 20, "j_f", 0.8), (8, 12, "a_ff", 0.4)]  # arenas a group, samples, and the difference
JOINT = {"simulations": 100_000, "budget": 0, "chains": 2, "draws": 500, "most_thinning": 1}


def tables(target, **settings):
    with redirect_stderr(io.StringIO()):
        joint = JOINT | {"try_other_law": False}
        return gregaria.fit(model=MODEL, joint=joint, targets=target, **settings).tables


def forecast(arenas, samples, parameter, by, replicates):
    design = {"animals": f"0+{FEMALES}", "patches": PATCHES, "samples": samples, "arenas": arenas}
    truth = {"set": TRUTH, "spread": SPREAD, "difference": {parameter: by}, "replicates": replicates}
    return tables("power", power=design | truth)["power_detection"].iloc[0]


def independent_study(arenas, samples, parameter, by, seed):
    random, second = np.random.default_rng(seed), np.repeat([0, 1], arenas)
    theta = {n: random.normal(mean + by * second * (n == parameter), SPREAD) for n, mean in TRUTH.items()}
    return sheets(**theta, samples=samples, random=random, group=np.array(["a", "b"])[second])


def full_fit(arenas, samples, parameter, by, seed):
    study = independent_study(arenas, samples, parameter, by, seed)
    effects = tables("effects", **study, seed=seed)["effects"].query("covariate == 'group'")
    row = effects.set_index("quantity").loc[parameter]
    return {
        "power": row["lower"] > 0,
        "clear": row["evidence"] == "clear" and row["estimate"] > 0,
        "any_clear": (effects["evidence"] == "clear").any(),
        "width": row["upper"] - row["lower"],
    }


def main(fits=40, replicates=100):
    for design in DESIGNS:
        start = time.process_time()
        expected = forecast(*design, replicates)
        middle = time.process_time()
        print(
            f"\n{design}: forecast in {middle - start:.0f} CPU s, reliable {expected['reliable']}", flush=True
        )
        found = pd.DataFrame(full_fit(*design, seed) for seed in range(fits))
        print(f"{fits} full fits in {time.process_time() - middle:.0f} CPU s")
        print(f"Median width: forecast {expected['width']:.3f}, full fits {found['width'].median():.3f}")
        for column in ("power", "clear", "any_clear"):
            ours, theirs = round(expected[column] * replicates), found[column].sum()
            p = stats.fisher_exact([[ours, replicates - ours], [theirs, fits - theirs]]).pvalue
            print(
                f"{column}: forecast {ours} of {replicates}, full fits {theirs} of {fits}; p = {p:.2f}",
                flush=True,
            )


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
