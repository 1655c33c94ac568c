"""From treatments and covariates to units, effects and groups."""

import numpy as np
import pytest

from gregaria.errors import GregariaError
from tests.joint.studies import blank, problem, treatment


def lineages(samples=5, **options):
    arenas = [
        blank(f"{line}{age}{dish}", 0, 8, 4, samples, line=line, selection=line[0], age=float(age))
        for line in ("u1", "u2", "d1", "d2")
        for age in (10, 30)
        for dish in range(2)
    ]
    return problem(arenas, **options)


def test_lineages_are_the_replicates_of_selection():
    design = lineages().design
    assert [grouping.name for grouping in design.groupings] == ["line", "treatment"]
    assert [contrast.term for contrast in design.contrasts] == ["selection: u - d", "age"]
    assert [design.replicates_of(covariate).name for covariate in design.covariates] == ["line", "treatment"]


def test_every_contrast_has_the_same_prior_sd():
    arenas = [blank(str(i), 3, 3, 3, 4, food="abc"[i % 3], heat=float(i**2)) for i in range(7)]
    design = problem(arenas).design
    rows = [sum(weight * design.row(at) for weight, at in contrast.parts) for contrast in design.contrasts]
    assert np.linalg.norm(rows, axis=1) == pytest.approx([1] * 4)
    assert design.columns.mean(axis=0) == pytest.approx(0)


def test_an_interaction_is_a_difference_of_differences():
    design = lineages(interactions=[("selection", "age")]).design
    crossed = design.contrasts[-1]
    assert crossed.term == "selection: u - d × age"
    assert np.abs(sum(weight * design.row(at) for weight, at in crossed.parts)) == pytest.approx([0, 0, 1])
    with pytest.raises(GregariaError, match="'line' has no effect of its own"):
        lineages(interactions=[("line", "age")])


def test_arenas_counted_once_are_pooled_with_their_like():
    study = lineages(samples=1)
    assert study.design.size == 8 and [len(series.counts) for series in study.scans.series] == [2] * 8
    assert not any(series.adjacent.any() for series in study.scans.series)


def test_two_arenas_cannot_replicate_their_difference():
    (contrast,) = problem([blank(name, 3, 3, 3, 9, light=name) for name in ("on", "off")]).design.contrasts
    assert not contrast.replicated


def test_groups_too_small_to_count_are_erased_from_the_census_too():
    (series,) = problem([treatment("one", 3, 3, [[[1, 1, 0], [0, 1, 2]]] * 2)], min_group_size=2).scans.series
    assert series.counts[0].tolist() == [[0, 1, 0], [0, 1, 2]]


def test_the_logistic_s_default_prior_gives_weak_preferences_their_due():
    arenas = [blank("one", 3, 3, 3, 4)]
    study = problem(arenas, priors={"a_ff": (-10, 10)})
    draws = study.process.scale.natural(np.linspace(*study.hierarchy.bounds, 1001))
    weak = dict(zip(study.process.parameters, np.mean(np.abs(draws) < 0.5, axis=0), strict=True))
    assert weak["a_mm"] == pytest.approx(np.arcsinh(0.5 / 0.3) / np.arcsinh(10 / 0.3), abs=0.002)
    assert weak["a_ff"] == weak["j_m"] == pytest.approx(0.05, abs=0.002)
    np.testing.assert_allclose(draws[[0, -1]], study.process.bounds)
    assert not problem(arenas, law="power").process.knees


def test_a_death_begins_a_new_series():
    present = np.array([[3, 3]] * 2 + [[2, 3]] * 3)
    first, second = problem([treatment("one", 3, 3, np.zeros((5, 2, 3)), present=present)]).scans.series
    assert (first.shape[:2], second.shape[:2], first.unit, second.unit) == ((3, 3), (2, 3), 0, 0)
    assert second.adjacent.tolist() == [False, True, True]


@pytest.mark.parametrize(
    ("law", "fitted"), [("logistic", ["l_f", "a_mm", "a_ff"]), ("power", ["a_mm", "a_ff"])]
)
def test_counted_arenas_of_one_sex_fit_only_what_they_can_show(law, fitted):
    arenas = [
        treatment(
            str(i), 9 * (i % 2), 9 * (1 - i % 2), np.zeros((2, 2, 4)), {"sex": "FM"[i % 2]}, counted=True
        )
        for i in range(4)
    ]
    study = problem(arenas, law=law)
    assert study.process.parameters == fitted and not study.design.covariates
    theta = np.random.default_rng(0).uniform(*study.process.bounds, (200, len(fitted)))
    assert (
        study.process.simulate(study.scans.shapes[0], theta, 5, np.random.default_rng(0)).sum(axis=(2, 3))
        == 9
    ).all()
