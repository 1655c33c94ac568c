"""Time per simulation beside the yardstick, and beside rebop and GillesPy2 if they are installed.

python -m benchmarks.kernel
"""

from functools import partial
from importlib.util import find_spec

import numba
import numpy as np

from benchmarks import general_simulators, yardstick
from benchmarks.timing import best_of
from gregaria import Arena, simulate
from gregaria.lanes.native import call
from gregaria.lanes.program import WIDTH
from gregaria.patches.simulator import Simulator

ROUNDS = 15
# A name, the arena, the simulations in a call, and whether they come from the whole prior.
CASES = [
    ("10 + 10 on 4", Arena(10, 10, 4, 20), 2048, False),
    ("12 + 12 on 12", Arena(12, 12, 12, 20), 1024, False),
    ("30 + 25 on 6", Arena(30, 25, 6, 20), 2048, False),
    ("10 + 10 on 4, whole prior", Arena(10, 10, 4, 20), 2048, True),
    ("30 + 25 on 6, whole prior", Arena(30, 25, 6, 20), 2048, True),
    ("7 + 3 on 5, 9 samples", Arena(7, 3, 5, 9), 2048, False),
    ("100 + 100 on 7", Arena(100, 100, 7, 20), 1024, False),
    ("10 + 10 on 4, 500 samples", Arena(10, 10, 4, 500), 128, False),
    ("10 + 10 on 4, a batch of one", Arena(10, 10, 4, 20), 1, False),
]


@numba.njit
def run_kernel(kernel, buffers, times):
    for _ in range(times):
        call(kernel, buffers)


@numba.njit
def four_cycles_each(steps):
    """A clock: each multiplication takes three cycles and each addition one, and none can overlap."""
    value = steps
    for step in range(steps):
        value = value * value + step
    return value


def cycles():
    """Of the kernel alone, to set against the number of its instructions."""
    arena, calls, steps = CASES[0][1], 32, 10**7
    simulator = Simulator(arena)
    simulator.summarise(np.tile(yardstick.TYPICAL_THETA, (WIDTH, 1)), np.arange(WIDTH))
    kernel = partial(run_kernel, simulator.machine.narrow_kernel, simulator.machine.buffers, calls)
    seconds = best_of(ROUNDS, {"kernel": kernel, "clock": partial(four_cycles_each, steps)})
    hertz, each = 4 * steps / seconds["clock"], seconds["kernel"] / (calls * WIDTH)
    move = 16 * each / arena.moves * hertz
    print(f"The kernel alone: {each * 1e6:.1f} µs; {move:.0f} cycles to move 16 lanes, {hertz / 1e9:.1f} GHz")


def main():
    for name, arena, count, whole_prior in CASES:
        theta = np.tile(yardstick.TYPICAL_THETA, (count, 1))
        if whole_prior:
            theta = np.random.default_rng(0).uniform(-10, 10, theta.shape)
        few = theta[: max(1, count // 32)]
        sizes = arena.males, arena.females, arena.patches, arena.samples
        tasks = {
            "ours": partial(simulate, theta, arena),
            "yardstick": partial(yardstick.censuses, few, *sizes, 0),
        }
        runs = {"ours": count, "yardstick": len(few)}
        if name == CASES[0][0]:
            for peer in filter(find_spec, general_simulators.PEERS):
                tasks[peer], runs[peer] = general_simulators.PEERS[peer](theta[0], arena)
        each = {task: seconds / runs[task] for task, seconds in best_of(ROUNDS, tasks).items()}
        ratios = ", ".join(f"{task} {each[task] / each['ours']:.1f}×" for task in list(each)[1:])
        micros = each["ours"] * 1e6
        print(f"{name:30} {micros:7.1f} µs {1000 * micros / arena.moves:6.2f} ns a move; {ratios}")


if __name__ == "__main__":
    main()
    cycles()
