"""The figure of parameters against one covariate."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from gregaria.analyses.comparisons.regressions import NONE
from gregaria.analyses.posteriors.report.fits import Fits
from gregaria.diagnostics.halves import FULL, HIGH, LOW
from gregaria.report.figures import BLUE, GREY, ORANGE, VERMILION, panel_rows, shorten
from gregaria.study.design.covariates import Covariate

_LINES = {FULL: ("black", "-"), HIGH: (BLUE, "--"), LOW: (ORANGE, "-.")}
_POINTS: dict[str, dict] = {
    "treatment": {"marker": "o", "color": GREY},
    "‡ model does not fit": {"marker": "x", "color": VERMILION},
    "† not converged": {"marker": "o", "color": VERMILION, "markerfacecolor": "white"},
}
_MOST_TICKS = 12


def draw_effects(results: Fits, covariate: Covariate) -> Figure:
    """`covariate` has a value for each of `results.names`."""
    table = results.table("regressions")
    regressions = table[table["covariate"] == covariate.name]
    summary = results.full("summary").query("status == 'fitted'")
    plain, misfit, unconverged = _POINTS
    points = summary.assign(
        x=summary["treatment"].map(dict(zip(results.names, _spread(covariate), strict=True))),
        level=summary["treatment"].map(dict(zip(results.names, covariate.values, strict=True))),
        kind=np.select(
            [~summary["converged"], summary["treatment"].isin(results.misfit)], [unconverged, misfit], plain
        ),
    ).dropna(subset="x")

    parameters = regressions["parameter"].unique()
    figure, panels = panel_rows(len(parameters), 1.7)
    drawn: dict[str, Line2D] = {}
    for panel, parameter in zip(panels, parameters, strict=True):
        lines = regressions[regressions["parameter"] == parameter].drop_duplicates("model").set_index("model")
        drawn |= _draw_panel(panel, points[points["parameter"] == parameter], lines, covariate)
        evidence = lines["evidence"].get(FULL, NONE)
        panel.set_title(shorten(parameter, 14) + f" ({evidence})" * (evidence != NONE))
    figure.supxlabel(shorten(covariate.name, 50))
    figure.supylabel("Posterior mean")
    figure.legend(drawn.values(), drawn.keys(), loc="outside upper center", ncols=6 if len(panels) > 1 else 3)
    return figure


def _draw_panel(panel: Axes, points: pd.DataFrame, lines: pd.DataFrame, covariate: Covariate) -> dict:
    drawn = {}
    panel.vlines(points["x"], points["lower"], points["upper"], "#BBBBBB", linewidth=0.5)
    for kind, rows in points.groupby("kind"):
        style = _POINTS[str(kind)]
        (drawn[kind],) = panel.plot(rows["x"], rows["mean"], ls="", ms=2.5, markeredgewidth=0.6, **style)
    for model, line in lines.dropna(subset="at_centre").iterrows():
        ends = points["level"].agg(["min", "max"]).to_numpy()
        heights = line["at_centre"] + line["estimate"] * (ends - line["centre"])
        colour, dashes = _LINES[str(model)]
        (drawn[model],) = panel.plot(ends, heights, color=colour, linestyle=dashes)

    panel.locator_params(nbins=4)
    levels = covariate.levels
    if covariate.labels:
        levels = levels[:: -(-len(levels) // _MOST_TICKS)]
        labels = [shorten(covariate.label(level), 12) for level in levels]
        panel.set_xticks(levels, labels, rotation=90 * (len(levels) * max(map(len, labels)) > 18))
    elif np.all(levels == levels.round()):
        panel.locator_params(axis="x", integer=True, nbins=5)
    return drawn


def _spread(covariate: Covariate) -> np.ndarray:
    """Treatments that share a level are fanned out over half of the smallest gap between levels."""
    x, gap = covariate.values.copy(), np.diff(covariate.levels).min()
    for level in covariate.levels:
        sharing = np.flatnonzero(covariate.values == level)
        x[sharing] += gap / 2 * ((np.arange(len(sharing)) + 0.5) / len(sharing) - 0.5)
    return x
