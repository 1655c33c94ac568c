"""`gregaria run`."""

import os
import subprocess
import sys
from pathlib import Path

from gregaria.commands.invocation import parse, read_config, snakemake_flags
from gregaria.commands.verdict import VERDICT_GIVEN, print_verdict
from gregaria.study.settings import load_settings


def run_workflow(flags: list[str]) -> int:
    arguments = parse(flags)
    settings = load_settings(read_config(arguments))
    command = [sys.executable, "-P", "-m", "snakemake", *snakemake_flags(flags)]
    status = subprocess.call(command, env=os.environ | {VERDICT_GIVEN: "1"})
    inspecting = any(getattr(arguments, flag) for flag in ("dryrun", "dag", "rulegraph", "unlock", "summary"))
    if status == 0 and not inspecting:
        print_verdict(Path(arguments.directory or ".", "results"), settings)
    return status
