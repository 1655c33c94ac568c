"""Speed and accuracy of the event models, in CPU time on one thread.

python -m benchmarks.events peers [--coniii PYTHON]   speed against SciPy, scikit-learn and ConIII
python -m benchmarks.events protocol [FOLDER]         the whole workflow at its defaults, on planted_groups
python -m benchmarks.events scale EVENTS INDIVIDUALS  the same, on synthetic events of that shape
python -m benchmarks.events flocks                    the target `prediction`, on 347 flocks of 151 birds
python -m benchmarks.events baseline EVENTS_CSV       scikit-learn's ridge pseudolikelihood on our splits

`baseline` needs scikit-learn, and `peers` uses it if it is installed.
"""

import argparse
import json
import subprocess
import sys
import tempfile
import time
import warnings
from importlib.util import find_spec
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.optimize import minimize
from threadpoolctl import threadpool_limits

from benchmarks.events_nulls import GROUPS, PLANTED
from benchmarks.timing import cost_of
from gregaria.events import SparseCode, SpinGlass, synthetic
from gregaria.events.dependence import measure_timeline
from gregaria.events.pairwise_sampler import advance
from gregaria.events.settings import EventAnalysis
from gregaria.events.sparse_code import PAPER_SPARSITY, random_start
from gregaria.events.trials import Split
from gregaria.study.events import read_events

STARTS = 5
STEPS_A_SAMPLE = 470


def timed(function, *arguments):
    began = time.process_time()
    result = function(*arguments)
    return time.process_time() - began, result


def lbfgs_objective(events, seed):
    """The same objective from the same start, with exact gradients, for 3,000 iterations."""
    basis, codes = random_start(events, seed)

    def objective(flat):
        b, a = flat[: basis.size].reshape(basis.shape), flat[basis.size :].reshape(codes.shape)
        norm, guess = (b**2).sum(), np.tanh(a @ b.T)
        spread, slopes = 1 + norm * a**2, 2 * (guess - events) * (1 - guess**2)
        by_basis = slopes.T @ a + 2 * PAPER_SPARSITY * (a**2 / spread).sum() * b
        by_codes = slopes @ b + 2 * PAPER_SPARSITY * norm * a / spread
        value = ((guess - events) ** 2).sum() + PAPER_SPARSITY * np.log(spread).sum()
        return value, np.r_[by_basis.ravel(), by_codes.ravel()]

    options = {"maxiter": 3000, "ftol": 0, "gtol": 0}
    return minimize(
        objective, np.r_[basis.ravel(), codes.ravel()], jac=True, method="L-BFGS-B", options=options
    ).fun


def learn_dictionary(events, seed):
    from sklearn.decomposition import DictionaryLearning

    learner = DictionaryLearning(events.shape[1], fit_algorithm="cd", random_state=seed)
    with warnings.catch_warnings(action="ignore"):
        learner.fit(events.astype(float))


def compare_sparse_fits(events):
    SparseCode().fit(events[:10])  # compiles
    rows = []
    for seed in range(STARTS):
        seconds, code = timed(SparseCode(seed=seed).fit, events)
        rows.append((seconds, code.objective, *timed(lbfgs_objective, events, seed)))
    ours, objective, lbfgs, their_objective = np.median(rows, axis=0)
    print(f"sparse fit          {ours:.3f} s, E = {objective:.1f} (medians of {STARTS} starts)")
    print(f"L-BFGS              {lbfgs:.3f} s, E = {their_objective:.1f}: {lbfgs / ours:.0f} times ours")
    if find_spec("sklearn"):
        dictionary = np.median([timed(learn_dictionary, events, seed)[0] for seed in range(STARTS)])
        print(f"DictionaryLearning  {dictionary:.3f} s: {dictionary / ours:.0f} times ours")


