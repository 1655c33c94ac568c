"""The whole fit, from tables to posterior, against brute-force rejection from the prior."""

import pandas as pd
import pytest

from benchmarks.agreement import disagreements
from benchmarks.rejection_reference import FLIES
from gregaria.errors import GregariaError
from gregaria.fitting.checkpoints import Timer
from gregaria.fitting.gathering import gather
from gregaria.fitting.problem import Problem
from gregaria.planning.study import load_study


def fit(treatment, **sections):
    config = {"census": FLIES / "census.csv", "treatments": FLIES / "treatments.csv", "only": [treatment]}
    return gather(Problem(load_study(config | sections).fittings[treatment], Timer(600)))


@pytest.mark.parametrize("treatment", ["C8", "E9"])
def test_the_posterior_is_that_of_rejection(treatment, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    posterior = fit(
        treatment, annealing={"iterations": 2000}, sampling={"epsilon": 3, "learning_simulations": 300_000}
    )
    assert not posterior.fit.budget_spent
    scores = disagreements(posterior.draws, pd.read_csv(FLIES / f"rejection_{treatment}.csv"))
    assert scores["z"].abs().max() < 4, scores


def test_a_tolerance_out_of_reach_is_explained(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(GregariaError, match=r"no chain could move at ε = 0.001.*Raise sampling.epsilon"):
        fit("C8", annealing={"iterations": 200}, sampling={"epsilon": 0.001, "learning_simulations": 10_000})
