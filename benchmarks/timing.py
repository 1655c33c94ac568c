"""CPU time on a noisy machine."""

import os
import resource
import subprocess
import sys
import time
from typing import NamedTuple


def cpu_seconds():
    """Of this process and of the children that it has waited for."""
    times = os.times()
    return time.process_time() + times.children_user + times.children_system


class Cost(NamedTuple):
    seconds: float
    megabytes: float  # of its largest process

    def __str__(self):
        return f"{self.seconds:7.1f} CPU s {self.megabytes:6.0f} MB"


def cost_of(command, **options):
    """Through a small process, since a child's peak memory starts at its parent's."""
    done = subprocess.run(
        [sys.executable, "-P", __file__, *command], capture_output=True, text=True, **options
    )
    if done.returncode:
        raise RuntimeError(done.stderr)
    return Cost(*map(float, done.stdout.split()))


def best_of(rounds, tasks):
    """Each task's least time. They take turns, so that a busy spell slows them alike."""
    best = {}
    for task in tasks.values():
        task()  # compiles
    for _ in range(rounds):
        for name, task in tasks.items():
            start = cpu_seconds()
            task()
            best[name] = min(best.get(name, float("inf")), cpu_seconds() - start)
    return best


if __name__ == "__main__":
    subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL, check=True)
    used = resource.getrusage(resource.RUSAGE_CHILDREN)
    print(used.ru_utime + used.ru_stime, used.ru_maxrss / 1024)
