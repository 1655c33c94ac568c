"""What is simulated: a rate law with its free parameters, in arenas of given shapes."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple, Protocol

import numpy as np

from gregaria.lanes.keys import subkeys
from gregaria.lanes.seeds import new_key
from gregaria.likelihood.scale import Scale
from gregaria.patches.arena import LIMITS, MOST_MOVES, Arena
from gregaria.patches.law import PACE, Animals, Law
from gregaria.patches.law_checks import exact_rates, influential_parameters, trial_parameters
from gregaria.patches.simulator import Simulator

# Where there is no place off the patches, an animal that leaves one is on the next at once.
_NO_POOL = "\n\ndef join(p, arena):\n    return 1e15, 1e15\n"
_EDGE = 1e-4  # of a prior's width; a law is tried out no nearer than this to its bounds
_TRIALS = 32
_FORGETFUL = 100  # moves between samples; a user who sets fewer means the scans to be slow


class Shape(NamedTuple):
    """All that the chance of a scan depends on, besides the parameters."""

    males: int
    females: int
    patches: int
    patch_weights: tuple[float, ...] | None = None
    counted: bool = False

    @property
    def animals(self) -> Animals:
        return Animals(self.males, self.females)


class Source(Protocol):
    """Whatever makes censuses from parameters, and so has a likelihood that can be learned."""

    @property
    def slow(self) -> bool: ...

    @property
    def bounds(self) -> np.ndarray: ...

    @property
    def scale(self) -> Scale: ...

    def acting(self, shape: Shape) -> np.ndarray: ...

    def simulate(
        self, shape: Shape, theta: np.ndarray, samples: int, random: np.random.Generator
    ) -> np.ndarray: ...


@dataclass(frozen=True)
class Process:
    law: Law
    priors: Mapping[str, tuple[float, float]]  # of each fitted parameter, the pace among them if it is one
    fixed: Mapping[str, float] = field(default_factory=dict)
    tied: Mapping[str, str] = field(default_factory=dict)
    min_group_size: int = 1
    burn_in_moves: int = 100
    moves_per_sample: int = 200
    knees: Mapping[str, float] = field(
        default_factory=dict
    )  # of the parameters that are not on their own scale

    @property
    def parameters(self) -> list[str]:
        return list(self.priors)

    @property
    def slow(self) -> bool:
        """Whether a scan is taken to depend on the one before."""
        return PACE in self.priors or self.moves_per_sample < _FORGETFUL

    @property
    def bounds(self) -> np.ndarray:
        return bounds_of(self.priors)

    @property
    def scale(self) -> Scale:
        return Scale(np.array([self.knees.get(name, 0.0) for name in self.priors]))

    def acting(self, shape: Shape) -> np.ndarray:
        """Which of the parameters do anything in such an arena."""
        names = acting_parameters(self.law, dict(self.law.priors) | dict(self.priors), shape)
        acting = {PACE, *(self.tied.get(name, name) for name in names)}
        return np.array([name in acting for name in self.priors])

    def simulate(
        self, shape: Shape, theta: np.ndarray, samples: int, random: np.random.Generator
    ) -> np.ndarray:
        """(simulation, sample, sex, patch): a census as it would be recorded, for each row of theta."""
        longest = int(
            np.clip((MOST_MOVES - self.burn_in_moves) // self.moves_per_sample, 2, LIMITS["samples"][1])
        )
        if samples > longest:
            lengths = np.diff([*range(0, samples, longest), samples])
            return np.concatenate([self.simulate(shape, theta, int(n), random) for n in lengths], axis=1)
        arena = Arena(
            *shape[:3],
            max(samples, 2),
            min_group_size=self.min_group_size,
            burn_in_moves=self.burn_in_moves,
            moves_per_sample=self.moves_per_sample,
            patch_weights=shape.patch_weights,
        )
        if PACE in self.priors:
            # Animals are scanned by the clock, so the moves that they make vary about the pace.
            theta, column = theta.copy(), self.parameters.index(PACE)
            moves = random.poisson(np.exp(theta[:, column]) * arena.samples)
            theta[:, column] = np.log(np.maximum(moves, 1) / arena.samples)
        simulator = Simulator(arena, _law_in(self.law, shape), self.parameters, self._constants, self.tied)
        return simulator.counts(theta, subkeys(new_key(random), len(theta)))[:, :samples]

    def log_leaving(self, shape: Shape, theta: np.ndarray, groups: Animals) -> np.ndarray:
        """(row of theta, sex, group): the log of one animal's rate of leaving each group, itself included."""
        columns = dict(zip(self.parameters, theta.T, strict=True))
        columns |= {name: np.full(len(theta), value) for name, value in self._constants.items()}
        values = np.array([columns[self.tied.get(name, name)] for name in self.law.parameters])
        return _log_leaving(self.law, values, groups, shape)

    @cached_property
    def _constants(self) -> dict[str, float]:
        """A parameter that is neither fitted nor fixed does nothing in this study, so any value serves."""
        idle = [name for name in self.law.parameters if name not in {*self.priors, *self.tied}]
        return {name: sum(self.law.priors[name]) / 2 for name in idle} | dict(self.fixed)


def bounds_of(priors: Mapping[str, Sequence[float]]) -> np.ndarray:
    """(2, parameter): the lowest values, then the highest. They lie just inside, since a law may fail on a
    bound."""
    low, high = np.array(list(priors.values()), float).T
    return np.array([low + _EDGE * (high - low), high - _EDGE * (high - low)])


def acting_parameters(law: Law, priors: Mapping[str, tuple[float, float]], shape: Shape) -> list[str]:
    acting = influential_parameters(_law_in(law, shape), priors, shape.animals)
    return [name for name in acting if not (shape.counted and _only_sets_the_clock(law, priors, shape, name))]


def _only_sets_the_clock(
    law: Law, priors: Mapping[str, tuple[float, float]], shape: Shape, name: str
) -> bool:
    """With no pool, a factor that all the rates of leaving share changes nothing that a census can show."""
    groups = np.indices((min(shape.males, 4) + 1, min(shape.females, 4) + 1)).reshape(2, -1)
    theta = trial_parameters(law, priors, _TRIALS)
    changed, index = theta.copy(), law.parameters.index(name)
    changed[index] = theta[index, ::-1]
    before, after = (_log_leaving(law, values, Animals(*groups), shape) for values in (theta, changed))
    return bool(np.ptp((after[:, groups > 0] - before[:, groups > 0]), axis=1).max() < 1e-6)


def _log_leaving(law: Law, values: np.ndarray, groups: Animals, shape: Shape) -> np.ndarray:
    sets, size = values.shape[1], len(groups.males)
    patch = Animals(*(np.tile(counts, sets) for counts in groups))
    rates = exact_rates(law, np.repeat(values, size, axis=1), patch, shape.animals)[2:]
    with np.errstate(divide="ignore", invalid="ignore"):
        return np.log(rates).astype(float).reshape(2, sets, size).swapaxes(0, 1)


def _law_in(law: Law, shape: Shape) -> Law:
    return Law(law.source + _NO_POOL, law.origin) if shape.counted else law
