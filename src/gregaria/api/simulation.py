"""`gregaria.simulate`."""

import json
import math
from functools import lru_cache
from typing import Any

import numpy as np

from gregaria.api.labels import named_columns, posterior_group
from gregaria.errors import GregariaError
from gregaria.lanes.keys import subkeys
from gregaria.lanes.seeds import key_of
from gregaria.patches.arena import Arena
from gregaria.patches.law import PACE, Animals, Law
from gregaria.patches.law_checks import influential_parameters
from gregaria.patches.simulator import Simulator
from gregaria.patches.statistics import STATISTICS, absent_statistics


def simulate(
    theta: Any, arena: Arena | None = None, seed: int = 0, law: Law | None = None, *, counts: bool = False
) -> np.ndarray:
    """Simulates one census for each row of `theta`, and returns its eleven statistics.

    Labelled parameters are matched by name, and a plain array has the law's order. A treatment's posterior
    brings its own law, fixed and tied parameters and, unless another is given, its arena. Row i depends on
    its parameters, the arena, the seed and i alone. Statistics of a sex that the arena lacks are NaN.
    With `counts`, the result is the censuses themselves, as (row, sample, sex, patch).
    """
    named, fit = None, {}
    if not isinstance(theta, np.ndarray) or theta.dtype.names:
        theta = posterior_group(theta)
        fit = json.loads(getattr(theta, "attrs", {}).get("fit", "{}"))
        if "standing" in fit:  # The joint posterior holds more than the parameters.
            theta = theta[[name for name in theta if name.isidentifier()]]
            law = law or Law.read(fit["standing"]["law"])
        named = named_columns(theta)
    if named is not None and "request" in fit:
        from gregaria.inference.fit.fitting import Fitting

        fitting = Fitting.from_fields(fit["request"])
        arena, law, model = arena or fitting.arena, law or fitting.law, fitting.model
        tied = {name: named[other] for name, other in model.tied.items() if other in named}
        named = named_columns(model.fixed | tied | named)
    if arena is None:
        raise GregariaError(
            "Give an arena, such as gregaria.Arena(males=10, females=10, patches=4, samples=20)."
        )

    simulator, absent = _ready(arena, law, named is not None and PACE in named)
    rows = np.atleast_2d(theta) if named is None else _in_order(named, simulator)
    keys = subkeys(key_of(seed), len(rows))
    if counts:
        return simulator.counts(rows, keys).astype(np.int16)
    statistics = simulator.summarise(rows, keys)
    statistics[:, absent] = np.nan
    return statistics


@lru_cache(maxsize=2)
def _ready(arena: Arena, law: Law | None, with_pace: bool) -> tuple[Simulator, list[int]]:
    """This spares repeated small calls the set-up."""
    law = law or Law.read()
    absent = [STATISTICS.index(name) for name in absent_statistics(arena)]
    return Simulator(arena, law, law.parameters + [PACE] * with_pace), absent


def _in_order(named: dict[str, np.ndarray], simulator: Simulator) -> np.ndarray:
    arena, law = simulator.arena, simulator.law
    if unknown := [name for name in named if name not in (*simulator.columns, "chain", "draw")]:
        raise GregariaError(
            f"{unknown[0]!r} is not one of {', '.join([*law.parameters, PACE])}. Rename or drop it."
        )
    if missing := [name for name in law.parameters if name not in named]:
        acting = influential_parameters(law, law.priors, Animals(arena.males, arena.females))
        if needed := [name for name in missing if name in acting]:
            raise GregariaError(f"theta has no number for {', '.join(needed)}, which this arena needs.")
    if PACE in named and (named[PACE] > math.log(arena.moves_per_sample) + 1e-3).any():
        raise GregariaError(
            f"{PACE} asks for more than the arena's {arena.moves_per_sample:,} moves a sample. "
            "Raise its moves_per_sample."
        )
    values = (named[name] if name in named else sum(law.priors[name]) / 2 for name in simulator.columns)
    return np.column_stack(np.broadcast_arrays(*values))
