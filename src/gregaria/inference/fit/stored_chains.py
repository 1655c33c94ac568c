"""Run chains to a given length, a file to each. The file is both the checkpoint and the result."""

import hashlib
import logging
from collections.abc import Callable, Iterator, Sequence

import numpy as np

from gregaria.inference.chains import ITERATION, Chains, Sampler, start_chains
from gregaria.inference.fit.crew import Crew
from gregaria.inference.fit.fitting import chain_file
from gregaria.inference.fit.problem import Problem
from gregaria.store.records import read_record, write_record

_MOST_ROWS = 500_000  # draws in memory at once
_MOST_AT_ONCE = 128
_MOVES_PER_TICK = 400_000  # in each lane: about a twentieth of a second

log = logging.getLogger(__name__)

Starts = Callable[[Sequence[int]], np.ndarray]  # the first state of each of these chains


def complete_chains(
    problem: Problem, stage: str, sampler: Sampler, starts: Starts, numbers: Sequence[int], draws: int
) -> Iterator[Chains]:
    """The chains in order, a group at a time. A stored chain that is longer gives its first `draws`."""
    size = int(np.clip(_MOST_ROWS // draws, 1, _MOST_AT_ONCE))
    for first in range(0, len(numbers), size):
        group = numbers[first : first + size]
        keys = np.array([problem.key(stage, number) for number in group])
        chains = start_chains(keys, starts(group), draws)
        _ChainFiles(problem, stage, sampler, chains, group).complete()
        yield chains


def _digest(sampler: Sampler) -> str:
    """Settings alone do not fix a sampler: its thinning can follow the budget, and its learning the CPU."""
    return hashlib.sha256(
        b"".join(np.asarray(value, float).tobytes() for value in sampler.values)
    ).hexdigest()


class _ChainFiles:
    def __init__(
        self, problem: Problem, stage: str, sampler: Sampler, chains: Chains, numbers: Sequence[int]
    ) -> None:
        self._problem, self._stage, self._sampler, self._chains = problem, stage, sampler, chains
        folder, provenance = problem.fitting.stage_folder(stage), problem.fitting.provenance(stage)
        provenance |= {"sampler": _digest(sampler)}
        self._files: list[tuple[str, dict]] = [
            (chain_file(folder, n), provenance | {"chain": n}) for n in numbers
        ]
        self._saved = chains.states[:, ITERATION].copy()
        for row in range(len(numbers)):
            self._catch_up(row)

    def complete(self) -> None:
        simulator, timer = self._problem.simulator, self._problem.timer
        batches = max(
            1, _MOVES_PER_TICK // (simulator.arena.moves + 500) * 4 // (simulator.arena.patches + 2)
        )
        log.info("from: %s", self._progress())
        crew = Crew(simulator.machine, self._sampler, self._chains)
        while not crew.advance(batches):
            timer.tick(self._save, self._progress)
        self._save()

    def _catch_up(self, row: int) -> bool:
        """Take up the stored chain if it is at least as far on."""
        chains, stored = self._chains, read_record(self._problem.store, *self._files[row])
        if stored is None or stored["state"][ITERATION] < chains.states[row, ITERATION]:
            return False
        kept = stored["draws"][: chains.draws.shape[1]]
        chains.draws[row, : len(kept)] = kept
        chains.states[row], chains.discarded[row] = stored["state"], stored["discarded"]
        self._saved[row] = chains.states[row, ITERATION]
        return True

    def _save(self) -> None:
        chains, reached = self._chains, self._chains.states[:, ITERATION]
        for row in np.flatnonzero(reached > self._saved).tolist():
            if self._catch_up(row):  # a duplicate of this job is ahead, and must not be set back
                continue
            draws = chains.draws[row, : int(reached[row]) // self._sampler.thin]
            arrays = {"draws": draws, "state": chains.states[row], "discarded": chains.discarded[row]}
            name, provenance = self._files[row]
            write_record(
                self._problem.store, name, arrays | {"draws_asked": chains.draws.shape[1]}, provenance
            )
            self._saved[row] = reached[row]

    def _progress(self) -> str:
        draws = self._chains.draws.shape[1]
        done = np.minimum(self._chains.states[:, ITERATION] // self._sampler.thin, draws)
        share = done.mean() / draws
        return f"{self._problem.fitting.treatment}: {self._stage}, {share:.0%} of {draws:,} draws a chain"
