"""How a fit's chains are shared among jobs, and what those jobs need.

`wildcards` are those of the rules in posteriors.smk, where `name` is a treatment's name in paths.
"""

import math
from functools import cache
from typing import Any

from gregaria.analyses.posteriors.costs import cost_of
from gregaria.analyses.posteriors.fittings import fittings_of
from gregaria.analyses.posteriors.settings import ChainSettings
from gregaria.inference.fit.costs import most_simulations, seconds_per_simulation
from gregaria.inference.fit.fitting import ANNEALING, PILOT, SAMPLING, STAGES, TOLERANCE
from gregaria.jobs.job import Cost
from gregaria.store import RESULTS
from gregaria.study.snapshot import Study

GATHER_CORES = 4  # on a cluster. Elsewhere a gather borrows the cores that are idle.
_RANK_MEGABYTES = 750
_LEARNING_SECONDS = 10  # of arithmetic between the simulations
_GATHERING_SECONDS = 5
_TREATMENTS_TO_A_CORE = 3
_LENGTHENED_SHARE = 1 / 3  # of a typical treatment's draws


class FanOut:
    def __init__(self, study: Study[ChainSettings], on_cluster: bool, cores: int, launcher: str) -> None:
        self._fittings, self._settings = fittings_of(study), study.settings
        self._on_cluster, self._cores, self._launcher = on_cluster, cores, launcher
        # Snakemake asks these of every one of thousands of jobs.
        self.markers, self.cost = cache(self._markers), cache(self._cost)
        self._places = {name: place for place, name in enumerate(self._fittings)}

    def priority(self, wildcards: Any) -> int:
        """Treatments finish in the order of their table, so that the first can be read early."""
        return -self._places[wildcards.name]

    def joins(self, wildcards: Any) -> str | None:
        """A batch runs a treatment's chains in one process, where they fill each other's spare lanes."""
        return f"{wildcards.name}/{wildcards.key}" if self.ranks(wildcards) == 1 else None

    def ranks(self, wildcards: Any) -> int:
        return min(self._settings.jobs.ranks, _chains_in(wildcards))

    def threads(self, wildcards: Any) -> int:
        """SLURM counts a rank as a task, and a single machine as a core."""
        return 1 if self._on_cluster else self.ranks(wildcards)

    def launch(self, wildcards: Any) -> str:
        return f"{self._launcher} -n {self.ranks(wildcards)}" if self.ranks(wildcards) > 1 else ""

    def megabytes(self, wildcards: Any) -> int:
        return _RANK_MEGABYTES * self.ranks(wildcards)

    def chain_cost(self, wildcards: Any, stage: str) -> Cost:
        chains, whole = self._fittings[wildcards.name].chain_count(stage), self.cost(wildcards.name, stage)
        share = _chains_in(wildcards) / chains / self.ranks(wildcards)
        return Cost(whole.seconds * share, whole.most_seconds * share)

    def gather_cost(self, wildcards: Any) -> Cost:
        """The plan costs a gather as the whole fit, of which the other rules have done most."""
        lengthening = (
            self.cost(wildcards.name, SAMPLING).seconds * _LENGTHENED_SHARE / (1 - _LENGTHENED_SHARE)
        )
        most = cost_of(self._fittings[wildcards.name]).most_seconds
        return Cost(_GATHERING_SECONDS + lengthening / GATHER_CORES, most)

    def _markers(self, name: str, stage: str) -> list[str]:
        """Lists the empty files that the stage's jobs leave."""
        fitting, settings = self._fittings[name], self._settings
        if self._keeps_cores_busy_unsplit:
            return []
        folder = f"{RESULTS}/{fitting.stage_folder(stage)}"
        if stage in (PILOT, TOLERANCE):
            return [f"{folder}/done"] if stage == TOLERANCE or fitting.needs_pilot else []
        # A marker vouches for a length, which its folder's fingerprint does not cover.
        length = {ANNEALING: settings.annealing.iterations, SAMPLING: settings.sampling.draws}[stage]
        chains = fitting.chain_count(stage)
        parts = chain_ranges(chains, self._chains_per_job(chains))
        return [f"{folder}/jobs/{part[0]}-{part[-1]}-{length}.done" for part in parts]

    @property
    def _keeps_cores_busy_unsplit(self) -> bool:
        """Then a gather does all of its fit, since a process for each stage would add a fifth to the cost."""
        asked_for_jobs = self._on_cluster or self._settings.chains_per_job or self._settings.jobs.ranks > 1
        return not asked_for_jobs and len(self._fittings) >= _TREATMENTS_TO_A_CORE * self._cores

    def _chains_per_job(self, chains: int) -> int:
        """By default this is one on a cluster, and elsewhere as many as leave every core a job."""
        at_once = max(self._cores // self._settings.jobs.ranks, 1)
        packed = math.ceil(chains / math.ceil(at_once / len(self._fittings)))
        return self._settings.chains_per_job or (1 if self._on_cluster else packed)

    def _cost(self, name: str, stage: str) -> Cost:
        fitting = self._fittings[name]
        most = {each: most_simulations(fitting, each) * seconds_per_simulation(fitting) for each in STAGES}
        most[TOLERANCE] += _LEARNING_SECONDS
        # Only the fixed-ε chains may stop short of their budget.
        earlier = sum(most.values()) - most[SAMPLING]
        for_sampling = (cost_of(fitting).seconds - earlier) * (1 - _LENGTHENED_SHARE)
        return Cost(min(for_sampling, most[stage]) if stage == SAMPLING else most[stage], most[stage])


def chain_ranges(chains: int, per_job: int) -> list[range]:
    return [range(first, min(first + per_job, chains)) for first in range(0, chains, per_job)]


def _chains_in(wildcards: Any) -> int:
    return int(wildcards.last) - int(wildcards.first) + 1
