"""CPU time of a simulation under the example laws, beside the built-in one.

python -m benchmarks.laws
"""

import time
from pathlib import Path

import numpy as np

from benchmarks.yardstick import TYPICAL_THETA
from gregaria import Arena, Law, simulate

EXAMPLES = Path(__file__).parents[1] / "examples" / "laws"
ARENA, COUNT, ROUNDS = Arena(10, 10, 4, 20), 4096, 15


def microseconds(laws, theta):
    """The best of several rounds, taken in turn so that a busy spell slows every law alike."""
    best = dict.fromkeys(laws, np.inf)
    for seed in range(ROUNDS):
        for name, law in laws.items():
            simulate(theta[:1], ARENA, law=law)
            start = time.process_time()
            simulate(theta, ARENA, seed, law)
            best[name] = min(best[name], (time.process_time() - start) / len(theta) * 1e6)
    return best


def main():
    laws = {"built-in": None} | {path.stem: Law.read(path) for path in sorted(EXAMPLES.glob("*.py"))}
    cases = {
        "typical parameters": np.tile(TYPICAL_THETA, (COUNT, 1)),
        "the whole prior": np.random.default_rng(0).uniform(-10, 10, (COUNT, 7)),
    }
    for case, theta in cases.items():
        times = microseconds(laws, theta)
        for name, taken in times.items():
            print(f"{case:20} {name:12} {taken:6.2f} µs  {taken / times['built-in']:.2f} × built-in")


if __name__ == "__main__":
    main()
