"""`gregaria submit`."""

import os
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

from gregaria.commands import CONTROLLER_SCRIPT, own_or_bundled
from gregaria.commands.controllers import controllers
from gregaria.commands.invocation import in_study, open_study, parse
from gregaria.errors import GregariaError
from gregaria.planning.rescaling import rescaling_notes


def submit_controller(flags: list[str]) -> int:
    if not shutil.which("sbatch"):
        raise GregariaError(
            "There is no sbatch here. Log in to the cluster, or type `gregaria run` to run here."
        )
    arguments = parse(["--profile", "slurm", *flags])
    study = open_study(arguments)  # so that a mistake shows now, and not after a wait in the queue
    with in_study(arguments):
        for note in (*study.cautions, *rescaling_notes(study)):
            print(f"Note: {note}", flush=True)
        for controller in controllers():
            if controller.started and controller.is_alive():
                raise GregariaError(f"This study is running already, as {controller}. See `gregaria status`.")
    defaults = arguments.default_resources.args if arguments.default_resources else []
    site = [  # slurm_partition='short' becomes --partition=short
        "--" + shlex.split(default)[0].removeprefix("slurm_")
        for default in defaults
        if default.startswith(("slurm_partition=", "slurm_account="))
    ]
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    command = ["sbatch", "--export=ALL", *site, str(own_or_bundled(CONTROLLER_SCRIPT)), *flags]
    status = subprocess.call(command, env=os.environ | {"PATH": path})
    if status == 0:
        print("`gregaria status` shows progress, and `scancel` with that number stops it and all its jobs.")
    return status
