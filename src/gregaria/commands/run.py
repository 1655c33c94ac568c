"""`gregaria run`."""

import argparse
import os
import signal
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import psutil

from gregaria.caching import cache_home
from gregaria.commands.controllers import clear_away_the_dead
from gregaria.commands.invocation import in_study, on_cluster, open_study, parse, snakemake_flags
from gregaria.commands.session import UNDER_GREGARIA, print_failure
from gregaria.commands.verdict import print_verdict

_INSPECTIONS = (
    *("dryrun", "dag", "rulegraph", "filegraph", "d3dag", "summary", "detailed_summary", "list_rules"),
    *("list_target_rules", "lint", "unlock", "conda_create_envs_only", "delete_all_output"),
)


def run_workflow(flags: list[str]) -> int:
    arguments = parse(flags)
    study = open_study(arguments)
    # A page of details about each job helps nobody who has not asked for it.
    detailed = arguments.quiet is not None or arguments.verbose or arguments.printshellcmds
    snakemake = start_snakemake(flags, [] if detailed else ["--quiet", "rules", "host"])
    status = _supervise(snakemake, arguments)
    with in_study(arguments):
        clear_away_the_dead()
        if not any(getattr(arguments, flag) for flag in _INSPECTIONS):
            if status == 0:
                print_verdict(study, Path(arguments.directory or "."))
            else:
                print_failure(study)
    return status


def start_snakemake(flags: list[str], ours: list[str], output: int | None = None) -> subprocess.Popen[str]:
    # Snakemake keeps a cache in the home folder, which may be read-only.
    caches = dict.fromkeys(["GREGARIA_CACHE", "XDG_CACHE_HOME"], str(cache_home()))
    command = [sys.executable, "-P", "-m", "snakemake", *ours, *snakemake_flags(flags)]
    environment = os.environ | caches | {UNDER_GREGARIA: "1"}
    return subprocess.Popen(command, env=environment, stdout=output, stderr=output, text=True)


def _supervise(snakemake: subprocess.Popen[str], arguments: argparse.Namespace) -> int:
    """Wait for it, and see that a signal ends the run promptly."""
    signals: list[int] = []

    def stop(number: int, _: object) -> None:
        signals.append(number)
        with suppress(psutil.NoSuchProcess):
            workers = psutil.Process(snakemake.pid).children(recursive=True)
            # Asked politely, it would wait for queued jobs until SLURM killed us both, with its lock held.
            snakemake.send_signal(signal.SIGKILL if on_cluster(arguments) else signal.SIGTERM)
            for worker in workers:
                with suppress(psutil.NoSuchProcess):
                    worker.terminate()

    for number in (signal.SIGTERM, signal.SIGINT, signal.SIGHUP):
        if signal.getsignal(number) != signal.SIG_IGN:  # as under nohup
            signal.signal(number, stop)
    status = snakemake.wait()
    return 128 + signals[0] if signals else status if status >= 0 else 128 - status
