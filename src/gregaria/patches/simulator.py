"""The patch model's simulator."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache, lru_cache
from typing import Any

import numpy as np

from gregaria.errors import GregariaError
from gregaria.lanes.generator import SEED_WORDS
from gregaria.lanes.keys import subkeys
from gregaria.lanes.native import address_of
from gregaria.lanes.program import WIDTH, rows_of_lanes
from gregaria.lanes.seeds import key_of
from gregaria.patches.arena import Arena
from gregaria.patches.batch import Buffers, Details, Machine, simulate_rows
from gregaria.patches.kernel import BLOCK, PATCH_CHOICES, PATCHES_PER_WORD, write_kernel
from gregaria.patches.law import PACE, Law
from gregaria.patches.statistics import MEASURES, STATISTICS, absent_statistics, adjacency


@dataclass(frozen=True)
class Simulations:
    measures: np.ndarray  # (simulation, measure), in the order of `statistics.MEASURES`
    counts: np.ndarray  # (simulation, sample, sex, patch)
    log_clock: np.ndarray  # the natural logarithm of T, which in a frozen arena is beyond any float
    male_share: np.ndarray  # of the moves after the burn-in

    @property
    def statistics(self) -> np.ndarray:
        return self.measures[:, : len(STATISTICS)]


class Simulator:
    """By default the columns of theta are the law's parameters, in its order.

    `columns` names them instead. A parameter without a column takes its `fixed` value, or that of the
    column to which it is `tied`. A column named "log_pace" is the logarithm of the moves between samples,
    up to the arena's `moves_per_sample`.
    """

    def __init__(
        self,
        arena: Arena,
        law: Law | None = None,
        columns: list[str] | None = None,
        fixed: Mapping[str, float] | None = None,
        tied: Mapping[str, str] | None = None,
    ) -> None:
        self.arena, self.law = arena, law or _default_law()
        self.columns = columns or self.law.parameters
        fixed, tied, names = fixed or {}, tied or {}, self.law.parameters
        self.machine = Machine(
            *_kernels(self.law, arena.patches, arena.patch_weights is not None),
            buffers=_buffers(arena, len(names)),
            columns=np.array([-1 if n in fixed else self.columns.index(tied.get(n, n)) for n in names]),
            constants=np.array([fixed.get(name, 0) for name in names], float),
            pace_column=self.columns.index(PACE) if PACE in self.columns else -1,
            timed_moves=arena.moves - arena.burn_in_moves,
            patches=arena.patches,
            min_group_size=arena.min_group_size,
            covariance_offset=float(arena.covariance_offset),
            adjacent=adjacency(arena),
            counts=np.zeros((WIDTH, arena.samples, 2, _words(arena) * PATCHES_PER_WORD), np.uint8),
            details=self._details(0),
        )

    def summarise(self, theta: Any, keys: np.ndarray, measures: int = len(STATISTICS)) -> np.ndarray:
        """The STATISTICS, or all the MEASURES, of one simulation for each row of theta and its key."""
        return self._simulate(self.machine, theta, keys, measures)

    def run(self, theta: Any, keys: np.ndarray) -> Simulations:
        """The same simulations in full. `subkeys(key_of(seed, purpose), n)` makes keys."""
        details = self._details(len(keys))
        measures = self._simulate(self.machine._replace(details=details), theta, keys, len(MEASURES))
        return Simulations(measures, *details)

    def _details(self, count: int) -> Details:
        counts = np.zeros((count, self.arena.samples, 2, self.arena.patches), np.uint8)
        return Details(counts, np.zeros(count), np.zeros(count))

    def _simulate(self, machine: Machine, theta: Any, keys: np.ndarray, measures: int) -> np.ndarray:
        theta = np.require(theta, float, ["C", "W"])
        if theta.shape != (len(keys), len(self.columns)) or not np.isfinite(theta).all():
            raise GregariaError(
                f"theta must be finite, with a row for each simulation and the columns {self.columns}; "
                f"its shape is {theta.shape}."
            )
        out = np.empty((len(theta), measures))
        simulate_rows(machine, theta, np.ascontiguousarray(keys, np.uint64), out)
        return out


def simulate(theta: Any, arena: Arena, seed: int = 0, law: Law | None = None) -> np.ndarray:
    """Simulate one census for each row of `theta`, and return its eleven statistics.

    The columns are j_m, j_f, l_f, a_mm, a_mf, a_fm, a_ff, or the parameters of `law`. Row i depends on
    theta[i], the arena, the seed and i alone. Statistics of a sex that the arena lacks are NaN.
    """
    theta = np.atleast_2d(theta)
    simulator, absent = _ready(arena, law)
    out = simulator.summarise(theta, subkeys(key_of(seed), len(theta)))
    out[:, absent] = np.nan
    return out


@lru_cache(maxsize=2)
def _ready(arena: Arena, law: Law | None) -> tuple[Simulator, list[int]]:
    """Spares repeated small calls the set-up."""
    return Simulator(arena, law), [STATISTICS.index(name) for name in absent_statistics(arena)]


@cache
def _default_law() -> Law:
    return Law.read()


@cache
def _kernels(law: Law, patches: int, weighted: bool) -> tuple[int, int]:
    narrow, wide = (address_of(write_kernel(law, patches, weighted, wide)) for wide in (False, True))
    return narrow, wide


def _words(arena: Arena) -> int:
    return -(-arena.patches // PATCHES_PER_WORD)


def _buffers(arena: Arena, parameters: int) -> Buffers:
    blocks = -(-arena.moves // BLOCK)
    shares = np.cumsum(arena.patch_weights or np.ones(arena.patches))
    return Buffers(
        sizes=np.array([arena.males, arena.females, arena.burn_in_moves, blocks, WIDTH], np.int64),
        patch_edges=np.round(shares / shares[-1] * PATCH_CHOICES).astype(np.int32),
        theta=rows_of_lanes(np.float32, parameters),
        seeds=rows_of_lanes(np.uint32, SEED_WORDS),
        last_move=rows_of_lanes(np.int32),
        moves=rows_of_lanes(np.uint16, blocks * BLOCK),
        times=rows_of_lanes(np.float32, blocks * BLOCK),
        powers=rows_of_lanes(np.float32, blocks * BLOCK),
        snapshots=rows_of_lanes(np.uint32, blocks, 2, _words(arena)),
        clocks=rows_of_lanes(np.float64, blocks + 1),
        outcome=rows_of_lanes(np.float32, 2),
    )
