"""CPU time on a noisy machine."""

import os
import time


def cpu_seconds():
    """Of this process and of the children that it has waited for."""
    times = os.times()
    return time.process_time() + times.children_user + times.children_system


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
