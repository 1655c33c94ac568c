"""What the joint posterior says, in sentences. The terminal and the page both use these."""

import textwrap
from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from gregaria.analyses.joint.design import TREATMENT, Contrast
from gregaria.analyses.joint.report.results import Results
from gregaria.analyses.joint.standing import Standing
from gregaria.analyses.joint.vocabulary import CLEAR, NEGLIGIBLE, NOT_KNOWN, NOT_TESTED, SUGGESTIVE, kind_of
from gregaria.patches.law import PACE
from gregaria.report.section import ANSWER, TRUST, Finding
from gregaria.report.wording import counted, listing, sentence
from gregaria.study.design.covariates import QUANTITY

_MOST_STATED = 6  # effects in one sentence; the table has the rest
_MOST_CONTRASTS = 12


def findings(results: Results) -> list[Finding]:
    contrasts = results.posterior.design.contrasts
    clear = set(results.effects["term"][results.effects["evidence"] == CLEAR])
    shown = sorted(contrasts, key=lambda contrast: contrast.term not in clear)[:_MOST_CONTRASTS]
    topics = [(contrast.term, _effects(results, contrast)) for contrast in contrasts if contrast in shown]
    topics += [
        ("Grouping", _grouping(results)),
        ("Company", _company(results)),
        ("The sexes", _sexes(results)),
    ]
    texts = [(topic, " ".join(map(sentence, clauses))) for topic, clauses in topics]
    doubtful = not results.posterior.trusted
    return [Finding(topic, text + results.mark, doubtful, ANSWER) for topic, text in texts if text]


def _other_law(row: Any, laws: pd.DataFrame) -> str:
    tried = f"The {row.law} law was tried too"
    if not Standing(bias=row.bias, coverage=row.coverage).can_be_judged:
        return f"{tried}, but its learned likelihood is too inaccurate to judge it by: raise joint.budget."
    fit = "fits" if row.fits else f"does not reproduce the census's {listing(row.failed_checks.split('; '))}"
    return (
        f"{tried}: it {fit}, and predicts held-out scans {'worse' if row.held_out < 0 else 'better'}, by "
        f"{np.ptp(laws['held_out']):,.0f} ± {laws['held_out_se'].max():,.0f} in log score."
    )


def trust(results: Results) -> Finding:
    standing, laws = results.posterior.standing, results.table("laws")
    rejected = [_other_law(row, laws) for row in laws[~laws["chosen"]].itertuples()]
    if standing.doubts:
        text = (
            f"Do not rely on these findings as they stand. Under {results.law}, "
            f"{'; and '.join(standing.doubts)}."
        )
    else:
        text = (
            f"The findings rest on {results.law}, which passes every predictive check. The chains converged "
            f"(R-hat {standing.rhat:.3f}, {min(standing.ess_bulk, standing.ess_tail):,.0f} effective draws), "
            f"and the learned likelihood is accurate (bias {standing.bias:.2f} SD, coverage "
            f"{standing.coverage:.1%})."
        )
    return Finding("Joint model", " ".join([text, *rejected]), bool(standing.doubts), TRUST)


def verdict_lines(results: Results) -> list[str]:
    """Findings that cannot be relied on are left to the report, where they stand beside their checks."""
    said = [*(findings(results) if results.posterior.trusted else ()), trust(results)]
    return [
        line for finding in said for line in ("", *textwrap.wrap(f"{finding.topic}. {finding.text}", 110))
    ]


def _grouping(results: Results) -> Iterator[str]:
    means = results.means
    for sex, animals in results.classes.items():
        if (name := f"on_patch_{sex}") in means.index:
            row = means.loc[name]
            yield (
                f"{row.estimate:.0%} of {animals} are {results.place} (95% interval {row.lower:.0%} to "
                f"{row.upper:.0%})"
            )
        if (name := f"aggregation_{sex}") in means.index:
            row = means.loc[name]
            verb = "aggregate" if row.estimate > 1 else "spread out"
            verdict = {
                CLEAR: f"{animals} {verb}",
                SUGGESTIVE: f"{animals} may {verb}",
                NEGLIGIBLE: f"{animals} are spread much as if they ignored each other",
            }.get(row.evidence, f"whether {animals} aggregate is not known")
            yield (
                f"{verdict}: the variance of their counts is {_value(row, ' times')} that of asocial animals"
            )


def _company(results: Results) -> Iterator[str]:
    for name, row in results.means.iterrows():
        if kind_of(name) == "stay" and " - " not in name:
            doubt = {
                CLEAR: "",
                SUGGESTIVE: ", which is only suggestive",
                NEGLIGIBLE: ", so it makes no difference",
            }
            yield (
                f"with one more {results.one(name[-1])} in their group, {results.classes[name[-2]]} stay "
                f"{_value(row, ' times as long')}{doubt.get(row.evidence, ', so the response is not known')}"
            )
    if PACE in results.means.index:
        moves = np.exp(results.means.loc[PACE, ["estimate", "lower", "upper"]].astype(float))
        yield f"between one scan and the next, an arena's animals make {_value(moves, ' moves')}"


