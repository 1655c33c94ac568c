"""The stages of a fit up to its gather. Each fills the store, and leaves a receipt for the workflow."""

import logging
from collections.abc import Sequence
from pathlib import Path

from gregaria.atomic import write_atomically
from gregaria.fitting.checkpoints import Timer
from gregaria.fitting.phases import annealed_chains, round_lengths, sampled_chains, tuned
from gregaria.fitting.problem import Problem
from gregaria.planning.fitting import ANNEALING, PILOT, TOLERANCE, Fitting
from gregaria.stages.ranks import share_out
from gregaria.stages.running import run_stage

log = logging.getLogger("gregaria.stages.fit")


def main(
    stage: str, receipt: str, fitting: str, seconds: str, first: str = "0", last: str = "0", ranks: str = "1"
) -> None:
    problem = Problem(Fitting.from_json(fitting), Timer(float(seconds)).catch_signals())

    def run(numbers: Sequence[int]) -> None:
        if stage == PILOT:
            log.info("scale: %s", problem.scale)
        elif stage == TOLERANCE:
            frozen = tuned(problem)
            log.info("ε = %.4g; %s draws a chain at first", frozen.epsilon, round_lengths(problem, frozen)[0])
        else:
            run_chains(numbers)

    def run_chains(numbers: Sequence[int]) -> None:
        if stage == ANNEALING:
            groups = annealed_chains(problem, numbers)
        else:
            frozen = tuned(problem)
            groups = sampled_chains(problem, frozen, numbers, round_lengths(problem, frozen)[0])
        log.info("%s chains are complete", sum(len(group.keys) for group in groups))

    if share_out(range(int(first), int(last) + 1), int(ranks), run):
        write_atomically(Path(receipt), b"")


if __name__ == "__main__":
    run_stage(main)
