"""Every comparison that a study's design supports, and the reason for each that it does not."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager

import numpy as np
import pandas as pd

from gregaria.analyses.comparisons import contrasts, regressions, sex_differences
from gregaria.analyses.comparisons.estimates import Estimate, rows_of
from gregaria.diagnostics.halves import FULL, HALF_ESS_NEEDED
from gregaria.lanes.seeds import key_of
from gregaria.study.design.adjustment import Design, design_for
from gregaria.study.design.covariates import BLOCK, Covariate, UnsupportedError

_COLUMNS = {
    "contrasts": contrasts.COLUMNS,
    "regressions": regressions.COLUMNS,
    "sex_differences": sex_differences.COLUMNS,
    "left_out": ["analysis", "model", "parameter", "covariate", "preference_for", "reason"],
}


def compare(
    estimates: Mapping[str, Sequence[Estimate]], covariates: Sequence[Covariate], permutations: int, seed: int
) -> dict[str, pd.DataFrame]:
    """Tables by name. `estimates` is by model, and the full model has every treatment."""
    analyses = _Analyses(covariates)
    parameters = list(dict.fromkeys(name for estimate in estimates[FULL] for name in estimate.means))
    everyone = estimates[FULL]
    for model, present in estimates.items():
        analyses.note_missing(model, everyone, present)
        analyses.contrast(model, present, parameters)
        analyses.regress(model, present, parameters, permutations, seed)
        analyses.compare_sexes(model, present)
    tables = {name: pd.DataFrame(analyses.rows[name], columns=columns) for name, columns in _COLUMNS.items()}
    if len(tables["regressions"]):
        tables["regressions"] = regressions.weigh_evidence(tables["regressions"])
    return tables


class _Analyses:
    def __init__(self, covariates: Sequence[Covariate]) -> None:
        self.covariates = covariates
        self.of_interest = [covariate for covariate in covariates if covariate.kind != BLOCK]
        self.rows: dict[str, list[dict]] = defaultdict(list)
        self._designs: dict[tuple[str, bytes], Design] = {}

    def note_missing(self, model: str, everyone: Sequence[Estimate], present: Sequence[Estimate]) -> None:
        reasons = []
        if not self.of_interest:
            reasons.append("the treatments table has no covariate to compare them by")
        names = {estimate.treatment for estimate in present}
        if missing := [estimate.treatment for estimate in everyone if estimate.treatment not in names]:
            reasons.append(f"this half has under {HALF_ESS_NEEDED} effective draws in {', '.join(missing)}")
        self.rows["left_out"] += [{"analysis": "comparisons", "model": model, "reason": r} for r in reasons]

    def contrast(self, model: str, estimates: Sequence[Estimate], parameters: list[str]) -> None:
        """Covariates that change together make the same pairs, which are listed under the first of them."""
        by_row = {estimate.row: estimate for estimate in estimates}
        listed_under: dict[frozenset[int], str] = {}
        for covariate in self.of_interest:
            with self._attempt("contrasts", model=model, covariate=covariate.name) as rows:
                pairs = contrasts.neighbours(covariate, self._others(covariate))
                firsts = [listed_under.setdefault(frozenset(pair), covariate.name) for pair in pairs]
                if covariate.name not in firsts:
                    raise UnsupportedError(
                        f"{covariate.name} changes with {firsts[0]}, which has the same pairs"
                    )
                for (high, low), first in zip(pairs, firsts, strict=True):
                    if first == covariate.name and high in by_row and low in by_row:
                        a, b = by_row[high], by_row[low]
                        levels = {
                            "level_a": covariate.label(covariate.values[high]),
                            "level_b": covariate.label(covariate.values[low]),
                        }
                        shared = [name for name in parameters if name in a.means and name in b.means]
                        rows += [{"parameter": p, **levels, **contrasts.contrast(a, b, p)} for p in shared]
                if not rows:
                    raise UnsupportedError(f"neighbours in {covariate.name} have no estimate in common")

    def regress(
        self, model: str, estimates: Sequence[Estimate], parameters: list[str], permutations: int, seed: int
    ) -> None:
        for covariate in self.of_interest:
            for parameter in parameters:
                about = {"model": model, "covariate": covariate.name, "parameter": parameter}
                with self._attempt("regressions", **about) as rows:
                    used = _having(estimates, [parameter], covariate)
                    rng = np.random.default_rng(key_of(seed, "permutations", *about.values()))
                    rows += regressions.regress(
                        self._design(covariate, used), used, parameter, permutations, rng
                    )

    def compare_sexes(self, model: str, estimates: Sequence[Estimate]) -> None:
        for whom, pair in sex_differences.PREFERENCES.items():
            both = _having(estimates, pair)
            with self._attempt("sex_differences", model=model, preference_for=whom) as rows:
                rows += sex_differences.rank_models(None, both, pair)
            for covariate in self.of_interest if rows else []:
                about = {"model": model, "preference_for": whom, "covariate": covariate.name}
                with self._attempt("sex_differences", **about) as ranked:
                    used = _having(both, pair, covariate)
                    ranked += sex_differences.rank_models(self._design(covariate, used), used, pair)

    @contextmanager
    def _attempt(self, analysis: str, **about: str) -> Iterator[list[dict]]:
        """Keeps the rows that the block adds, or else the reason why it could not."""
        rows: list[dict] = []
        try:
            yield rows
        except UnsupportedError as reason:
            self.rows["left_out"].append({"analysis": analysis, **about, "reason": str(reason)})
        else:
            self.rows[analysis] += [about | row for row in rows]

    def _others(self, covariate: Covariate) -> list[Covariate]:
        return [other for other in self.covariates if other is not covariate]

    def _design(self, covariate: Covariate, estimates: Sequence[Estimate]) -> Design:
        rows = rows_of(estimates)
        if len(covariate.of(rows).levels) < 2 <= len(covariate.levels):
            raise UnsupportedError(
                f"the treatments that estimate a parameter all have the same {covariate.name}"
            )
        key = covariate.name, rows.tobytes()
        if key not in self._designs:
            self._designs[key] = design_for(covariate.of(rows), [c.of(rows) for c in self._others(covariate)])
        return self._designs[key]


def _having(
    estimates: Sequence[Estimate], parameters: Sequence[str], covariate: Covariate | None = None
) -> list[Estimate]:
    known = covariate.known if covariate else None
    return [
        estimate
        for estimate in estimates
        if estimate.means.keys() >= set(parameters) and (known is None or known[estimate.row])
    ]
