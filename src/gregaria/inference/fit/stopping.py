"""When a treatment's chains are long enough."""

from typing import NamedTuple

import numpy as np

from gregaria.diagnostics.convergence import Convergence, judge
from gregaria.diagnostics.halves import halves_are_readable
from gregaria.inference.fit.fitting import Fitting


class Progress(NamedTuple):
    convergence: Convergence
    is_enough: bool


def assess(fitting: Fitting, theta: np.ndarray) -> Progress:
    """`theta` is (chain, draw, parameter)."""
    draws = dict(zip(fitting.parameters, np.moveaxis(theta, -1, 0), strict=True))
    convergence = judge(draws)
    return Progress(convergence, convergence.converged and halves_are_readable(draws, fitting.model.tied))