def _sexes(results: Results) -> Iterator[str]:
    males, females = results.classes.values()
    for name, row in results.means.iterrows():
        if " - " not in name or kind_of(name) not in ("on_patch", "aggregation"):
            continue
        more, fewer = (males, females) if row.estimate > 0 else (females, males)
        verb = f"are {results.place}" if kind_of(name) == "on_patch" else "aggregate"
        size = _change(name, row if row.estimate > 0 else _negated(row))
        yield {
            CLEAR: f"{more} {verb} more than {fewer}, by {size}",
            SUGGESTIVE: f"it seems, but is not clear, that {more} {verb} more than {fewer}, by {size}",
            NEGLIGIBLE: f"{males} and {females} {verb} much alike, differing by {size}",
        }.get(row.evidence, f"whether {more} {verb} more than {fewer} is not known: the estimate is {size}")


def _effects(results: Results, contrast: Contrast) -> Iterator[str]:
    rows = results.effects[
        (results.effects["term"] == contrast.term) & (results.effects["evidence"] != NOT_TESTED)
    ]
    rows = rows[(rows["covariate"] == contrast.covariate) & ~rows["quantity"].str.contains(" - ")]
    setting, replicates = _setting(results, contrast)
    if not contrast.replicated:
        yield (
            f"the effect is not known, since {replicates} cannot tell it from chance differences between them"
        )
        return
    clear = rows[rows["evidence"] == CLEAR]
    for _, stated in clear.groupby(clear["quantity"].map(kind_of) == ""):
        yield (
            f"{setting}, "
            f"{listing((_moves(results, row) for _, row in stated[:_MOST_STATED].iterrows()), None)}"
        )
        setting = "among the parameters"
    if clear.empty:
        yield f"{setting}, no effect is clear"
    if len(hints := rows[rows["evidence"] == SUGGESTIVE][: _MOST_STATED // 2]):
        moves = listing((_moves(results, row) for _, row in hints.iterrows()), None)
        yield f"it seems, but is not clear after allowing for all the effects looked at, that {moves}"
    plain = rows[rows["quantity"].map(kind_of).isin(["on_patch", "aggregation"])]
    for lead, evidence in (
        ("it makes no real difference to", [NEGLIGIBLE]),
        ("the effect is not known on", [NOT_KNOWN]),
    ):
        if len(some := plain[plain["evidence"].isin(evidence)]):
            parts = (
                f"{results.name_of(row.quantity)} ({_span(row.quantity, row)})" for _, row in some.iterrows()
            )
            yield f"{lead} {listing(parts)}"
    yield f"the replicates are {replicates}"


def _setting(results: Results, contrast: Contrast) -> tuple[str, str]:
    """What is compared, and what the replicates are."""
    design = results.posterior.design
    covariate = next((c for c in design.covariates if c.name == contrast.covariate), None)
    units = counted(design.size, "treatment" if design.size == len(design.units) else "set") + (
        " of like arenas" * (design.size < len(design.units))
    )
    if covariate is None:
        return "where the two act together, beyond their separate effects", f"the {units}"
    grouping, (high, low) = (
        design.replicates_of(covariate),
        (values.get(covariate.name) for _, values in contrast.parts),
    )
    replicates = (
        f"the {units}"
        if grouping.name == TREATMENT
        else f"the {len(grouping.levels)} levels of {grouping.name}"
    )
    first, last = ("the average" if value is None else covariate.label(value) for value in (low, high))
    if covariate.kind == QUANTITY:
        return f"as {covariate.name} goes from {first} to {last}", replicates
    return f"going from {first} to {last} in {covariate.name}", replicates


def _moves(results: Results, row: pd.Series) -> str:
    verb, size = ("rises", row) if row.estimate > 0 else ("falls", _negated(row))
    return f"{results.name_of(row.quantity)} {verb} by {_change(row.quantity, size)}"


def _change(quantity: str, row: pd.Series) -> str:
    if kind_of(quantity) == "on_patch":
        return _value(100 * row[["estimate", "lower", "upper"]], " percentage points")
    return _value(row)


def _span(quantity: str, row: pd.Series) -> str:
    scale, unit = (100, " points") if kind_of(quantity) == "on_patch" else (1, "")
    _, lower, upper = _rounded(scale * row[["estimate", "lower", "upper"]])
    return f"{lower} to {upper}{unit}"


def _negated(row: pd.Series) -> pd.Series:
    return pd.Series({"estimate": -row.estimate, "lower": -row.upper, "upper": -row.lower})


def _value(row: pd.Series, unit: str = "") -> str:
    estimate, lower, upper = _rounded(row)
    return f"{estimate}{unit} ({lower} to {upper})"


def _rounded(row: pd.Series) -> list[str]:
    """To the second figure of the interval's width. If that spans a factor of ten, to each value's."""
    width, is_wide = max(row.upper - row.lower, 1e-6), 0 < 10 * row.lower < row.upper

    def written(value: float) -> str:
        scale = value if is_wide else width
        places = int(min(1 - np.floor(np.log10(scale)), 2 if scale > 0.02 else 3))
        return f"{round(value, places):z,.{max(places, 0)}f}".replace("-", "−")

    return [written(value) for value in (row.estimate, row.lower, row.upper)]
