"""Every benchmark behind docs/performance.md, one after another: python -m benchmarks [NAME ...]"""

import os
import subprocess
import sys
import tempfile

ONE_THREAD = dict.fromkeys(["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS"], "1")
# Each name's module and arguments. {} is a scratch folder that they share.
BENCHMARKS = {
    "kernel": "kernel",
    "assembly": "assembly",
    "laws": "laws",
    "joint-exact": "joint_exact",
    "joint-errors": "joint_errors",
    "joint-cost": "joint_cost",
    "many-treatments": "joint_cost 10",
    "joint-sbi": "joint_sbi",
    "variants": "variants",
    "power": "power",
    "sampler": "sampler",
    "study": "study {}",
    "census-scale": "study {}/census --scale census --seeds 0",
    "other-arenas": "study {}/other --other-arenas --seeds 0",
    "downstream": "downstream {}/seed-0",
    "cluster": "cluster",
    "rehearsal": "cluster_costs rehearsal",
    "long-rehearsal": "cluster_costs rehearsal 10",
    "allocation": "cluster_costs allocation",
    "two-cores": "cluster_costs two_cores",
    "soak": "cluster_soak",
    "interfaces": "interfaces",
    "features": "features",
    "pace": "pace",
    "event-peers": "events peers",
    "event-protocol": "events protocol",
    "many-events": "events scale 10780 47",
    "many-individuals": "events scale 1078 300",
    "flocks": "events flocks",
    "event-nulls": "events_nulls false",
    "event-power": "events_nulls power",
    "event-repeats": "events_nulls repeats",
}


def main(*names):
    if set(names) - set(BENCHMARKS):
        sys.exit(f"Choose from {', '.join(BENCHMARKS)}. downstream needs study before it.")
    failed = []
    with tempfile.TemporaryDirectory() as folder:
        for name in names or BENCHMARKS:
            print(f"\n== {name}", flush=True)
            module, *arguments = (word.format(folder) for word in BENCHMARKS[name].split())
            command = [sys.executable, "-m", f"benchmarks.{module}", *arguments]
            # One that cannot run here, as for want of SLURM, must not cost the hours of the others.
            if subprocess.run(command, env=os.environ | ONE_THREAD).returncode:
                failed.append(name)
    if failed:
        sys.exit(f"These did not finish: {', '.join(failed)}.")


if __name__ == "__main__":
    main(*sys.argv[1:])
