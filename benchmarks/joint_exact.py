"""The joint model against exact posteriors.

python -m benchmarks.joint_exact [A6] [mutual] [censored] [slow] [flies]
"""

import sys
import time
from functools import partial

import numpy as np
import pandas as pd
from scipy import special

from benchmarks import yardstick
from benchmarks.rejection_reference import FLIES
from gregaria.analyses.joint.fitting import JointFit
from gregaria.analyses.joint.settings import Effort
from gregaria.analyses.posteriors.fittings import fittings_of
from gregaria.plan import Settings, load_study
from gregaria.study.census import Census
from gregaria.study.model_settings import Model
from gregaria.study.snapshot import Study
from tests.fits import fitted
from tests.joint import exact_transitions
from tests.joint.exact_scans import ExactArena
from tests.joint.studies import blank, exact_moments, problem, simulated, treatment

NAMES = ["j_m", "j_f", "l_f", "a_mm", "a_mf", "a_fm", "a_ff"]
PRIORS = dict(zip(NAMES, [(-3, 3), (-3, 3), (-6, 0), (-8, 0), (0, 10), (-7, 0), (0, 7)], strict=True))
MILD = dict.fromkeys(NAMES, (-2, 2))


def flies():
    return load_study({"census": FLIES / "census.csv", "treatments": FLIES / "treatments.csv"}).treatments


def fit(study, effort=None):
    start = time.process_time()
    found = JointFit(study, effort or Effort(), 1).checked()
    print(f"{time.process_time() - start:.0f} CPU s: {found.posterior.standing}", flush=True)
    return found


def compare(draws, mean, sd, names=NAMES):
    rows = {
        "SD over exact": draws.std(axis=0) / sd,
        "mean less exact, in SDs": (draws.mean(axis=0) - mean) / sd,
    }
    print(pd.DataFrame(rows, names).T.round(2).to_string(), flush=True)


def draws_of(found):
    return found.posterior.mean.reshape(-1, len(found.posterior.parameters))


def a6():
    exact = pd.read_csv(FLIES / "exact_A6.csv").to_numpy()
    compare(draws_of(fit(problem(flies()[:1], priors=PRIORS))), exact.mean(axis=0), exact.std(axis=0))


def small(truth, males, females, patches, samples, min_group_size):
    """A census from the yardstick, which shares no code with the kernel."""
    counts = yardstick.censuses(np.array([truth]), males, females, patches, samples, 5)[0]
    counts *= counts.sum(axis=1, keepdims=True) >= min_group_size
    study = problem([treatment("one", males, females, counts)], priors=MILD, min_group_size=min_group_size)
    draws, arena = draws_of(fit(study)), ExactArena(males, females, patches)
    exact = partial(arena.log_likelihood, counts=counts, min_group_size=min_group_size, tolerance=1e-7)
    mean, sd, effective = exact_moments(exact, study.process.bounds, draws, 150_000, np.random.default_rng(0))
    print(f"{effective:.0f} effective exact draws")
    compare(draws, mean, sd)


def slow():
    random, priors = np.random.default_rng(0), MILD | {"log_pace": (0, 3)}
    truth = np.array([[-0.3, 0.2, -0.5, -0.8, 0.9, 0.3, 0.6, np.log(4)]])
    study = simulated(problem([blank("one", 3, 3, 2, 40)], priors=priors, fit_pace=True), truth, random)
    draws, counts = draws_of(fit(study)), study.scans.series[0].counts
    exact = partial(exact_transitions.log_likelihood, counts=counts, males=3, females=3)
    mean, sd, effective = exact_moments(exact, study.process.bounds, draws, 10_000, random)
    print(f"{effective:.0f} effective exact draws")
    compare(draws, mean, sd, list(priors))
    settings = Settings.model_construct(model=Model(fit_pace=True, priors=priors))
    census = Census((treatment("one", 3, 3, counts),), (), ())
    abc = fitted(fittings_of(Study(settings, census, None, {}))["one"])
    print("The ABC, with the pace fitted:")
    compare(np.column_stack([abc.draws[name].ravel() for name in priors]), mean, sd, list(priors))


def whole_study(reweighted=100):
    """Against the exact mode, and then against the exact mean, by reweighting some draws."""
    study, exact = problem(flies(), spread=0, priors=PRIORS), pd.read_csv(FLIES / "exact_joint.csv")
    found = fit(study)
    lines = np.concatenate([found.posterior.mean[:, :, None], found.posterior.effects], axis=2).reshape(
        -1, 21
    )
    names = [f"{row.parameter} {row.term}" for row in exact.itertuples()]
    table = pd.DataFrame({"SD over Laplace": lines.std(axis=0) / exact["sd"].to_numpy()}, names)
    table["mean less mode"] = ((lines.mean(axis=0) - exact["estimate"]) / exact["sd"]).to_numpy()
    some = slice(None, None, len(lines) // reweighted)
    theta, errors = found.posterior.theta.reshape(len(lines), -1, 7)[some], 0
    arenas = {shape: ExactArena(*shape[:3]) for shape in study.scans.shapes}
    for series in study.scans.series:
        values = theta[:, series.unit]
        right = arenas[series.shape].log_likelihood(values, series.counts, tolerance=1e-5)
        errors = errors + right - found.likelihood.log_likelihood(series, values)
    weights, centred = special.softmax(errors), lines[some] - lines[some].mean(axis=0)
    table["mean less exact mean"] = -(weights @ centred) / lines.std(axis=0)
    table["exact mean less mode"] = (
        table["mean less mode"] - table["mean less exact mean"] * table["SD over Laplace"]
    )
    print(
        f"The log-likelihood's error has SD {errors.std():.2f}; {1 / (weights @ weights):.0f} effective draws"
    )
    print(table.round(2).to_string())


CASES = {
    "A6": a6,
    "mutual": partial(small, [0.2, -0.4, 0.5, 0.6, 0.8, 0.7, 0.4], 4, 4, 3, 20, 1),
    "censored": partial(small, [0.5, 0.0, -1.0, -0.7, 1.2, -0.5, 0.9], 5, 4, 3, 30, 2),
    "slow": slow,
    "flies": whole_study,
}

if __name__ == "__main__":
    for name in sys.argv[1:] or CASES:
        print(f"\n== {name}", flush=True)
        CASES[name]()
