import numpy as np
import pandas as pd
import pytest

from gregaria.events.generation import event_statistics, size_divergence
from gregaria.events.prediction import score_pairs_and_choose, score_sparse_starts, summarise_prediction
from gregaria.events.trials import Split

SPARSITIES = (0.1, 0.316)


def test_a_split_holds_every_event_once(planted):
    split = Split(planted, 0.5, 1, 0)
    assert len(split.in_sample) == 539
    assert sorted(map(bytes, [*split.in_sample, *split.out_of_sample])) == sorted(map(bytes, planted))
    assert split.in_sample.tolist() != Split(planted, 0.5, 1, 1).in_sample.tolist()


def test_choices_never_see_the_test_events(small):
    split, altered = Split(small, 0.5, 0, 0), Split(small, 0.5, 0, 0)
    altered.out_of_sample = altered.out_of_sample[:, ::-1].copy()
    first, second = (score_pairs_and_choose(each, SPARSITIES, 3) for each in (split, altered))
    pd.testing.assert_frame_equal(first["choices"], second["choices"])
    assert first["scores"]["correct"].sum() > second["scores"]["correct"].sum()


def test_the_table_reports_the_chosen_setting_and_not_the_best(small):
    split = Split(small, 0.5, 0, 0)
    tables = score_pairs_and_choose(split, SPARSITIES, 3)
    scores = pd.concat([tables["scores"], score_sparse_starts(split, SPARSITIES, 2)]).assign(split=0)
    choices = tables["choices"].assign(split=0)
    choices.loc[choices["model"] == "ridge_pairwise", "value"] = 1
    summary = summarise_prediction(scores, choices)
    table = summary["prediction"].set_index("model")
    curve = summary["prediction_curves"].query("model == 'ridge_pairwise'").set_index("value")["accuracy"]
    assert table.at["ridge_pairwise", "accuracy"] == curve[1] < curve.max()
    assert set(summary["prediction_curves"]["model"]) == set(table.index)
    assert table["trials"].tolist() == [split.out_of_sample.sum()] * 5


def test_the_four_statistics():
    found = event_statistics(np.array([[1, 1, 0], [1, 0, 0], [1, 0, 1], [1, 1, 0]], np.uint8))
    assert found["frequency"].tolist() == [1, 0.5, 0.25]
    assert found["covariance"].tolist() == [0, 0, -0.125]
    assert found["size_with_individual"].tolist() == [1.75, 2, 2]
    assert found["size_with_pair"].tolist() == pytest.approx([2, 2, np.nan], nan_ok=True)


def test_size_divergence_covers_sizes_2_to_12():
    observed, generated = np.zeros((2, 20))
    observed[[1, 2, 12, 13]], generated[[2, 12]] = (99, 10, 10, 99), (25, 75)
    assert size_divergence(observed, generated) == pytest.approx(0.5 * np.log2(2) + 0.5 * np.log2(2 / 3))
