"""The cost and the accuracy of a fit of one treatment, at one ε, on one core.

python -m benchmarks.sampler [CAP_SECONDS]

The peers (pyABC and ELFI, if they are installed) are stopped at about the cap.
"""

import sys
from importlib.util import find_spec

import numpy as np
import pandas as pd

from benchmarks import abc_peers
from benchmarks.agreement import disagreements
from benchmarks.rejection_reference import FLIES
from benchmarks.timing import best_of, cpu_seconds
from gregaria.diagnostics.convergence import judge
from gregaria.inference.chains import SIMULATIONS
from gregaria.inference.fit.gathering import gather
from gregaria.inference.fit.phases import sampled_chains, tuned
from tests.fits import fitting_of, problem_of

TREATMENT, EPSILON = "F7", 1.5
REFERENCE = pd.read_csv(FLIES / f"rejection_{TREATMENT}.csv").drop(columns="distance")


def problem(treatment=TREATMENT, **sampling):
    config = {"census": FLIES / "census.csv", "treatments": FLIES / "treatments.csv", "only": [treatment]}
    config["model"] = {"scale": "census"}
    return problem_of(fitting_of(config | {"sampling": {"epsilon": EPSILON, **sampling}}, treatment))


def error_of(means):
    """The worst parameter's, in posterior SDs. The reference alone is uncertain by 0.03."""
    return float((abs(means - REFERENCE.mean()) / REFERENCE.std()).max())


def ours(**sampling):
    """Returns the seconds to convergence, with the annealing and the learning."""
    judge({"imports ArviZ": np.eye(4)})
    start = cpu_seconds()
    posterior = gather(problem(**sampling))
    seconds, found = cpu_seconds() - start, judge(posterior.draws)
    effective = min(found.ess_bulk, found.ess_tail)
    print(
        f"{sampling.get('proposal', 'learned')}: {seconds:.0f} s, {found}, "
        f"{posterior.fit.chain_simulations / effective:,.0f} chain simulations an effective draw "
        f"({posterior.fit.chain_simulations / found.ess_bulk:,.0f} by bulk ESS), "
        f"error {error_of(np.array([values.mean() for values in posterior.draws.values()])):.2f}, "
        f"largest z {disagreements(posterior.draws, REFERENCE)['z'].abs().max():.1f}",
        flush=True,
    )
    return seconds


def rate_inside_a_job(treatment):
    """Against `simulate` on the same posterior's parameters."""
    fitted = problem(treatment, epsilon=None)
    frozen = tuned(fitted)
    theta, keys = frozen.starts[:, 1:8].repeat(8, axis=0), np.arange(8000, dtype=np.uint64)
    [alone] = best_of(9, {"alone": lambda: fitted.simulate(theta, keys)}).values()
    start = cpu_seconds()
    [chains] = sampled_chains(fitted, frozen, range(30, 60), 200)
    seconds = cpu_seconds() - start
    simulations = chains.states[:, SIMULATIONS].sum() + chains.discarded.sum()
    share = simulations / seconds * alone / len(keys)
    print(f"{treatment}: 30 chains simulate at {share:.0%} of the batch rate")


def main(cap=600):
    seconds = ours()
    for treatment in ("F7", "A9"):  # of 10 and of 20 samples
        rate_inside_a_job(treatment)
    ours(proposal="random_walk", thin=1200, budget=18_000_000)
    for peer in filter(find_spec, abc_peers.PEERS):
        run = abc_peers.PEERS[peer](TREATMENT, EPSILON, int(cap))
        print(
            f"{peer}: {run.seconds:.0f} s, {run.seconds / seconds:.1f} times ours, reached "
            f"ε = {run.epsilon:.2f} with ESS {run.effective:.0f}, error {error_of(run.means):.2f}",
            flush=True,
        )


if __name__ == "__main__":
    main(*sys.argv[1:])
