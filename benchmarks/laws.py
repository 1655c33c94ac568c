"""CPU time of a simulation under the example laws, beside the built-in one.

python -m benchmarks.laws
"""

from functools import partial
from pathlib import Path

import numpy as np

from benchmarks.timing import best_of
from benchmarks.yardstick import TYPICAL_THETA
from gregaria import Arena, Law, simulate

EXAMPLES = Path(__file__).parents[1] / "examples" / "laws"
ARENA, COUNT, ROUNDS = Arena(10, 10, 4, 20), 4096, 15


def main():
    laws = {"built-in": None} | {path.stem: Law.read(path) for path in sorted(EXAMPLES.glob("*.py"))}
    cases = {
        "typical parameters": np.tile(TYPICAL_THETA, (COUNT, 1)),
        "the whole prior": np.random.default_rng(0).uniform(-10, 10, (COUNT, 7)),
    }
    for case, theta in cases.items():
        times = best_of(
            ROUNDS, {name: partial(simulate, theta, ARENA, law=law) for name, law in laws.items()}
        )
        for name, taken in times.items():
            ratio = taken / times["built-in"]
            print(f"{case:20} {name:12} {1e6 * taken / COUNT:6.2f} µs  {ratio:.2f} × built-in")


if __name__ == "__main__":
    main()
