"""How well each model names a withheld participant (the paper's Figures 2, S5B and S9)."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from gregaria.events.blend import Blend
from gregaria.events.frequency import Frequency
from gregaria.events.model import Predictor
from gregaria.events.pairwise import ORDERINGS, RidgePairwise, SpinGlass
from gregaria.events.selection import choose
from gregaria.events.sparse_code import SparseCode
from gregaria.events.trials import Split

MODELS = ("frequency", "spin_glass", "sparse_code", "ridge_pairwise", "blend")
RIDGES = (0.25, 0.5, 1.0, 2.0, 4.0, 8.0, 16.0, 64.0)

_SETTING = ["model", "regularisation", "value"]


def kept_counts(individuals: int) -> list[int]:
    """About a dozen sizes of spin glass, from one pair to everyone."""
    return np.unique(np.linspace(2, individuals, 12).round().astype(int)).tolist()


def sparse_start(split: Split, sparsity: float, start: int) -> SparseCode:
    return SparseCode(sparsity, split.seed("start", start)).fit(split.in_sample)


def score_pairs_and_choose(split: Split, sparsities: Sequence[float], folds: int) -> dict[str, pd.DataFrame]:
    """Out-of-sample `scores` of all but the sparse code, and each model's `choices`, made in sample."""
    glasses = [
        SpinGlass(keep, ordering, method="flow")
        for ordering in ORDERINGS
        for keep in kept_counts(split.in_sample.shape[1])
    ]
    ridges = [RidgePairwise(ridge) for ridge in RIDGES]
    codes = [SparseCode(sparsity, split.seed("choice")) for sparsity in sparsities]

    validation = (split.in_sample, folds, split.seed("folds"))
    glass, ridge, code = choose(glasses, *validation), choose(ridges, *validation), choose(codes, *validation)
    frequency, blend = Frequency(), Blend(ridge.ridge, code.sparsity, split.seed("blend"))
    scores = [_scores(model.fit(split.in_sample), split) for model in (frequency, *glasses, *ridges, blend)]
    choices = [_setting(model) for model in (frequency, glass, code, ridge, blend)]
    return {"scores": pd.concat(scores), "choices": pd.DataFrame(choices)}


def score_sparse_starts(split: Split, sparsities: Sequence[float], starts: int) -> pd.DataFrame:
    scores = []
    for sparsity in sorted(set(sparsities)):
        for start in range(starts):
            code = sparse_start(split, sparsity, start)
            scores.append(
                _scores(code, split).assign(start=start, reconstruction_error=code.reconstruction_error)
            )
    return pd.concat(scores)


def chosen_sparsity(choices: pd.DataFrame) -> float:
    return float(choices.set_index("model").loc["sparse_code", "value"])


def _setting(model: Predictor) -> dict[str, object]:
    setting: tuple[str, str, float | None]
    match model:
        case SpinGlass():
            setting = "spin_glass", model.order_by, model.keep
        case RidgePairwise():
            setting = "ridge_pairwise", "ridge", model.ridge
        case SparseCode():
            setting = "sparse_code", "sparsity", model.sparsity
        case _:
            setting = type(model).__name__.lower(), "none", np.nan
    return dict(zip(_SETTING, setting, strict=True))


def _scores(model: Predictor, split: Split) -> pd.DataFrame:
    """A row for each event size."""
    trials = split.trials
    each = pd.DataFrame(
        {"size": trials.size, "trials": 1, "correct": model.credit(trials), "lucky": trials.chance}
    )
    return each.groupby("size", as_index=False).sum().assign(**_setting(model), start=0)


def summarise_prediction(scores: pd.DataFrame, choices: pd.DataFrame) -> dict[str, pd.DataFrame]:
    """From every split's scores and choices. Trials are pooled in a split, and splits are then averaged."""
    value = {"value": lambda table: table["value"].astype(float)}
    scores = scores.assign(**value, model=pd.Categorical(scores["model"], MODELS))
    chosen = scores.merge(choices.assign(**value, model=pd.Categorical(choices["model"], MODELS)))

    by_split = _pooled(chosen, [*_SETTING, "split"])
    summary = _over_splits(by_split, ["model"])
    gains = by_split.pivot(index="split", columns="model", values="accuracy")
    gains = gains.sub(gains["frequency"], axis=0)
    summary["splits_above_frequency"] = (gains > 1e-12).sum()[summary["model"]].to_numpy()

    errors = scores.groupby(_SETTING, observed=True, dropna=False, as_index=False)[
        "reconstruction_error"
    ].mean()
    curves = _over_splits(_pooled(scores, [*_SETTING, "split"]), _SETTING).merge(errors)
    return {
        "prediction": summary,
        "prediction_splits": by_split,
        "prediction_curves": curves,
        "prediction_by_size": _over_splits(_pooled(chosen, ["model", "size", "split"]), ["model", "size"]),
    }


def _pooled(scores: pd.DataFrame, by: list[str]) -> pd.DataFrame:
    groups = scores.groupby(by, observed=True, dropna=False)
    totals = groups[["trials", "correct", "lucky"]].sum()
    pooled = {
        "accuracy": totals["correct"] / totals["trials"],
        "chance": totals["lucky"] / totals["trials"],
        "trials": totals["trials"] // groups["start"].nunique(),
    }
    return pd.DataFrame(pooled).reset_index()


def _over_splits(pooled: pd.DataFrame, by: list[str]) -> pd.DataFrame:
    return pooled.groupby(by, observed=True, dropna=False, as_index=False).agg(
        accuracy=("accuracy", "mean"),
        sd=("accuracy", "std"),
        chance=("chance", "mean"),
        splits=("split", "size"),
        trials=("trials", "mean"),
    )
