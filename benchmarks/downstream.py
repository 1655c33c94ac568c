"""What the stages after the gather cost, and how often shuffled covariates show an effect.

    python -m benchmarks.downstream STUDY [--copies 1 10] [--shuffles 200]

STUDY is a folder in which `gregaria run posteriors` has finished. Nothing in it is changed.
"""

import argparse
import contextlib
import sys
import tempfile
from dataclasses import replace
from pathlib import Path

import numpy as np
import yaml

from benchmarks.timing import cost_of
from gregaria.analyses.comparisons.estimates import Estimate, draws_of, means_of
from gregaria.analyses.comparisons.regressions import LEVEL, covariate_test, mean_ranks, permutation_test
from gregaria.analyses.joint.settings import Joint
from gregaria.analyses.posteriors.fittings import fittings_of, posterior_file
from gregaria.inference.fit.posterior import write_posterior
from gregaria.plan import Plan, load_study
from gregaria.runner.snapshots import Snapshot
from gregaria.store import FolderStore
from gregaria.study.design.adjustment import design_for
from gregaria.study.design.covariates import BLOCK, read_covariates
from gregaria.study.snapshot import Study
from tests.files import posterior_at
from tests.joint.studies import QUICK


def copy_study(study: Study, source: Path, copies: int, folder: Path) -> Study:
    """Repeats each treatment and its posterior so many times, as if in batches."""
    treatments = []
    for file, original in zip(fittings_of(study), study.treatments, strict=True):
        posterior = posterior_at(source / "results" / posterior_file(file))
        for copy in range(copies):
            name = f"{file}.{copy}"
            treatments.append(
                replace(original, name=name, covariates=original.covariates | {"copy": float(copy)})
            )
            copied = replace(posterior, fit=replace(posterior.fit, treatment=name))
            write_posterior(FolderStore(folder / "results"), posterior_file(name), copied)
    roles = study.settings.comparisons
    roles = roles.model_copy(update={"blocks": (*roles.blocks, "copy")})
    # The page needs a joint posterior, but that has benchmarks of its own.
    settings = study.settings.model_copy(update={"comparisons": roles, "only": None, "joint": Joint(**QUICK)})
    return replace(study, settings=settings, census=replace(study.census, treatments=tuple(treatments)))


def time_stages(study: Study, folder: Path) -> None:
    total = 0.0
    with contextlib.chdir(folder):
        snapshot = Snapshot.of(study).folder
        for job in Plan(study, FolderStore()).ledger.leading_to("all"):
            if job.rule != "gather":
                cost = cost_of(
                    [sys.executable, "-m", "gregaria.runner.job", "--snapshot", snapshot, "--job", job.name]
                )
                if not job.task.startswith("gregaria.analyses.joint."):
                    total += cost.seconds
                    print(f"  {job.name:<16}{cost}", flush=True)
    megabytes = (folder / "results/report.html").stat().st_size / 1e6
    print(f"  {'all':<16}{total:7.1f} CPU s; the page is {megabytes:.1f} MB")


def false_positives(study: Study, source: Path, shuffles: int) -> None:
    """Each covariate is shuffled among its own replicates, leaving the posteriors and the others in place."""
    estimates = []
    for row, file in enumerate(fittings_of(study)):
        posterior = posterior_at(source / "results" / "posterior" / f"{file}.nc")
        draws = {name: values.ravel() for name, values in posterior.draws.items()}
        estimates.append(Estimate.of(posterior.fit.treatment, row, draws, True, False))
    treatments = {treatment.name: treatment for treatment in study.census.treatments}
    covariates = read_covariates([treatments[e.treatment] for e in estimates], study.settings.comparisons)
    responses = [(means_of(estimates, p), mean_ranks(draws_of(estimates, p))) for p in estimates[0].means]
    rng = np.random.default_rng(0)
    for covariate in (covariate for covariate in covariates if covariate.kind != BLOCK):
        design, p_values = design_for(covariate, [c for c in covariates if c is not covariate]), []
        for _ in range(shuffles):
            shuffled = replace(design, covariate=design.covariate.of(rng.permutation(len(design.pooling))))
            p_values += [
                (covariate_test(shuffled, means), permutation_test(shuffled, ranks, 199, rng))
                for means, ranks in responses
            ]
        on_means, permuted = np.mean(np.array(p_values) <= LEVEL, axis=0)
        print(
            f"  {covariate.name}: {on_means:.1%} on means, {permuted:.1%} by permutation, of {len(p_values)}"
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("study", type=lambda path: Path(path).resolve())
    parser.add_argument("--copies", type=int, nargs="*", default=[1, 10])
    parser.add_argument("--shuffles", type=int, default=200)
    arguments = parser.parse_args()
    with contextlib.chdir(arguments.study):
        study = load_study(yaml.safe_load(Path("config.yaml").read_text()))
        for copies in arguments.copies:
            print(f"{copies * len(fittings_of(study))} treatments")
            with tempfile.TemporaryDirectory() as folder:
                time_stages(copy_study(study, arguments.study, copies, Path(folder)), Path(folder))
        if arguments.shuffles:
            print(f"False positives at {LEVEL}, with shuffled covariates")
            false_positives(study, arguments.study, arguments.shuffles)


if __name__ == "__main__":
    main()