def compare_spin_glasses(events, coniii):
    SpinGlass().fit(events[:20, :15]).generate(10)  # compiles
    seconds, glass = timed(SpinGlass().fit, events)
    worst = glass.moment_errors(glass.generate(100_000)).max()
    chain = (glass.fields, glass.interactions, events[:1].copy(), STEPS_A_SAMPLE, np.random.default_rng(0))
    rate = 100_000 / timed(advance, *chain, 100_000)[0]
    print(f"spin glass          {seconds:.2f} s, worst z {worst:.2f}; {rate:,.0f} samples/s")
    if not coniii:
        return
    with tempfile.TemporaryDirectory() as folder:
        exchange = Path(folder) / "events.npy"
        np.save(exchange, events)
        command = [coniii, Path(__file__).with_name("events_coniii.py"), exchange, str(STEPS_A_SAMPLE)]
        theirs = json.loads(
            subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout.splitlines()[-1]
        )
        worst = glass.moment_errors(np.load(exchange)).max()
    print(f"ConIII              {theirs}, worst z {worst:.2f}")
    sooner, faster = theirs["fit_seconds"] / seconds, rate / theirs["samples_a_second"]
    print(f"ours is fitted {sooner:.0f} times sooner, and sampled at {faster:.1f} times the rate")


def peers(coniii):
    events = read_events(PLANTED).matrix
    compare_sparse_fits(events[:500])
    compare_spin_glasses(events, coniii)


def run_study(events, folder=None, target="all"):
    """The cost of the real workflow on one core, every job's start included."""
    study = Path(folder or tempfile.mkdtemp())
    study.mkdir(parents=True, exist_ok=True)
    pd.DataFrame(events).add_prefix("i").to_csv(study / "events.csv", index=False)
    (study / "config.yaml").write_text(json.dumps({"events": "events.csv", "seed": 1}))
    print(cost_of([sys.executable, "-m", "gregaria", "run", target, "--cores", "1"], cwd=study))
    print((study / "results" / "tables" / "prediction.csv").read_text())


def protocol(folder):
    run_study(read_events(PLANTED).matrix, folder)


def scale(count, individuals, folder):
    run_study(synthetic.planted_events(count, individuals, GROUPS, turnout=0.03), folder)


def flocks(folder):
    run_study(synthetic.flocks(347, 151, mean_size=10), folder, "prediction")


def baseline(events_csv, seed):
    from sklearn.linear_model import LogisticRegression

    timeline, plan = measure_timeline(read_events(Path(events_csv)).matrix), EventAnalysis()
    events = timeline.events
    accuracies = []
    for number in range(plan.splits):
        split = Split(timeline, plan.in_sample_share, seed, number)
        fitted, left = split.in_sample, split.trials.remainders
        costs = np.empty(left.shape)
        for i in range(events.shape[1]):
            regression = LogisticRegression(C=0.3).fit(np.delete(fitted, i, axis=1), fitted[:, i])
            costs[:, i] = -regression.decision_function(np.delete(left, i, axis=1))
        accuracies.append(split.trials.credit(np.where(left, np.inf, costs)).mean())
    print(
        f"accuracy {np.mean(accuracies):.4f}, sd {np.std(accuracies, ddof=1):.4f}:", np.round(accuracies, 4)
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    commands = parser.add_subparsers(required=True)
    of = {run: commands.add_parser(run.__name__) for run in (peers, protocol, scale, flocks, baseline)}
    for run, command in of.items():
        command.set_defaults(run=run)
    of[peers].add_argument("--coniii", help="a Python that has ConIII")
    of[scale].add_argument("count", type=int)
    of[scale].add_argument("individuals", type=int)
    for run in (protocol, scale, flocks):
        of[run].add_argument("folder", nargs="?")
    of[baseline].add_argument("events_csv")
    of[baseline].add_argument("--seed", type=int, default=1)
    arguments = vars(parser.parse_args())
    with threadpool_limits(1):
        arguments.pop("run")(**arguments)


if __name__ == "__main__":
    main()
