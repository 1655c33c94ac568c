"""What happens in Snakemake's main process around the jobs."""

import atexit
import contextlib
import logging
import os
import sys
from pathlib import Path
from typing import Any

from snakemake.logging import logger
from snakemake.settings.enums import Quietness

from gregaria.atomic import remove_abandoned
from gregaria.caching import cache_home
from gregaria.commands.controllers import Controller, clear_away_the_dead
from gregaria.commands.failures import FailureRecorder, standing_failures
from gregaria.commands.invocation import on_cluster, parse_as_snakemake
from gregaria.commands.verdict import print_verdict
from gregaria.planning.gathered import finished_at, set_aside_damaged
from gregaria.planning.rescaling import rescaling_notes
from gregaria.planning.study import Study

# Set by `gregaria run`, which has the last word even when Snakemake is killed or has nothing to do.
UNDER_GREGARIA = "GREGARIA_GIVES_VERDICT"
_CHATTER = (
    "Select jobs to execute",
    "Execute ",
    "Finished job",
    "Assuming unrestricted",
    "RuleException:\nCalled",
)


class Session:
    def __init__(self, workflow: Any, study: Study) -> None:
        self._workflow, self._study = workflow, study
        self._controller = Controller.sign_in()
        atexit.register(self._end, Path.cwd())
        clear_away_the_dead(self._controller)
        for note in (*study.cautions, *rescaling_notes(study), *set_aside_damaged(study.fittings.values())):
            print(f"Note: {note}", file=sys.stderr, flush=True)
        if Quietness.RULES in (workflow.output_settings.quiet or ()):
            logger.addFilter(_is_news)

    def start(self) -> None:
        # The SLURM plugin gives all the jobs of a run one name, and offers no public way to learn it.
        self._controller.start(getattr(self._workflow.scheduler._executor, "run_uuid", None))
        logger.addHandler(FailureRecorder())

    def conclude(self, succeeded: bool) -> None:
        if UNDER_GREGARIA not in os.environ:
            (print_verdict if succeeded else print_failure)(self._study)

    def _end(self, folder: Path) -> None:
        with contextlib.chdir(folder):
            self._controller.sign_out()
            if self._controller.started:
                remove_abandoned(Path("results"))
                remove_abandoned(cache_home() / "compiled")


def runs_on_cluster(workflow: Any) -> bool:
    """Also in a dry run, where the workflow is never told its executor, so we read the command line again."""
    if workflow.remote_exec:
        return True
    if workflow.resource_settings.nodes is None or "snakemake" not in sys.argv[0]:
        return False
    with contextlib.chdir(workflow.workdir_init):
        return on_cluster(parse_as_snakemake(sys.argv[1:]))


def print_failure(study: Study) -> None:
    from gregaria.commands.status import print_progress  # xarray would slow every load of the workflow

    print_progress(study)
    print("\nThe run did not finish. What was saved is kept: the same command carries on from there.")
    done = [bool(finished_at(fitting)) for fitting in study.fittings.values()]
    if standing_failures() and any(done) and not all(done):
        print("For tables and a report without a treatment that fails, list the others under `only`.")


def _is_news(record: logging.LogRecord) -> bool:
    return not str(record.msg).startswith(_CHATTER)
