"""By default a treatment's target depends on its own counts and the model, and on nothing else."""

import pandas as pd
import pytest

from gregaria.inference.fit.fitting import ANNEALING, SAMPLING, TOLERANCE
from gregaria.inference.fit.phases import tuned
from tests.conftest import ROOT
from tests.fits import fitting_of, problem_of

FLIES = ROOT / "examples" / "flies"


@pytest.fixture
def study(tmp_path):
    """Returns the settings of the example's first treatment, beside any others."""
    census, treatments = (
        pd.read_csv(FLIES / f"{name}.csv").query("treatment == 'calm6'") for name in ("census", "treatments")
    )

    def beside(*others, **settings):
        names = [f"other {number}" for number in range(len(others))]
        scans = [change(census).assign(treatment=name) for name, change in zip(names, others, strict=True)]
        arenas = [treatments.assign(treatment=name, males=60, females=60) for name in names]
        for name, parts in {"census": [census, *scans], "treatments": [treatments, *arenas]}.items():
            pd.concat(parts).to_csv(tmp_path / f"{name}.csv", index=False)
        return {name: tmp_path / f"{name}.csv" for name in ("census", "treatments")} | settings

    return beside


def crowded(census):
    """Its sexes also avoid each other enough to widen the offset of mfCov."""
    return census.assign(males=30 * (census["patch"] == 1), females=30 * (census["patch"] == 2))


def test_other_treatments_do_not_touch_a_fit(study):
    alone = fitting_of(study(), "calm6")
    assert fitting_of(study(*[pd.DataFrame.copy] * 10), "calm6") == alone
    assert fitting_of(study(*[pd.DataFrame.copy] * 9, crowded), "calm6") == alone


def test_the_papers_scale_is_the_sd_over_the_census(study):
    config = study(crowded, model={"scale": "census"})
    means = pd.read_csv(config["census"]).groupby("treatment")["males"].mean()
    fitting = fitting_of(config, "calm6")
    assert fitting.scale["mAv"] == pytest.approx(means.std()) and fitting.arena.covariance_offset > 2.2


def test_a_seed_changes_the_chains_but_not_their_target(study):
    one, other = (fitting_of(study(seed=seed), "calm6") for seed in (1, 2))
    for stage in (ANNEALING, TOLERANCE):
        assert one.stage_name(stage) == other.stage_name(stage)
        assert problem_of(one).key(stage, 0) == problem_of(other).key(stage, 0)
    assert one.stage_name(SAMPLING) != other.stage_name(SAMPLING)
    assert problem_of(one).key(SAMPLING, 0) != problem_of(other).key(SAMPLING, 0)


def test_priors_that_exclude_the_truth_still_get_a_tolerance(study):
    small = {"annealing": {"chains": 8, "iterations": 500}, "sampling": {"learning_simulations": 30_000}}
    frozen = tuned(problem_of(fitting_of(study(model={"priors": {"j_m": [2, 3]}}, **small), "calm6")))
    assert len({*frozen.starts[:, 0]}) > 1 and (frozen.starts[:, 0] <= frozen.epsilon).all()
