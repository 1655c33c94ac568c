"""The jobs that fit a study's treatments: their receipts, their ranks and what they need.

`wildcards` are those of the rules in posteriors.smk, where `name` is a treatment's name in paths.
"""

from functools import cache
from typing import Any

from gregaria.errors import GregariaError
from gregaria.planning.fitting import ANNEALING, PILOT, SAMPLING, TOLERANCE
from gregaria.planning.jobs import chain_ranges, chains_per_job, most_simulations, seconds_per_simulation
from gregaria.planning.study import Study

_RANK_MEGABYTES = 500
_SNAKEMAKE_MEGABYTES = 500  # on a cluster, two Snakemake processes stand over each job


class FitJobs:
    def __init__(self, study: Study, on_cluster: bool, cores: int, launcher: str) -> None:
        self._fittings, self._settings = study.fittings, study.settings
        self._on_cluster, self._cores, self._launcher = on_cluster, cores, launcher
        # Snakemake asks these of every one of thousands of jobs.
        self.receipts, self.as_json = cache(self._receipts), cache(self._as_json)
        self.most_seconds = cache(self._most_seconds)

    def ranks(self, wildcards: Any) -> int:
        return min(self._settings.jobs.ranks, _chains_in(wildcards))

    def threads(self, wildcards: Any) -> int:
        """SLURM counts a rank as a task, and a single machine as a core."""
        return 1 if self._on_cluster else self.ranks(wildcards)

    def launcher(self, wildcards: Any) -> str | None:
        """None for one rank, which the SLURM plugin will not have as an MPI job."""
        return self._launcher if self.ranks(wildcards) > 1 else None

    def launch(self, wildcards: Any) -> str:
        return f"{self._launcher} -n {self.ranks(wildcards)}" if self.launcher(wildcards) else ""

    def megabytes(self, wildcards: Any) -> int:
        return _SNAKEMAKE_MEGABYTES + _RANK_MEGABYTES * self.ranks(wildcards)

    def chain_seconds(self, wildcards: Any, stage: str) -> float:
        share = _chains_in(wildcards) / self._fittings[wildcards.name].chain_count(stage)
        return self.most_seconds(wildcards.name, stage) * share / self.ranks(wildcards)

    def _receipts(self, name: str, stage: str) -> list[str]:
        fitting, settings = self._fittings[name], self._settings
        folder = fitting.stage_folder(stage)
        if stage in (PILOT, TOLERANCE):
            return [f"{folder}/done"] if stage == TOLERANCE or fitting.needs_pilot else []
        # What a receipt vouches for beyond its folder's fingerprint.
        length = {ANNEALING: settings.annealing.iterations, SAMPLING: settings.sampling.draws}[stage]
        chains, at_once = fitting.chain_count(stage), max(self._cores // settings.jobs.ranks, 1)
        packed = chains_per_job(
            chains, settings.chains_per_job, self._on_cluster, len(self._fittings), at_once
        )
        return [f"{folder}/jobs/{part[0]}-{part[-1]}-{length}.done" for part in chain_ranges(chains, packed)]

    def _as_json(self, name: str, stage: str, key: str) -> str:
        """A queued job reads the study afresh when its turn comes."""
        if name not in self._fittings or self._fittings[name].stage_name(stage) != f"{stage}-{key}":
            raise GregariaError(
                "The settings or tables were changed while the study was running. Run it again."
            )
        return self._fittings[name].to_json()

    def _most_seconds(self, name: str, stage: str) -> float:
        return most_simulations(self._fittings[name], stage) * seconds_per_simulation(self._fittings[name])


def _chains_in(wildcards: Any) -> int:
    return int(wildcards.last) - int(wildcards.first) + 1
