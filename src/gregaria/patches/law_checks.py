"""Try a rate law out before any job depends on it."""

import numpy as np

from gregaria.errors import GregariaError
from gregaria.patches.law import Animals, Law

_TRIALS = 256


def influential_parameters(law: Law, priors: dict[str, tuple[float, float]], arena: Animals) -> list[str]:
    """Those that change some animal's rate in this arena. Refuses a law whose rates are not positive."""
    random = np.random.default_rng(0)
    low, high = np.array([priors[name] for name in law.parameters], np.longdouble).T[:, :, None]
    theta = low + (high - low) * random.random((len(low), _TRIALS))
    # Small groups are favoured: in large ones a rate saturates and hides what drives it.
    patch = Animals(
        *(np.round(animals * random.random(_TRIALS) ** 4).astype(np.longdouble) for animals in arena)
    )
    rates = _log_rates(law, theta, patch, arena)
    influential = []
    for index, name in enumerate(law.parameters):
        changed = theta.copy()
        changed[index] = theta[index, ::-1]
        if (_log_rates(law, changed, patch, arena) != rates).any():
            influential.append(name)
    return influential


def _log_rates(law: Law, theta: np.ndarray, patch: Animals, arena: Animals) -> np.ndarray:
    everyone = Animals(*(np.longdouble(animals) for animals in arena))
    with np.errstate(all="ignore"):
        rates = [*law.join(list(theta), everyone), *law.leave(list(theta), patch, everyone)]
        with law.explaining("Each rate must be a single number"):
            table = np.array([np.broadcast_to(rate, _TRIALS) for rate in rates], np.longdouble)
        present = np.array([np.broadcast_to(animals, _TRIALS) > 0 for animals in (*arena, *patch)])
        # A zero here and there is underflow, which the kernel's wide form avoids.
        faulty = present & (~(table >= 0) | ((table == 0) & (patch.males + patch.females <= 2)))
        if faulty.any():
            channel, trial = np.argwhere(faulty)[0]
            values = ", ".join(f"{n} = {v:.3g}" for n, v in zip(law.parameters, theta[:, trial], strict=True))
            raise GregariaError(
                f"{law.origin}: `{('join', 'leave')[channel // 2]}` gives a {('male', 'female')[channel % 2]} "
                f"the rate {table[channel, trial]:.3g} at {values}, with {patch.males[trial]:.0f} males and "
                f"{patch.females[trial]:.0f} females on the patch. Rates must be positive throughout the priors."
            )
        return np.log(np.where(present, table, 1))
