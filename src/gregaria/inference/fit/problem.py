"""A planned fit made runnable: its simulator, its scale and its target."""

from collections.abc import Callable
from functools import cached_property

import numpy as np

from gregaria.inference.fit.costs import PILOT_ROUND_SIZE, PILOT_ROUNDS
from gregaria.inference.fit.fitting import PILOT, UNSEEDED, Fitting
from gregaria.inference.fit.journal import Journal
from gregaria.inference.pilot import simulated_spread
from gregaria.inference.target import Prior, Target
from gregaria.lanes.seeds import key_of
from gregaria.patches.simulator import Simulator
from gregaria.patches.statistics import CHECKS, MEASURES, STATISTICS
from gregaria.store import Store
from gregaria.store.records import read_record, write_record
from gregaria.store.timer import Timer

Arrays = dict[str, np.ndarray]


class Problem:
    def __init__(self, fitting: Fitting, store: Store, timer: Timer) -> None:
        self.fitting, self.store, self.timer = fitting, store, timer
        model, law = fitting.model, fitting.law
        self.prior = Prior(*np.array(list(model.priors.values()), float).T.copy())
        # A chain records all the paper's statistics, whichever of them are in the distance.
        self.summary = MEASURES if set(CHECKS) & set(fitting.scale) else STATISTICS
        self.simulator = Simulator(
            fitting.arena, law, fitting.parameters, model.constants(law), model.tied, self.summary
        )

    def of(self, fitting: Fitting) -> "Problem":
        """Makes another fit that keeps its work in the same store."""
        return Problem(fitting, self.store, self.timer)

    def key(self, *purpose: str | int) -> np.uint64:
        restart = [self.fitting.restart] if self.fitting.restart else []
        if purpose[0] in UNSEEDED:
            return key_of(0, *restart, *purpose)
        return key_of(self.fitting.seed, self.fitting.treatment, *restart, *purpose)

    def simulate(self, theta: np.ndarray, keys: np.ndarray) -> np.ndarray:
        return self.simulator.summarise(theta, keys)

    @cached_property
    def scale(self) -> dict[str, float]:
        """It leaves out any statistic that is the same in every simulation."""
        scale = self.fitting.scale
        if self.fitting.needs_pilot:
            found = self.stored(PILOT, self._pilot)["spread"]
            scale = {name: given or found[self.summary.index(name)] for name, given in scale.items()}
        return {name: float(value) for name, value in scale.items() if value}

    @cached_property
    def target(self) -> Target:
        return self._target(self.scale)

    def stored(self, stage: str, compute: Callable[[Journal], Arrays]) -> Arrays:
        """Returns the result of a stage that is one job, with the number of its simulations."""
        folder, provenance = self.fitting.stage_folder(stage), self.fitting.provenance(stage)
        result = read_record(self.store, f"{folder}/result.h5", provenance)
        if result is None:
            journal = Journal(self.store, f"{folder}/checkpoint.h5", provenance, self.simulate, self.timer)
            result = compute(journal) | {"simulations": np.array(journal.simulations)}
            write_record(self.store, f"{folder}/result.h5", result, provenance)
            journal.close()
        return result

    def _pilot(self, journal: Journal) -> Arrays:
        target = self._target(dict.fromkeys(self.fitting.scale, 1.0))
        random = np.random.default_rng(self.key(PILOT))
        return {"spread": simulated_spread(target, journal, PILOT_ROUNDS, PILOT_ROUND_SIZE, random)}

    def _target(self, scale: dict[str, float]) -> Target:
        observed = np.array([self.fitting.observed.get(name, 0.0) for name in self.summary])
        return Target(self.prior, observed, np.array([1 / scale.get(name, np.inf) for name in self.summary]))
