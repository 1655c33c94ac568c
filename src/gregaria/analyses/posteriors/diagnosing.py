"""From the gathered posteriors to the summary, convergence and predictive tables."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import asdict, fields

import pandas as pd

from gregaria.analyses.posteriors.information import (
    FEWEST_FOR_COMBINATIONS,
    Combination,
    identified_combinations,
)
from gregaria.analyses.posteriors.marginals import Marginals, describe_marginals, in_order
from gregaria.diagnostics import predictive
from gregaria.diagnostics.autocorrelation import autocorrelation
from gregaria.diagnostics.convergence import extension_advice, monte_carlo_error
from gregaria.diagnostics.halves import FULL, split
from gregaria.inference.fit.posterior import Fit, Posterior

LAGS = 20
_SUMMARY = [
    *("parameter", "mean", "sd", "lower", "median", "upper", "status", "fixed_at", "tied_to"),
    *("prior_lower", "prior_upper", "contraction", "mass_at_lower_bound", "mass_at_upper_bound", "learned"),
    *("peaks", "peaks_foley", "mean_error", "rhat", "ess_bulk", "ess_tail", "psrf", "psrf_upper"),
]


def diagnostic_tables(posteriors: Iterable[Posterior]) -> dict[str, pd.DataFrame]:
    parts = defaultdict(list)
    for posterior in posteriors:
        for name, rows in _diagnose(posterior):
            parts[name].append(rows)
    tables = {name: pd.concat(frames, ignore_index=True) for name, frames in parts.items()}
    tables["table_s1"] = predictive.table_s1(tables["predictive"])
    tables["predictive_overall"] = predictive.across_treatments(tables["predictive"])
    tables["predictive"] = predictive.with_shared_failures(tables["predictive"], tables["predictive_overall"])
    fits = {key: predictive.fits(rows) for key, rows in tables["predictive"].groupby(["treatment", "model"])}
    verdicts = tables["convergence"]
    found = pd.Series(
        [fits.get(key) for key in zip(verdicts["treatment"], verdicts["model"], strict=True)], dtype=object
    )
    # Chains that have not converged are too diffuse for a pass to mean anything.
    verdicts.insert(5, "fits", found.mask(found.eq(True) & ~verdicts["treatment_converged"], None))
    return tables


def _diagnose(posterior: Posterior) -> Iterator[tuple[str, pd.DataFrame]]:
    """Yields one treatment's rows, by the name of their table. Every row says whether it can be trusted."""
    fit = posterior.fit
    draws = {name: posterior.draws[name] for name in in_order(list(fit.priors))}
    models = split(draws, fit.tied)
    described = {model: describe_marginals(draws, members, fit.priors) for model, members in models.items()}
    verdict = described[FULL].convergence.converged

    for model, members in models.items():
        marginals = described[model]
        tables = {"summary": _summary(fit, marginals)}
        if marginals.by_parameter:
            predicted = {name: values[members] for name, values in posterior.predicted.items()}
            tables["predictive"] = predictive.check_predictions(predicted, posterior.observed)
            found = []
            if marginals.convergence.ess_bulk >= FEWEST_FOR_COMBINATIONS:
                found = identified_combinations({name: v[members] for name, v in draws.items()}, fit.priors)
            tables["combinations"] = pd.DataFrame(found, columns=[f.name for f in fields(Combination)])
        if model == FULL:
            tables["autocorrelation"] = _autocorrelations(draws)
        row = {
            "converged": marginals.convergence.converged,
            "epsilon": fit.epsilon,
            "simulations": fit.simulations,
            **asdict(marginals.convergence),
            "mpsrf": marginals.mpsrf,
            "weight": members.mean(),
            "weight_error": monte_carlo_error(members.astype(float)),
            "draws": members.sum(),
            "chains_judged": marginals.chains_judged,
            "draws_judged": marginals.draws_judged,
            **_sampling(fit),
            "advice": None if verdict else extension_advice(fit.budget),
        }
        tables["convergence"] = pd.DataFrame([row])

        for name, rows in tables.items():
            rows.insert(0, "treatment", fit.treatment)
            rows.insert(1, "model", model)
            yield name, rows.assign(converged=marginals.convergence.converged, treatment_converged=verdict)


def _summary(fit: Fit, marginals: Marginals) -> pd.DataFrame:
    rows: dict[str, dict] = {
        name: {"status": "fitted", "prior_lower": low, "prior_upper": high}
        | marginals.by_parameter.get(name, {"status": "too few draws"})
        for name, (low, high) in fit.priors.items()
    }
    rows |= {name: {"status": "fixed", "fixed_at": value} for name, value in fit.fixed.items()}
    rows |= {name: {"status": "tied", "tied_to": other} for name, other in fit.tied.items()}
    rows |= {name: {"status": "absent"} for name in fit.absent}
    table = pd.DataFrame([{"parameter": n, **rows[n]} for n in in_order(list(rows))], columns=_SUMMARY)
    return table.astype({"peaks": "Int64", "peaks_foley": "Int64"})


def _autocorrelations(draws: dict) -> pd.DataFrame:
    return pd.DataFrame(
        {"parameter": name, "lag": lag, "autocorrelation": value}
        for name, chains in draws.items()
        for lag, value in enumerate(autocorrelation(chains, LAGS).mean(axis=0))
    )


def _sampling(fit: Fit) -> dict:
    names = ("epsilon_rule", "annealing_epsilon", "hit_rate", "acceptance_rate", "thin")
    return {name: getattr(fit, name) for name in (*names, "restarts", "budget_spent")}
