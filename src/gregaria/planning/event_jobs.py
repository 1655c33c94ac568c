"""The jobs of an event study: what each reads, follows and writes. Each is named after its function."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import ceil
from typing import Any

from gregaria.planning.naming import checksums
from gregaria.study.settings import Settings

# Raise it when a change to gregaria.events alters results, so that stored ones are remade.
ALGORITHM = 1
MATRIX = "results/events/table.h5"

_BASES_PER_JOB = 100
_GROUP_FITS_PER_JOB = 25

_READING = (
    *("events_sheet", "individuals_sheet", "layout", "only_rows"),
    *("event_column", "individual_column", "members_column", "member_separator"),
)
_SOCIAL = ("kin_column", "role_column", "role_values", "focal_individual", "social_nulls")
_ELEMENTS = ("display_elements", "network_elements")


@dataclass(frozen=True)
class EventJob:
    request: dict[str, Any]  # the settings that the job reads, and no others
    records: Sequence[str]  # the matrix, and the results that it follows
    tables: Sequence[str] = ()


class EventJobs:
    def __init__(self, settings: Settings, events: int, individuals: int) -> None:
        self._seed, self._analysis = settings.seed, settings.event_analysis
        self._encoding = settings.tables.encoding
        self.sources = [str(path) for path in (settings.events, settings.individuals) if path]
        self.table_request = self._request(
            "table", _READING, tables=checksums(self.sources), encoding=self._encoding
        )
        # No job takes a minute on 1,000 events of 50 individuals.
        self.seconds = 120 * max(events / 1000, 1) * max(individuals / 50, 1) ** 2
        self.megabytes = 1000 if events * individuals < 1e6 else 3000

    def fits(self) -> dict[str, EventJob]:
        """Those that run once for each `{part}`: a split, or a batch of starts."""

        def job(name: str, reads: Sequence[str], follows: Sequence[str] = (), **fixed: int) -> EventJob:
            request = self._request(name, reads, seed=self._seed)
            request["settings"] |= fixed
            return EventJob(request, [MATRIX, *follows])

        scored, sparsity = ("in_sample_share", "sparsities"), _parts("group_sparsity")
        return _by_name(
            job("split", (*scored, "inner_folds")),
            job("sparse_starts", (*scored, "starts")),
            job("shrinking", scored, ["results/events/split/{part}.h5"]),
            job("group_sparsity", (*scored, "group_sparsity")),
            job("bases", ("in_sample_share", "bases", *_ELEMENTS), sparsity, batch=_BASES_PER_JOB),
            job("group_fits", ["consensus_fits"], sparsity, batch=_GROUP_FITS_PER_JOB),
        )

    def summaries(self) -> dict[str, EventJob]:
        """Those that run once, and write the user's tables."""

        def job(name: str, reads: Sequence[str], follows: list[str], writes: str, **details: Any) -> EventJob:
            # The request lists the records, so that asking for fewer splits remakes the summary too.
            request = self._request(name, reads, seed=self._seed, records=follows, **details)
            files = [f"results/tables/{table}.csv" for table in writes.split()]
            return EventJob(request, [MATRIX, *follows], files)

        splits, sparsity = self._analysis.splits, _parts("group_sparsity")
        bases = _parts("bases", ceil(self._analysis.bases / _BASES_PER_JOB))
        group_fits = _parts("group_fits", ceil(self._analysis.consensus_fits / _GROUP_FITS_PER_JOB))
        return _by_name(
            job(
                "prediction",
                (),
                _parts("split", splits) + _parts("sparse_starts", splits),
                "prediction prediction_splits prediction_curves prediction_by_size",
            ),
            job("memory", (), _parts("shrinking", splits), "event_memory"),
            job(
                "generation",
                ("in_sample_share", "generated_events"),
                _parts("split"),
                "event_generation event_sizes event_correlations event_moments event_basis",
            ),
            job("information", ("in_sample_share", "splits", "generated_events"), [], "event_information"),
            job(
                "consensus",
                ("consensus_fits", "min_stability", "shuffles"),
                sparsity + group_fits,
                "event_groups event_group_members",
            ),
            job(
                "basis_space",
                _ELEMENTS,
                sparsity + bases,
                "event_basis_summary event_basis_groups event_basis_nodes event_basis_edges",
            ),
            job(
                "social",
                (*_READING, *_SOCIAL, "display_elements"),
                bases,
                "event_social",
                tables=self.sources,
                encoding=self._encoding,
            ),
        )

    def _request(self, name: str, reads: Sequence[str], **details: Any) -> dict[str, Any]:
        settings = self._analysis.model_dump(mode="json", include=set(reads))
        return {"job": name, "algorithm": ALGORITHM, "settings": settings, **details}


def _parts(job: str, count: int = 1) -> list[str]:
    return [f"results/events/{job}/{part}.h5" for part in range(count)]


def _by_name(*jobs: EventJob) -> dict[str, EventJob]:
    return {job.request["job"]: job for job in jobs}
