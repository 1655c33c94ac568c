"""The posteriors, and what the data identify."""

from collections.abc import Iterator, Sequence
from functools import partial

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection, PolyCollection
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Patch

from gregaria.analyses.posteriors.information import EDGE, IDENTIFIED, NARROW, ONE_SIDED, WEAK
from gregaria.analyses.posteriors.marginals import in_order
from gregaria.analyses.posteriors.report.fits import Fits
from gregaria.analyses.posteriors.report.glance import CURVE_POINTS, Glance
from gregaria.analyses.posteriors.report.panels import treatment_grid
from gregaria.diagnostics.halves import HIGH, LOW
from gregaria.report.figures import BLUE, COLUMN, GREY, ORANGE, PAGE, PALE, SKY, add_key, new_figure, shorten
from gregaria.report.section import Block, Finding, Plot, Section, Table
from gregaria.report.wording import listing, sentence, share_of, span

_ACROSS = 8  # parameters in one figure
_ROW_FILLED = 0.88
_LEARNED = {
    IDENTIFIED: "the data identify {}",
    ONE_SIDED: "they only bound {} on one side, the prior setting the other",
    WEAK: "they say little about {}",
}


def parameters_section(results: Fits) -> Section:
    summary = results.full("summary")
    columns = [
        "treatment",
        "parameter",
        "status",
        "mean",
        "sd",
        "lower",
        "upper",
        "contraction",
        "learned",
        "peaks",
    ]
    status = [
        {"fixed": f"fixed at {row.fixed_at:g}", "tied": f"tied to {row.tied_to}"}.get(row.status, row.status)
        for row in summary.itertuples()
    ]
    blocks: list[Block] = [
        *_glossary(results),
        *_marginal_plots(results),
        f"A parameter is identified where its 95% interval spans at most {NARROW:.0%} of the prior's range "
        f"and keeps off the prior's bounds. It is one-sided where the outer {EDGE:.0%} of the "
        "prior's range holds at least as much mass as the prior gave it at one end and next to none at the "
        "other: its mean then depends on where the bound was put. Otherwise it is weak.",
        Table(f"Treatments in each class.{results.caution}", _classes(summary), "tables/summary.csv"),
        results.show(
            "The full posteriors, with 95% credible intervals.",
            summary.assign(status=status)[columns],
            "summary",
        ),
    ]
    if len(ridges := results.table("combinations")):
        caption = (
            "Combinations that the data identify better than their parts. Width is the interquartile range "
            "as a share of the prior's."
        )
        rows = ridges[
            ["treatment", "model", "combination", "median", "q25", "q75", "width", "width_of_parts"]
        ]
        blocks.append(
            results.show(caption, rows.rename(columns={"width_of_parts": "of parts"}), "combinations")
        )
    return Section("Parameters", blocks, [_verdict(results, summary)])


def halves_sections(results: Fits) -> list[Section]:
    names = [name for name in results.names if results.glances[name].joint is not None]
    if not names:
        return []
    caption = (
        "Figure S1. The joint posterior density of a_mf and a_fm, relative to each panel's highest, on a "
        "square-root scale. mfHigh lies above the identity line and mfLow below."
    )
    summary, table = results.table("summary"), results.table("convergence")
    multimodal = summary.dropna(subset="peaks").assign(
        ours=lambda rows: rows["peaks"] > 1, paper=lambda rows: rows["peaks_foley"] > 1
    )
    counts = multimodal.groupby(["parameter", "model"], sort=False)[["ours", "paper"]].sum()
    cells = (counts["ours"].astype(str) + " (" + counts["paper"].astype(str) + ")").unstack(sort=False)
    weights = table.loc[table["model"] == HIGH, "weight"]
    blocks: list[Block] = [
        "Attraction of either class to the other can give the same counts, so the posterior may "
        f"have two mirrored modes. mfHigh (a_mf > a_fm) holds {span(weights, '.0%')} of it.",
        *results.plots("figure_s1", caption, _draw_joint, names),
        Table(
            "Treatments with more than one peak, by a test that allows for the effective draws and the "
            f"prior's bounds, and in brackets by the paper's rule.{results.caution}",
            cells.reset_index(),
            "tables/summary.csv",
        ),
    ]
    return [Section("Mirrored modes", blocks)]


