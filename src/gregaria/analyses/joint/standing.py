"""How a joint posterior came out of its checks. The terminal, the report and the tables all speak from
this."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from gregaria.diagnostics.convergence import ESS_NEEDED, RHAT_LIMIT, Convergence
from gregaria.report.wording import listing

MOST_BIAS = 0.25  # in posterior SDs
LEAST_COVERAGE = 0.92  # of 95% intervals
_HARMLESS_FAULT = 4  # A bias of one posterior SD is too little to fail a predictive check.
MOST_DIVERGENT = 0.01  # of the transitions


@dataclass(frozen=True)
class Standing:
    """A measure that could not be taken is NaN, and fails."""

    law: str = ""
    simulations: int = 0  # that the likelihood was trained on
    centred: bool = False  # was its mean score then removed?
    rhat: float = math.nan
    ess_bulk: float = math.nan
    ess_tail: float = math.nan
    divergent: float = math.nan
    thin: int = 1
    bias: float = math.nan  # the largest, over the means and the effects
    coverage: float = math.nan  # the lowest, over the parameters
    misfits: Sequence[str] = ()  # the predictive checks that failed

    @property
    def converged(self) -> bool:
        return (
            Convergence(self.rhat, self.ess_bulk, self.ess_tail).converged
            and self.divergent <= MOST_DIVERGENT
        )

    @property
    def calibrated(self) -> bool:
        return self.bias <= MOST_BIAS and self.coverage >= LEAST_COVERAGE

    @property
    def fault(self) -> float:
        """The likelihood's worse error, as a multiple of its limit."""
        errors = self.bias / MOST_BIAS, (0.95 - self.coverage) / (0.95 - LEAST_COVERAGE)
        return math.inf if any(map(math.isnan, errors)) else max(errors)

    @property
    def can_be_judged(self) -> bool:
        """Would a failed predictive check be the model's fault, and not its learned likelihood's?"""
        return self.fault <= _HARMLESS_FAULT

    @property
    def rejected(self) -> bool:
        return bool(self.misfits) and self.can_be_judged

    @property
    def doubts(self) -> list[str]:
        """Each reason not to rely on the numbers, as a clause with its remedy."""
        unconverged = (
            f"its chains have not converged (R-hat {self.rhat:.3f}, effective draws "
            f"{min(self.ess_bulk, self.ess_tail):,.0f}, {self.divergent:.1%} divergent, where {RHAT_LIMIT}, "
            f"{ESS_NEEDED:,} and {MOST_DIVERGENT:.0%} are the limits): raise joint.most_thinning, or narrow "
            "model.priors"
        )
        inaccurate = (
            f"its learned likelihood is not accurate enough (bias {self.bias:.2f} SD and coverage "
            f"{self.coverage:.1%}, where {MOST_BIAS} and {LEAST_COVERAGE:.0%} are the limits): raise "
            "joint.budget"
        )
        remedy = "set model.fit_pace, or try" if "persistence" in self.misfits else "try"
        misfit = (
            f"the model does not reproduce the census's {listing(self.misfits)}: {remedy} a rate law of "
            "your own"
        )
        return (
            [unconverged] * (not self.converged)
            + [inaccurate] * (not self.calibrated)
            + [misfit] * self.rejected
        )
