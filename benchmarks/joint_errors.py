"""False claims on simulated null studies, and coverage on studies with effects.

python -m benchmarks.joint_errors [asocial] [sex-blind] [moderate] [strong] [slow]

The studies of a kind share one likelihood, trained where the posteriors of other such studies lie. Chains
are short, and no fit is checked or dropped.
"""

import sys
from functools import partial

import numpy as np
import pandas as pd
from scipy import stats

from gregaria.analyses.joint.effects import effects_of
from gregaria.analyses.joint.fitting import JointFit
from gregaria.analyses.joint.learning import Aim, train
from gregaria.analyses.joint.quantities import reference_arenas, simulate_quantities
from gregaria.analyses.joint.rehearsal import quick_posterior
from gregaria.analyses.joint.settings import Effort
from tests.joint.studies import blank, problem, simulated

ARENAS = (10, 20, 10, 30, 10, 16, 60, 10, 12, 90)
MODERATE, STRONG = [-0.3, -0.3, -1, -0.8, 1.2, -0.4, 0.8], [-0.2, -0.2, -2.96, -4, 6.4, -2.5, 2.6]
ROUNDS = ((5000, 1.0), (9000, 0.5))  # of further training: steps, and their vigour
SET_ASIDE = 10  # studies in each of those rounds


def shared_likelihood(new_study, random):
    """A study's own likelihood is accurate only near its own posterior."""
    likelihood, aim = JointFit(pilot := new_study(), Effort(simulations=2_000_000), 1).explored()
    for steps, vigour in ROUNDS:
        others = [quick_posterior(new_study(), likelihood, random, 150).theta for _ in range(SET_ASIDE)]
        theta = np.concatenate(others).reshape(-1, *others[0].shape[2:])
        if vigour == 1:
            likelihood.focus(theta.reshape(-1, theta.shape[-1]))
        aim = Aim(pilot, (*aim.draws, pilot.process.scale.scaled(theta)))
        train(likelihood, aim, steps, random, vigour)
    return likelihood


def effects(study, likelihood, random):
    return effects_of(study, quick_posterior(study, likelihood, random, chains=4), random)[0]


def nulls(attraction, random, studies=30):
    """Every `a` is the same, and nothing differs between the sexes or with density."""

    def study(arenas=10):
        sizes = (4, 12) * (arenas // 2)
        design = problem([blank(str(i), n, n, 4, 15, density=float(n)) for i, n in enumerate(sizes)])
        return simulated(design, np.tile([0.0, 0, 0, *[attraction] * 4], (arenas, 1)), random)

    likelihood, wrong = shared_likelihood(study, random), 0
    for number in range(studies):
        arenas = ARENAS[number % len(ARENAS)]
        rows = effects(study(arenas), likelihood, random).query("evidence == 'clear'")
        false = rows[rows["question"] != "sociality"] if attraction else rows
        if len(false):
            wrong += 1
            print(f"{arenas} arenas: {list(false['quantity'] + ' ' + false['term'])}", flush=True)
    print(f"A false claim in {wrong} of {studies} studies")


def coverage(centre, random, studies=20):
    """Twelve arenas at three doses. Means and effects are drawn afresh for each study, and arenas differ."""
    arenas = [blank(str(i), 6, 6, 4, 15, dose=float(i % 3)) for i in range(12)]
    design = problem(arenas, fit_pace=len(centre) > len(MODERATE))
    names, (arena,) = design.process.parameters, reference_arenas(design.scans)

    def study_and_truth():
        mean, effect = random.normal(centre, 0.15), random.normal(0, 0.3, len(centre))
        theta = mean + design.design.columns * effect + random.normal(0, 0.1, (12, len(centre)))
        return simulated(design, theta, random), np.array([mean, mean - effect / 2, mean + effect / 2])

    likelihood, covered = shared_likelihood(lambda: study_and_truth()[0], random), []
    for _ in range(studies):
        study, points = study_and_truth()
        found = simulate_quantities(design.process, arena, points, 100_000, random)
        values = {name: both.mean(axis=0) for name, both in found.items()}
        values |= dict(zip(names, points.T, strict=True))
        for row in effects(study, likelihood, random).itertuples():
            first, _, second = row.quantity.partition(" - ")
            mean, low, high = values[first] - values.get(second, 0)
            truth = mean if row.term == "mean" else high - low
            covered.append((row.quantity, row.term, row.lower <= truth <= row.upper))
    return pd.DataFrame(covered, columns=["quantity", "term", "covered"])


def describe(table):
    rows = table.groupby(["term", "quantity"])["covered"].agg(["sum", "count"])
    failing = rows[stats.binom.cdf(rows["sum"], rows["count"], 0.95) < 0.01]
    print(f"{table['covered'].mean():.1%} cover:", table.groupby("term")["covered"].mean().round(3).to_dict())
    print(f"{len(failing)} of {len(rows)} rows fail a one-sided binomial test at 1%. The lowest:")
    print(rows.loc[(rows["sum"] / rows["count"]).nsmallest(8).index].to_string(), flush=True)


CASES = {
    "asocial": partial(nulls, 0),
    "sex-blind": partial(nulls, 0.2),
    "moderate": partial(coverage, MODERATE),
    "strong": partial(coverage, STRONG),
    "slow": partial(coverage, [*MODERATE, np.log(8)]),
}

if __name__ == "__main__":
    tables = []
    for name in sys.argv[1:] or CASES:
        print(f"\n== {name}", flush=True)
        if (table := CASES[name](np.random.default_rng(list(CASES).index(name)))) is not None:
            describe(table)
            tables.append(table)
    if len(tables) > 1:
        print("\n== all studies with effects")
        describe(pd.concat(tables))