def _glossary(results: Fits) -> list[str]:
    if not next(iter(results.glances.values())).fit.request.law.is_built_in:
        return []  # the user's own law, whose names are theirs
    first, second = results.census.class_names
    return [
        f"m stands for {first} and f for {second}. j is the logarithm of the rate of joining a patch, and "
        f"l_f how much more readily lone {second} leave one than lone {first} do. a is attraction, or "
        f"avoidance if negative: a_mf is that of {first} to {second}."
    ]


def _classes(summary: pd.DataFrame) -> pd.DataFrame:
    classes = (
        summary["status"].replace("fitted", "not judged").mask(summary["learned"].notna(), summary["learned"])
    )
    counts = pd.crosstab(summary["parameter"], classes).loc[summary["parameter"].unique()]
    return counts[list(dict.fromkeys([*counts.columns.intersection(_LEARNED), *counts]))].reset_index()


def _verdict(results: Fits, summary: pd.DataFrame) -> Finding:
    judged = summary[summary["converged"]].dropna(subset="learned")
    if judged.empty:
        return Finding(
            "ABC parameters",
            "Without a converged treatment, nothing can be said of them.",
            warning=True,
        )
    usual = {learned: list[str]() for learned in _LEARNED}
    for name in in_order(list(judged["parameter"].unique())):
        classes = judged.loc[judged["parameter"] == name, "learned"]
        counts = classes.value_counts().reindex(list(_LEARNED)[::-1], fill_value=0)  # ties go to the weaker
        usual[counts.idxmax()].append(_in_some(name, counts.max(), len(classes)))
    clauses = [_LEARNED[learned].format(listing(names)) for learned, names in usual.items() if names]
    if not usual[IDENTIFIED]:
        found = judged.loc[judged["learned"] == IDENTIFIED, "parameter"].value_counts()
        some = listing(_in_some(name, count, judged["treatment"].nunique()) for name, count in found.items())
        clauses.insert(0, f"the data identify only {some}" if some else "the data identify no parameter")
    where = "in each converged arena alone, " if results.unconverged else "in each arena alone, "
    text = sentence(where + "; ".join(clauses))

    ridges = results.full("combinations")
    if len(ridges) and len(found := ridges.loc[ridges["converged"], "parameters"].value_counts()):
        where = share_of(found.iloc[0], judged["treatment"].nunique())
        text += f"\nIn {where}, {listing(found.index[0].split())} are known much better together than apart."
    for status in ("absent", "fixed", "tied"):
        counts = summary.loc[summary["status"] == status, "parameter"].value_counts()
        if names := [
            _in_some(name, counts[name], len(results.names)) for name in in_order(list(counts.index))
        ]:
            text += f"\n{status.title()}, so not estimated: {listing(names)}."
    return Finding("ABC parameters", text)


def _in_some(parameter: str, count: int, total: int) -> str:
    return parameter if count == total else f"{parameter} (in {count} of {total})"


