"""`gregaria check`."""

import re
import subprocess

from gregaria.commands.invocation import in_study, on_cluster, open_study, parse
from gregaria.commands.run import start_snakemake
from gregaria.errors import GregariaError
from gregaria.planning.forecast import forecast
from gregaria.planning.rescaling import rescaling_notes
from gregaria.planning.study import Study

_MANY_JOBS = 1000


def check_study(flags: list[str]) -> None:
    arguments = parse(flags)
    study = open_study(arguments)
    with in_study(arguments):
        for note in (*study.cautions, *rescaling_notes(study)):
            print(f"Note: {note}")
    if study.event_shape:
        print("Events: {:,} events among {:,} individuals.".format(*study.event_shape))
    if study.census:
        count = len(study.census.treatments)
        print(f"Census: {count} treatments, of which {len(study.fittings)} will be fitted.")
    jobs = _jobs_by_rule(flags)
    with in_study(arguments):
        _print_forecast(study, jobs, on_cluster(arguments))
    print("\nThe settings and tables are in order.")


def _jobs_by_rule(flags: list[str]) -> dict[str, int]:
    """From a dry run, which knows every rule and what is finished already."""
    snakemake = start_snakemake(["--dry-run", *flags], ["--quiet", "rules", "host"], subprocess.PIPE)
    output, errors = snakemake.communicate()
    if snakemake.returncode:
        raise GregariaError(f"The dry run failed:\n{errors}{output}".strip())
    counts = re.findall(r"^(\w+) +(\d+)$", output + errors, re.MULTILINE)
    return {rule: int(count) for rule, count in counts if rule != "total"}


def _print_forecast(study: Study, jobs: dict[str, int], cluster: bool) -> None:
    total = sum(jobs.values())
    if not total:
        print("\nEverything is up to date.")
        return
    print(f"\nJobs to run {'on the cluster' if cluster else 'on this machine'}:")
    width = max(map(len, [*jobs, "total"]))
    for rule, count in (jobs | {"total": total}).items():
        print(f"  {rule:{width}} {count:7,}")
    cost = forecast(study, jobs, cluster)
    print(f"\nCore-hours: typically {_round(cost.typical_hours)}, and at most {_round(cost.most_hours)}.")
    print(
        f"Disk: typically {_round(cost.typical_megabytes)} MB, and at most {_round(cost.most_megabytes)} MB."
    )
    if cluster and total > _MANY_JOBS and cost.starting_hours > cost.typical_hours / 2:
        print(
            f"Starting so many jobs takes {_round(cost.starting_hours)} of those hours. "
            "With `chains_per_job: 100` the results are the same, and come sooner."
        )


def _round(value: float) -> str:
    return f"{float(f'{value:.2g}'):,.10g}"
