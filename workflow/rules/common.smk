# The study, checked before any job starts, and what every rule shares.
#
# An analysis's plan.py says what each of its jobs reads, writes and costs, and `planned` passes that on.

from functools import partial

from gregaria.exiting import skip_last_collection
from gregaria.runner.job_environment import python_command, shell_prefix
from gregaria.runner.rules import Planned
from gregaria.runner.session import Session

skip_last_collection()
session = Session(workflow)
planned = Planned(session)
study = session.plan.study

ENVIRONMENT = "../../envs/gregaria.yaml"
job_command = partial(python_command, session.workflow.in_conda)
JOB = job_command("gregaria.runner.job --snapshot {params.snapshot:q} --job {params.job:q}")

shell.prefix(shell_prefix())


wildcard_constraints:
    name="[^/]+",
    number="[0-9]+",


onstart:
    session.start()


onsuccess:
    session.conclude(succeeded=True)


onerror:
    session.conclude(succeeded=False)