def _marginal_plots(results: Fits) -> Iterator[Plot]:
    caption = (
        "Marginal posteriors (any halves stacked) across the range of the prior, each scaled to its own "
        "peak. The dotted line is the prior's density on the same scale."
    )
    for start in range(0, len(results.parameters), _ACROSS):
        draw = partial(_draw_marginals, parameters=results.parameters[start : start + _ACROSS])
        yield from results.plots("more_" * (start // _ACROSS) + "marginals", caption, draw)


def _draw_marginals(results: Fits, names: Sequence[str], parameters: list[str]) -> Figure:
    glances = [results.glances[name] for name in names]
    figure = new_figure(
        PAGE if len(parameters) > 2 else COLUMN, 0.9 + len(names) * max(0.22, 0.9 / len(names) ** 0.5)
    )
    panels = figure.subplots(1, len(parameters), squeeze=False)[0]
    for panel, parameter in zip(panels, parameters, strict=True):
        _draw_ridges(panel, glances, parameter)
    panels[0].set_yticks(0.3 - np.arange(len(names)), [results.marked(name, 18) for name in names])
    panels[0].tick_params(axis="y", length=0)

    handles: list = [Line2D([], [], color="black", linestyle=":", linewidth=0.6, label="prior")]
    if any(glance.joint is not None for glance in glances):
        handles += [Patch(color=BLUE, label=HIGH), Patch(color=ORANGE, label=LOW)]
    if any(glance.joint is None for glance in glances):
        handles.append(Patch(color=SKY, label="posterior"))
    figure.legend(handles=handles, loc="outside upper center", ncols=len(handles))
    add_key(figure, results.key(names))
    return figure


def _draw_ridges(panel: Axes, glances: list[Glance], parameter: str) -> None:
    shapes, colours, priors = [], [], []
    for row, glance in enumerate(glances):
        fit = glance.fit
        if parameter not in fit.priors:
            status = "fixed" if parameter in fit.fixed else "tied" if parameter in fit.tied else "absent"
            place = panel.get_yaxis_transform()
            panel.text(0.5, 0.3 - row, status, transform=place, ha="center", va="center", color=GREY)
            continue
        low, high = fit.priors[parameter]
        x = low + (high - low) * np.r_[0, 0, (np.arange(CURVE_POINTS) + 0.5) / CURVE_POINTS, 1, 1]
        whole, upper = glance.densities[parameter]
        scale = _ROW_FILLED / whole.max()
        for curve, colour in [(whole, SKY)] if glance.joint is None else [(whole, ORANGE), (upper, BLUE)]:
            shapes.append(np.column_stack([x, scale * np.r_[0, curve[0], curve, curve[-1], 0] - row]))
            colours.append(colour)
        priors.append([(end, scale / (high - low) - row) for end in (low, high)])
    panel.add_collection(PolyCollection(shapes, facecolors=colours, linewidths=0))
    panel.add_collection(LineCollection(priors, colors="black", linestyles=":", linewidths=0.6))
    ends = np.reshape([(line[0][0], line[1][0]) for line in priors], (-1, 2))
    if len(ends):
        low, high = ends.min(), ends.max()
        panel.axvline(0, color=PALE, linewidth=0.5, zorder=0)
        panel.set(xlim=(low, high), xticks=[low, (low + high) / 2, high])
        labels = panel.set_xticklabels([f"{tick:.3g}" for tick in panel.get_xticks()])
        labels[0].set_horizontalalignment("left")
        labels[-1].set_horizontalalignment("right")
    panel.set(ylim=(0.9 - len(glances), 1), yticks=[], title=shorten(parameter, 12))
    panel.xaxis.set_visible(bool(priors))
    panel.spines["left"].set_visible(False)


def _draw_joint(results: Fits, names: Sequence[str]) -> Figure:
    glances = [results.glances[name] for name in names]
    alike = len({glance.joint_bounds for glance in glances}) == 1
    grid = treatment_grid(results, names, ("a_fm", "a_mf"), shape=1, alike=alike)
    for panel, glance in zip(grid.panels, glances, strict=True):
        assert glance.joint is not None
        left, right, bottom, top = glance.joint_bounds
        heights = np.sqrt(glance.joint / glance.joint.max())
        extent = (left, right, bottom, top)
        image = panel.imshow(
            heights, origin="lower", extent=extent, aspect="auto", interpolation="none", vmin=0
        )
        panel.plot([left, right], [left, right], color="white", linewidth=0.6, scalex=False, scaley=False)
        panel.locator_params(nbins=4, prune="both")
    bar = grid.colour_bar(image, "Relative density")
    bar.set_ticks([0, 0.5, 1], labels=["0", "0.25", "1"])
    return grid.figure
