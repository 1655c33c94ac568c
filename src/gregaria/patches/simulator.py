"""The patch model's simulator."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np

from gregaria.errors import GregariaError
from gregaria.lanes.generator import SEED_WORDS
from gregaria.lanes.native import address_of
from gregaria.lanes.program import WIDTH, rows_of_lanes
from gregaria.patches.arena import Arena
from gregaria.patches.batch import Buffers, Details, Machine, simulate_rows
from gregaria.patches.kernel import BLOCK, PATCH_CHOICES, PATCHES_PER_WORD, write_kernel
from gregaria.patches.law import PACE, Law
from gregaria.patches.statistics import MEASURES, STATISTICS, summary_of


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
    up to the arena's `moves_per_sample`. `summary` names the measures that stand for a simulated census.
    """

    def __init__(
        self,
        arena: Arena,
        law: Law | None = None,
        columns: list[str] | None = None,
        fixed: Mapping[str, float] | None = None,
        tied: Mapping[str, str] | None = None,
        summary: Sequence[str] = STATISTICS,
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
            summary=summary_of(arena, summary),
            counts=np.zeros((WIDTH, arena.samples, 2, _words(arena) * PATCHES_PER_WORD), np.uint8),
            details=self._details(0),
        )
        self._measuring = self.machine._replace(summary=summary_of(arena, MEASURES))

    def summarise(self, theta: Any, keys: np.ndarray) -> np.ndarray:
        """Returns the summary of one simulation for each row of theta and its key."""
        return self._simulate(self.machine, theta, keys)

    def measure(self, theta: Any, keys: np.ndarray) -> np.ndarray:
        """Returns all the MEASURES of the same simulations."""
        return self._simulate(self._measuring, theta, keys)

    def run(self, theta: Any, keys: np.ndarray) -> Simulations:
        """Returns the same simulations in full. `subkeys(key_of(seed, purpose), n)` makes keys."""
        details = self._details(len(keys))
        measures = self._simulate(self._measuring._replace(details=details), theta, keys)
        return Simulations(measures, *details)

    def counts(self, theta: Any, keys: np.ndarray) -> np.ndarray:
        """Returns their censuses alone, which spares a pass over every move."""
        details = self.machine.details._replace(counts=self._details(len(keys)).counts)
        self._simulate(self.machine._replace(details=details), theta, keys)
        return details.counts

    def _details(self, count: int) -> Details:
        counts = np.zeros((count, self.arena.samples, 2, self.arena.patches), np.uint8)
        return Details(counts, np.zeros(count), np.zeros(count))

    def _simulate(self, machine: Machine, theta: Any, keys: np.ndarray) -> np.ndarray:
        theta = np.require(theta, float, ["C", "W"])
        if theta.shape != (len(keys), len(self.columns)) or not np.isfinite(theta).all():
            raise GregariaError(
                f"theta must be finite, with a row for each simulation and the columns {self.columns}; "
                f"its shape is {theta.shape}."
            )
        out = np.empty((len(theta), len(machine.summary.columns)))
        simulate_rows(machine, theta, np.ascontiguousarray(keys, np.uint64), out)
        return out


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
