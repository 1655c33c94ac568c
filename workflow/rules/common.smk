"""The study, checked before any job starts, and what every rule shares."""

import json
import math
import os
import shlex
import sys
from pathlib import Path

from gregaria.caching import cache_home
from gregaria.commands.verdict import VERDICT_GIVEN, print_verdict
from gregaria.errors import GregariaError
from gregaria.planning.naming import checksums, fingerprint
from gregaria.planning.study import load_study

try:
    study = load_study(config)
except GregariaError as error:
    print(f"Error: {error}", file=sys.stderr, flush=True)
    os._exit(1)  # Snakemake would bury the message under a traceback

settings, census = study.settings, study.census
if workflow.is_main_process:
    for caution in study.cautions:
        logger.warning(f"Note: {caution}")

ENVIRONMENT = "../../envs/gregaria.yaml"
ON_CLUSTER = "slurm_partition" in str(workflow.resource_settings.default_resources)
TARGETS, POSTERIORS, POSTERIOR_REQUESTS, EVENT_RESULTS, REQUESTS = [], {}, [], [], {}

# A job has one core for each process. Libraries that write to the home folder use our cache instead.
JOB_ENVIRONMENT = {
    **dict.fromkeys(["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "NUMBA_NUM_THREADS"], 1),
    **dict.fromkeys(["GREGARIA_CACHE", "XDG_CACHE_HOME", "MPLCONFIGDIR"], cache_home()),
}
shell.prefix(
    "set -euo pipefail; export "
    + " ".join(shlex.quote(f"{name}={value}") for name, value in JOB_ENVIRONMENT.items())
    + "; "
)
STAGE = f"{shlex.quote(sys.executable)} -P -m gregaria.stages."


def request(kind, payload):
    """A file that holds `payload`. The rules that read it rerun exactly when the payload changes."""
    REQUESTS[kind] = json.dumps(payload)
    return f"results/requests/{kind}/{fingerprint(payload)}.json"


def allowance(seconds, megabytes):
    """What to ask a cluster for, doubled on each retry. `seconds` may be a function of the wildcards."""

    def minutes(wildcards, attempt):
        work = seconds(wildcards) if callable(seconds) else seconds
        return math.ceil(5 + 3 * work / 60) * 2 ** (attempt - 1)

    return {"runtime": minutes, "mem_mb": lambda wildcards, attempt: megabytes * 2 ** (attempt - 1)}


rule request:
    output:
        "results/requests/{kind}/{fingerprint,[0-9a-f]+}.json",
    log:
        "logs/requests/{kind}-{fingerprint}.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        payload=lambda wildcards: REQUESTS[wildcards.kind],
    shell:
        STAGE + "request {output:q} {params.payload:q} 2> {log:q}"
