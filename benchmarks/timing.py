"""CPU time on a noisy machine."""

import os
import subprocess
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
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, **options)
    errors = process.stderr.read()
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise RuntimeError(errors.decode())
    return Cost(usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024)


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
