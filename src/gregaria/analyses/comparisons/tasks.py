"""From the posteriors and the covariates to contrasts, regressions and sex differences."""

from collections import defaultdict
from collections.abc import Sequence

from gregaria.analyses.comparisons import analyses
from gregaria.analyses.comparisons.estimates import Estimate
from gregaria.analyses.comparisons.regressions import supported_by
from gregaria.analyses.posteriors.marginals import in_order
from gregaria.diagnostics.halves import FULL, HALF_ESS_NEEDED, split
from gregaria.inference.fit.posterior import read_posterior
from gregaria.jobs.job import Context
from gregaria.store.naming import table_file, table_files
from gregaria.store.tables import read_table, write_tables
from gregaria.study.design.covariates import Covariate


def compare(
    context: Context,
    posteriors: Sequence[str],
    covariates: Sequence[Covariate],
    permutations: int,
    seed: int,
    law: str,
) -> None:
    verdicts = read_table(context.store, table_file("convergence")).set_index(["treatment", "model"])
    readable = (verdicts["ess_bulk"] >= HALF_ESS_NEEDED).to_dict()
    converged, misfit = verdicts["converged"].to_dict(), verdicts["fits"].eq(False).to_dict()

    estimates: dict[str, list[Estimate]] = defaultdict(list)
    for row, file in enumerate(posteriors):
        posterior = read_posterior(context.store, file)
        name = posterior.fit.treatment
        for model, members in split(posterior.draws, posterior.fit.tied).items():
            present = estimates[model]  # A half that no treatment has enough of must still be reported.
            if model == FULL or readable[name, model]:
                draws = {p: posterior.draws[p][members] for p in in_order(list(posterior.fit.priors))}
                trusted = converged[name, model] and converged[name, FULL]
                present.append(Estimate.of(name, row, draws, trusted, misfit[name, model]))
    tables = analyses.compare(estimates, covariates, permutations, seed)

    effects, laws = (read_table(context.store, name) for name in table_files("effects", "laws"))
    # Under another law the same names are other parameters.
    same_law = law in set(laws.loc[laws["chosen"], "law"])
    tables["regressions"] = supported_by(tables["regressions"], effects[effects["trusted"] & same_law])
    write_tables(context.store, tables)
