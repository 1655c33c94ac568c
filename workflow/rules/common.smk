# The study, checked before any job starts, and what every rule shares.

import json
import math
import os
import sys
from pathlib import Path

from snakemake.settings.types import DeploymentMethod

from gregaria.commands.job_environment import quoted_for_jobs, shell_prefix, stage_command
from gregaria.commands.session import Session, runs_on_cluster
from gregaria.errors import GregariaError
from gregaria.planning.naming import checksums, fingerprint, request_path
from gregaria.planning.study import load_study

try:
    study = load_study(config, checked=not workflow.is_main_process)
    session = Session(workflow, study) if workflow.is_main_process else None
except (GregariaError, OSError) as error:
    print(f"Error: {error}", file=sys.stderr, flush=True)
    os._exit(1)  # Snakemake would bury the message under a traceback

settings, census = study.settings, study.census

ENVIRONMENT = "../../envs/gregaria.yaml"
IN_CONDA = DeploymentMethod.CONDA in workflow.deployment_settings.deployment_method
ON_CLUSTER = runs_on_cluster(workflow)
STAGE = stage_command(IN_CONDA)
TARGETS, POSTERIORS, POSTERIOR_REQUESTS, EVENT_RESULTS, REQUESTS = [], {}, [], [], {}

shell.prefix(shell_prefix())
workflow.config_settings.config_args = quoted_for_jobs(workflow.config_settings.config_args)


def command(stage_and_arguments, launch=""):
    """The shell command that runs a module of gregaria.stages, with its log."""
    return f"{launch}{STAGE}{stage_and_arguments} 2> {{log:q}}"


def request(kind, payload):
    """A file that holds `payload`. The rules that read it rerun exactly when the payload changes."""
    REQUESTS[kind] = json.dumps(payload)
    return request_path(kind, payload)


def allowance(seconds, megabytes):
    """What to ask a cluster for, doubled on each retry. Either may be a function of the wildcards."""

    def minutes(wildcards, attempt):
        work = seconds(wildcards) if callable(seconds) else seconds
        return min(math.ceil(5 + 3 * work / 60) * 2 ** (attempt - 1), settings.jobs.max_minutes)

    def memory(wildcards, attempt):
        return (megabytes(wildcards) if callable(megabytes) else megabytes) * 2 ** (attempt - 1)

    return {"runtime": minutes, "mem_mb": memory}


onstart:
    session.start()


onsuccess:
    session.conclude(succeeded=True)


onerror:
    session.conclude(succeeded=False)


include: "requests.smk"
