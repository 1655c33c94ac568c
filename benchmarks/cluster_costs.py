"""What a study asks of a real SLURM, and what a second core is worth.

python -m benchmarks.cluster_costs rehearsal [COPIES] | allocation [TREATMENT ...] | two_cores [TREATMENT]
"""

import contextlib
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

import psutil

from benchmarks.cluster import timed
from benchmarks.joint_cost import write_flies
from gregaria.analyses.posteriors.fittings import fittings_of
from tests.cluster.slurms import local_slurm, log_of, submit, submitted_by
from tests.cluster.studies import TinyStudy, assert_same_posterior
from tests.files import posterior_at

REHEARSAL = Path(__file__).with_name("cluster_rehearsal.py")


def papers_study(folder, *only, copies=1):
    """Returns it, with default settings, and its posteriors' files."""
    study = TinyStudy.make(folder)
    study.patience = None
    write_flies(folder, copies, only=only or None)
    return study, [f"results/posterior/{name}.nc" for name in fittings_of(study.load())]


def compile_for(folder, *only):
    study, posteriors = papers_study(folder / "compiling", *only)
    cheap = {"chains": 2, "budget": 5000, "thin": 20, "learning_simulations": 10_000, "min_hit_rate": 0.2}
    study.change(annealing={"chains": 2, "iterations": 200}, sampling=cheap)
    study.gregaria("run", *posteriors)


def run_on(slurm, study, *flags, watch=lambda: None):
    """The profile is left as it is shipped. Returns the controller's job."""
    study.environment |= slurm.variables | {"PATH": f"{slurm.folder}/bin:{study.environment['PATH']}"}
    controller = submit(study, *flags)
    while controller in slurm.jobs():
        watch()
        time.sleep(0.25)
    assert slurm.ended(controller) == "COMPLETED", log_of(study, controller)
    return controller


def seconds_of(slurm, job):
    clock = slurm.shown(job, "%M").split(":")
    return sum(int(part) * 60**place for place, part in enumerate(reversed(clock)))


def rehearsal(folder, copies=1):
    """The controller, SLURM and the treatments' jobs are real, but each job only sleeps."""
    study, posteriors = papers_study(folder / "study", copies=int(copies))
    rewrite = f"""sed 's|-P -m gregaria|-IS {REHEARSAL} gregaria|' | "$real" "$@"; exit"""
    cpu = [0]

    def watch():
        for process in study.processes("snakemake"):
            with contextlib.suppress(psutil.NoSuchProcess):
                cpu[0] = sum(process.cpu_times()[:2])
        time.sleep(1)

    with (
        local_slurm(nodes=1, cpus=1000) as slurm,
        slurm.instead_of("sbatch", rewrite),
        slurm.instead_of("squeue", f"echo >>{folder}/polls"),
    ):
        controller = run_on(slurm, study, *posteriors, watch=watch)
        jobs = [seconds_of(slurm, job) for job, _ in submitted_by(study, controller)]
        whole, polls = seconds_of(slurm, controller), len((folder / "polls").read_text())
    times = sorted((study.folder / name).stat().st_mtime for name in posteriors)
    print(
        f"{len(posteriors)} treatments: {len(jobs)} SLURM jobs, of {sum(jobs) / len(jobs):.0f} s on average, "
        f"and {polls} calls of squeue. With cores to spare they took {whole} s, and the first posterior came "
        f"{times[-1] - times[0]:.0f} s before the last. The controller used {cpu[0]:.0f} CPU s."
    )


def allocation(folder, *only):
    only = only or ("C8", "E9")
    compile_for(folder, *only)
    (here, posteriors), (there, _) = (papers_study(folder / name, *only) for name in ("here", "there"))
    local, *_ = timed(here.gregaria, "run", *posteriors, "--cores", "1")
    cpu = {}  # of each process: its SLURM job, its main thread's seconds and all its seconds

    def watch():
        for module in ("gregaria.analyses.posteriors.chain_job", "gregaria.runner.job", "snakemake"):
            for process in there.processes(module):
                with contextlib.suppress(psutil.NoSuchProcess, KeyError):
                    main, job = process.threads()[0], process.environ()["SLURM_JOB_ID"]
                    cpu[process] = job, main.user_time + main.system_time, sum(process.cpu_times()[:2])

    with local_slurm(nodes=1) as slurm:
        controller = run_on(slurm, there, *posteriors, "--jobs", "1", watch=watch)
        cores = {job: int(slurm.shown(job, "%C")) for job, _ in submitted_by(there, controller)}
        held = sum(count * seconds_of(slurm, job) for job, count in cores.items())
        controlling = seconds_of(slurm, controller)
    for name in posteriors:
        assert_same_posterior(posterior_at(here.folder / name), posterior_at(there.folder / name))
    used = Counter()
    for job, main, everything in cpu.values():
        # A job's other cores are idle while its main thread works.
        used[job in cores] += everything + (cores.get(job, 1) - 1) * main
    print(f"{', '.join(only)}: {local:.0f} CPU s locally, and the same draws from {len(cores)} SLURM jobs.")
    print(
        f"From CPU times, idle cores included: {used[True] / local:.2f} times as much is allocated to those,"
    )
    print(f"  and the controller computes for {used[False] / local:.2f} times as long.")
    print(f"By SLURM's clock, which needs a quiet machine of four cores: {held / local:.2f} times,")
    print(f"  or {(held + controlling) / local:.2f} with the controller's own job.")


def two_cores(folder, treatment="C8"):
    """It needs a quiet machine."""
    compile_for(folder, treatment)
    walls, posteriors = [], []
    for cores in "12":
        study, (posterior,) = papers_study(folder / cores, treatment)
        cpu, wall, _ = timed(study.gregaria, "run", posterior, "--cores", cores)
        walls.append(wall)
        posteriors.append(study.posterior())
        print(f"{treatment} with --cores {cores}: {wall:.0f} s, {cpu:.0f} CPU s", flush=True)
    assert_same_posterior(*posteriors)
    print(f"Two cores finish {walls[0] / walls[1]:.2f} times sooner, with the same draws.")


if __name__ == "__main__":
    part, *arguments = sys.argv[1:]
    with tempfile.TemporaryDirectory() as scratch:
        {each.__name__: each for each in (rehearsal, allocation, two_cores)}[part](Path(scratch), *arguments)
