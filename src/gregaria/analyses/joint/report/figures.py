"""Figures of the joint posterior."""

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.ticker import FixedLocator, LogLocator, MaxNLocator, NullFormatter

from gregaria.analyses.joint.report.results import Results
from gregaria.analyses.joint.vocabulary import CLEAR, kind_of
from gregaria.report.figures import BLUE, GREY, ORANGE, SKY, VERMILION, add_key, panel_rows, shorten

_MOST_LINEAR = 30
_AXES = {
    "aggregation": "Change in variance over mean",
    "stay": "Change in the factor",
    "": "Change in the parameter",
}


def effects_figure(results: Results, rows: pd.DataFrame) -> Figure:
    """A panel for each kind of quantity, with a line for each quantity and contrast."""
    kinds = rows.groupby(rows["quantity"].map(kind_of), sort=False)
    figure, panels = panel_rows(len(kinds), 0.7 + 0.15 * kinds.size().max(), 2)
    for panel, (kind, some) in zip(panels, kinds, strict=True):
        some = some.sort_values("term", kind="stable")
        scale, places = 100 if kind == "on_patch" else 1, np.arange(len(some))
        colours = np.where(some["evidence"] == CLEAR, VERMILION, GREY).tolist()
        panel.xaxis.set_major_locator(MaxNLocator(4, steps=[1, 2, 5, 10]))  # More labels would overlap.
        if kind == "stay" and (reach := some[["lower", "upper"]].abs().max(axis=None)) > _MOST_LINEAR:
            panel.set_xscale("symlog", linthresh=1)  # One wide interval would flatten all the others.
            decades = 10.0 ** np.arange(np.floor(np.log10(reach)), 0, -np.ceil(np.log10(reach) / 2))
            panel.xaxis.set(major_locator=FixedLocator([*-decades, 0, *decades]), major_formatter="{x:g}")
        panel.axvline(0, color="black", linewidth=0.5)
        panel.hlines(places, scale * some["lower"], scale * some["upper"], colours)
        panel.scatter(scale * some["estimate"], places, 10, colours, zorder=3)
        panel.set_yticks(
            places, [f"{shorten(row.term, 28)}: {_short(results, row.quantity)}" for row in some.itertuples()]
        )
        panel.set(
            xlabel=_AXES.get(kind, f"Change in the share {results.place} (points)"),
            ylim=(len(some) - 0.5, -0.5),
        )
    add_key(figure, f"Medians and 95% intervals. Red effects are clear.{results.mark}")
    return figure


def leaving_figure(results: Results) -> Figure:
    sexes = results.table("leaving_rates").groupby("sex", sort=False)
    figure, panels = panel_rows(len(sexes), 2.0)
    for panel, (sex, rates) in zip(panels, sexes, strict=True):
        for company, rows in rates.groupby("company", sort=False):
            colour = BLUE if company == "m" else ORANGE
            panel.fill_between(
                rows["companions"], rows["lower"], rows["upper"], color=colour, alpha=0.2, linewidth=0
            )
            panel.plot(
                rows["companions"],
                rows["estimate"],
                "o-",
                color=colour,
                label=f"with {results.classes[company]}",
            )
        panel.axhline(1, color=GREY, linewidth=0.5)
        panel.set(xlabel="Companions", ylabel="Rate of leaving, relative to being alone", yscale="log")
        panel.set_ylim(
            bottom=max(panel.get_ylim()[0], 1e-4), top=min(panel.get_ylim()[1], 1.3 * rates["upper"].max())
        )
        panel.set_title(results.classes[sex].capitalize())
        panel.xaxis.set_major_locator(MaxNLocator(integer=True))
        decades = np.ptp(np.log10(panel.get_ylim()))
        marked = (1,) if decades > 2.5 else (1, 2, 5) if decades > 0.7 else range(1, 10)
        panel.yaxis.set(major_locator=LogLocator(subs=marked), minor_formatter=NullFormatter())
        panel.yaxis.set_major_formatter("{x:g}")
        panel.legend()
    add_key(figure, results.mark.strip())
    return figure


def sizes_figure(results: Results) -> Figure:
    sizes = results.table("group_sizes")
    figure, (panel,) = panel_rows(1, 2.0)
    panel.bar(
        sizes["size"],
        sizes["upper"] - sizes["lower"],
        0.7,
        sizes["lower"],
        color=SKY,
        label="predicted (95%)",
    )
    panel.plot(sizes["size"], sizes["observed"], "o", color="black", label="observed")
    panel.set_yscale("function", functions=(lambda y: np.sqrt(np.maximum(y, 0)), np.square))
    panel.set(xlabel="Animals on the patch", ylabel="Patches, over all scans", ylim=(0, None))
    panel.xaxis.set_major_locator(MaxNLocator(integer=True))
    panel.legend()
    return figure


def _short(results: Results, quantity: str) -> str:
    kind, sexes = kind_of(quantity), quantity.rpartition("_")[2]
    if kind == "stay":
        return f"{results.classes[sexes[0]]} with {results.classes[sexes[1]]}"
    return results.classes[sexes] if kind else quantity
