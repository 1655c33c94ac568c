"""The target `effects`, from tables to findings."""

import sys
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy import special

import gregaria
from gregaria.analyses.joint.fitting import JointFit
from gregaria.analyses.joint.settings import Effort
from gregaria.store import MemoryStore
from tests.cluster.studies import TinyStudy, wait_for
from tests.joint.studies import QUICK, blank, problem, simulated

pytestmark = pytest.mark.longest


def test_the_draws_are_the_same_in_memory_on_two_cores_and_after_a_kill(tmp_path, monkeypatch):
    study = TinyStudy.make(tmp_path)
    study.change(only=["calm6", "fierce6", "plain10"])
    work = tmp_path / "results" / "chains" / "_joint"
    run = study.start(sys.executable, "-m", "gregaria", "run", "effects", "--cores", "2")
    wait_for((work / "round-4.h5").exists)
    for job in wait_for(lambda: (work / "refined-0.h5").exists() and study.processes("gregaria.runner.job")):
        job.kill()
    run.communicate(timeout=300)
    (work / "refined-0.h5").write_bytes(b"cut short")
    output = study.gregaria("run", "effects", "--cores", "2")
    assert "Do not rely on these findings" in output and list(work.parent.iterdir()) == [work]

    monkeypatch.chdir(tmp_path)
    stored, in_memory = gregaria.load(), gregaria.fit(**study.config(), targets="effects")
    assert stored.joint.posterior["j_m"].dims == ("chain", "draw", "treatment")
    assert stored.joint.posterior.equals(in_memory.joint.posterior)
    pd.testing.assert_frame_equal(stored.tables["effects"], in_memory.tables["effects"])
    assert not stored.tables["effects"]["trusted"].any()


def test_a_fit_stopped_after_any_step_gives_the_same_draws():
    random = np.random.default_rng(0)
    design = problem([blank(name, 0, 4, 3, 6) for name in "ab"])
    study = simulated(design, np.zeros((2, 3)), random)
    whole = JointFit(study, Effort(**QUICK | {"most_thinning": 4}), 0)
    draws, steps = whole.checked().posterior.theta, whole.store.names()
    assert any("thinned-4" in name for name in steps)
    for lost in ("thinned-4", "thinned", "chain-1", "round-4"):
        again = replace(whole, store=MemoryStore())
        for name in (name for name in steps if lost not in name):
            again.store.write(name, whole.store.read(name))
        assert np.array_equal(again.checked().posterior.theta, draws)


def test_dishes_counted_once_reject_the_logistic_law_and_give_the_exact_exponents(tmp_path):
    """Given its total, a dish of one sex has a product form, in which k animals weigh k!^(a - 1).

    The exponents' standard errors are 0.025, and the estimates are compared with the exact ones for these
    dishes.
    """
    random, grid = np.random.default_rng(0), np.linspace(0.3, 1.4, 221)
    states = np.indices([13] * 4).reshape(4, -1).T
    rows, exact = [], {}
    for food, exponent in (("poor", 0.6), ("rich", 1.0)):
        levels = np.zeros(len(grid))
        for total in (11, 12):
            dishes = states[states.sum(axis=1) == total]
            logs = special.log_softmax(np.outer(grid - 1, special.gammaln(dishes + 1).sum(axis=1)), axis=1)
            drawn = random.choice(len(dishes), 300, p=np.exp(logs[np.abs(grid - exponent).argmin()]))
            levels += logs[:, drawn].sum(axis=1)
            rows += [(food, "F", f"day {number % 4}", *dishes[index]) for number, index in enumerate(drawn)]
        exact[food] = special.softmax(levels) @ grid
    sheet = pd.DataFrame(rows, columns=["food", "sex", "day", *"ABCD"]).rename_axis("dish")
    results = gregaria.fit(
        sheet,
        targets="all",
        tables={
            "columns": {"treatment": "dish", "sample": None, "wide": [*"ABCD"]},
            "counted": True,
            "covariates": ["food", "day"],
        },
        comparisons={"blocks": ["day"]},
        joint={"simulations": 300_000, "budget": 0, "chains": 2, "draws": 400, "most_thinning": 1},
    )
    laws = results.tables["laws"].set_index("law")
    assert laws["chosen"].tolist() == [False, True] and "group sizes" in laws.loc["logistic", "failed_checks"]
    assert laws.loc["logistic", "held_out"] < -2 * laws.loc["logistic", "held_out_se"]
    effects = results.tables["effects"].set_index(["quantity", "term"])
    assert effects.loc[("a_ff", "mean"), "estimate"] == pytest.approx(np.mean(list(exact.values())), abs=0.04)
    assert effects.loc[("a_ff", "food: rich - poor"), "estimate"] == pytest.approx(
        exact["rich"] - exact["poor"], abs=0.06
    )
    results.save(tmp_path)
    page = (tmp_path / "results" / "report.html").read_text()
    assert "Going from poor to rich in food, the aggregation of females rises by" in page
