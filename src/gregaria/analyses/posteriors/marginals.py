"""Everything that is reported about the fitted parameters of one model: the full posterior or a half."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass

import numpy as np

from gregaria.analyses.posteriors.information import what_was_learned
from gregaria.analyses.posteriors.peaks import prominent_peaks, supported_peaks
from gregaria.diagnostics.convergence import (
    FEWEST_DRAWS,
    Convergence,
    judge_parameter,
    monte_carlo_error,
    worst,
)
from gregaria.diagnostics.gelman_rubin import gelman_rubin
from gregaria.diagnostics.halves import FEWEST_TO_DESCRIBE, HALF_ESS_NEEDED, even_chains
from gregaria.patches.laws.logistic import PRIORS

FEWEST_FOR_MPSRF = 500  # draws in a half's longest chain (Foley et al. 2015, §1.4)


@dataclass(frozen=True)
class Marginals:
    by_parameter: dict[str, dict]  # empty for a half with too few effective draws to describe
    convergence: Convergence
    mpsrf: float = np.nan
    chains_judged: int = 0
    draws_judged: int = 0


def in_order(parameters: Sequence[str]) -> list[str]:
    """The paper's parameters in the paper's order, then any others as they came."""
    return [name for name in PRIORS if name in parameters] + [n for n in parameters if n not in PRIORS]


def describe_marginals(
    draws: Mapping[str, np.ndarray], members: np.ndarray, priors: Mapping[str, Sequence[float]]
) -> Marginals:
    is_half = not members.all()
    if is_half and members.sum() < FEWEST_TO_DESCRIBE:
        return Marginals({}, Convergence())
    even = even_chains(members)
    chains = {name: values[even] for name, values in draws.items()}
    judged = {name: judge_parameter(values) for name, values in chains.items()}
    convergence, sizes = worst(list(judged.values())), next(iter(chains.values())).shape
    if is_half and not convergence.ess_bulk >= HALF_ESS_NEEDED:
        return Marginals({}, convergence, np.nan, sizes[0], sizes[0] * sizes[1])
    rows = {
        name: _describe(values[members], priors[name], judged[name])
        | {"mean_error": monte_carlo_error(chains[name])}
        for name, values in draws.items()
    }

    stacked, mpsrf = np.stack(list(chains.values()), axis=-1), np.nan
    if stacked.shape[1] >= FEWEST_DRAWS:
        reduction = gelman_rubin(stacked)
        for row, psrf, upper in zip(rows.values(), reduction.psrf, reduction.upper, strict=True):
            row |= {"psrf": psrf, "psrf_upper": upper}
        if not is_half or members.sum(axis=1).max() >= FEWEST_FOR_MPSRF:
            mpsrf = reduction.mpsrf
    return Marginals(rows, convergence, mpsrf, len(stacked), stacked[..., 0].size)


def _describe(values: np.ndarray, bounds: Sequence[float], convergence: Convergence) -> dict:
    lower, median, upper = np.quantile(values, [0.025, 0.5, 0.975])
    row = {"mean": values.mean(), "sd": values.std(ddof=1), "lower": lower, "median": median, "upper": upper}
    row |= asdict(convergence)
    # Chains that never moved would pass for a perfectly identified parameter.
    if (ess := np.minimum(convergence.ess_bulk, convergence.ess_tail)) > 0:
        row |= asdict(what_was_learned(values, bounds))
        row |= {"peaks": supported_peaks(values, bounds, ess), "peaks_foley": prominent_peaks(values)}
    return row
