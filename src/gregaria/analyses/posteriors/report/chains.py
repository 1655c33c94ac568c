"""The tolerance, and whether the chains converged."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.ticker import LogLocator, NullLocator, StrMethodFormatter

from gregaria.analyses.posteriors.report.fits import Fits
from gregaria.analyses.posteriors.report.panels import treatment_grid
from gregaria.diagnostics.convergence import ESS_NEEDED, RHAT_LIMIT
from gregaria.diagnostics.halves import FULL, HALF_ESS_NEEDED
from gregaria.report.figures import BLUE, SKY, VERMILION, shorten
from gregaria.report.section import Block, Finding, Section
from gregaria.report.wording import listing, sentence, share_of

_RULE = f"R-hat at most {RHAT_LIMIT} and at least {ESS_NEEDED:,} effective draws for every parameter"


def tolerance_section(results: Fits) -> Section:
    columns = {
        "treatment": "treatment",
        "epsilon": "ε",
        "epsilon_rule": "decided by",
        "annealing_epsilon": "ε from annealing",
        "hit_rate": "hit rate",
        "acceptance_rate": "acceptance rate",
        "simulations": "simulations",
    }
    rows = results.full("convergence")[list(columns)].rename(columns=columns)
    caption = (
        "The tolerance that the annealing chains carried, burn-in included: their median (line) and 5th to "
        "95th percentiles (band). The dashed line is the ε at which the posterior was sampled."
    )
    blocks: list[Block] = [
        "A simulation counts as matching the census if its distance from it is at most ε. A smaller ε "
        "gives a sharper posterior. The hit rate is the share of simulations from the posterior that match.",
        *results.plots("annealing", caption, _draw_annealing),
        results.show("Each treatment's tolerance.", rows, "convergence"),
    ]
    return Section("Annealing and ε", blocks)


def convergence_section(results: Fits) -> Section:
    caption = (
        "Rank plots of the parameter with the highest R-hat, named in the corner. Each row is a chain, and "
        "each column a fifth of all the draws, lowest first. Chance leaves a pale mottling; a dark row is "
        "a chain that disagrees with the rest."
    )
    table = results.table("convergence")
    blocks: list[Block] = [
        f"Converged means {_RULE}. A treatment's verdict is that of its full posterior.",
        *results.plots("ranks", caption, _draw_ranks),
        results.show("The full posteriors.", _diagnostics(results.full("convergence")), "convergence"),
    ]
    if len(halves := table[table["model"] != FULL]):
        rows = _diagnostics(halves)
        rows.insert(1, "half", halves["model"])
        rows.insert(2, "weight", halves["weight"])
        rows.insert(3, "its error", halves["weight_error"])
        blocks.append(
            results.show(
                f"Each half by itself. Nothing is claimed from one with a bulk ESS under {HALF_ESS_NEEDED}.",
                rows,
                "convergence",
            )
        )
    return Section("Convergence", blocks, [_verdict(results)])


def _verdict(results: Fits) -> Finding:
    total, failed = len(results.names), results.unconverged
    if failed:
        text = sentence(f"{share_of(len(failed), total)} did not converge: {listing(failed)}")
        if len(failed) == total > 1:
            text = "No treatment converged."
        return Finding(
            "ABC convergence",
            f"{text} Do not publish numbers marked †.\n{results.advice}",
            warning=True,
        )
    return Finding("ABC convergence", sentence(f"{share_of(total, total)} converged ({_RULE})"))


def _diagnostics(rows: pd.DataFrame) -> pd.DataFrame:
    return pd.DataFrame(
        {
            "treatment": rows["treatment"],
            "converged": rows["converged"],
            "R-hat": rows["rhat"].map("{:.4f}".format, "ignore"),
            "MPSRF": rows["mpsrf"].map("{:.4f}".format, "ignore"),
            "bulk ESS": rows["ess_bulk"],
            "tail ESS": rows["ess_tail"],
            "draws": rows["draws"],
        }
    )


def _draw_annealing(results: Fits, names: Sequence[str]) -> Figure:
    glances = [results.glances[name] for name in names]
    grid = treatment_grid(results, names, ("Annealing completed (%)", "Tolerance ε"), shape=0.65, bar=False)
    values = np.concatenate([[*glance.annealing.ravel(), glance.fit.epsilon] for glance in glances])
    values = values[np.isfinite(values) & (values > 0)]
    limits = values.min() / 1.5, values.max() * 1.5
    steps = (1.0,) if limits[1] > 300 * limits[0] else (1.0, 3.0)
    for panel, glance in zip(grid.panels, glances, strict=True):
        low, median, high = glance.annealing
        progress = np.linspace(0, 100, len(median))
        panel.set(yscale="log", ylim=limits, xlim=(0, 100), xticks=[0, 40, 80])
        panel.yaxis.set(
            major_locator=LogLocator(subs=steps, numticks=6),
            major_formatter=StrMethodFormatter("{x:g}"),
            minor_locator=NullLocator(),
        )
        panel.fill_between(progress, low, high, color=SKY, alpha=0.4, linewidth=0)
        panel.plot(progress, median, color=BLUE)
        panel.axhline(glance.fit.epsilon, color=VERMILION, linestyle="--", linewidth=0.8)
        panel.text(
            0.98, 0.96, f"ε = {glance.fit.epsilon:.3g}", transform=panel.transAxes, ha="right", va="top"
        )
    return grid.figure


def _draw_ranks(results: Fits, names: Sequence[str]) -> Figure:
    glances = [results.glances[name] for name in names]
    alike = len({glance.chains for glance in glances}) == 1
    grid = treatment_grid(results, names, ("Percentile among all draws", "Chain"), 0.7, alike)
    for panel, glance in zip(grid.panels, glances, strict=True):
        extent = (0, 100, glance.chains + 0.5, 0.5)
        image = panel.imshow(
            glance.ranks, "PuOr_r", aspect="auto", interpolation="none", vmin=0, vmax=2, extent=extent
        )
        panel.set(xticks=[20, 40, 60, 80], yticks=[1, glance.chains])
        box = {"facecolor": "white", "linewidth": 0, "pad": 1}
        label = shorten(glance.ranked, 12)
        panel.text(0.97, 0.04, label, transform=panel.transAxes, ha="right", va="bottom", bbox=box)
    grid.colour_bar(image, "Visits / equal share").set_ticks([0, 1, 2], labels=["0", "1", "≥2"])
    return grid.figure
