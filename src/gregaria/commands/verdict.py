"""How a run ends: whether each treatment converged and fits, and where the results are."""

from pathlib import Path

from gregaria.study.settings import Settings

# Set by `gregaria run`, which speaks even when Snakemake finds nothing to do and so calls no handler.
VERDICT_GIVEN = "GREGARIA_GIVES_VERDICT"
_PLACES = {"report.html": "Report", "tables": "Tables", "posterior": "Posteriors", "validation": "Validation"}


def print_verdict(results: Path, settings: Settings) -> None:
    from gregaria.storage.tables import read_table  # pandas would slow every load of the workflow

    convergence = results / "tables" / "convergence.csv"
    if settings.census and convergence.exists():
        rows = read_table(convergence).query("model == 'full'")
        width = rows["treatment"].str.len().max()
        print()
        for row in rows.to_dict("records"):
            fit = {True: "the model fits", False: "the model DOES NOT FIT"}.get(row["fits"], "fit unknown")
            print(
                f"{row['treatment']:{width}}  {'converged' if row['converged'] else 'NOT CONVERGED'} "
                f"(R-hat {row['rhat']:.3f}, ESS {min(row['ess_bulk'], row['ess_tail']):,.0f}, "
                f"ε {row['epsilon']:.2f}); {fit}"
            )
        for advice in rows["advice"][~rows["converged"].astype(bool)].unique():
            print(f"\nDo not use the estimates of a treatment that has not converged. {advice}")
    print()
    for name, what in _PLACES.items():
        if (results / name).exists():
            print(f"{what}: {results / name}")
