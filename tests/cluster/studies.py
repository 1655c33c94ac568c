"""A tiny study on disk, and the ways in which its jobs can be run."""

import contextlib
import os
import shutil
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import psutil
import yaml

from gregaria.analyses.posteriors.fittings import fittings_of
from gregaria.atomic import write_atomically
from gregaria.inference.fit.fitting import SAMPLING, chain_file
from gregaria.inference.fit.gathering import gather
from gregaria.inference.fit.phases import BURN_IN_DRAWS
from gregaria.inference.fit.problem import Problem
from gregaria.plan import load_study
from gregaria.runner import BUNDLED
from gregaria.runner.init import make_study
from gregaria.store import FolderStore
from gregaria.store.timer import Timer
from tests.files import posterior_at, record_at

CHAINS, DRAWS, THIN = 30, 40, 600
PROGRAMS = Path(sys.executable).parent
MPIEXEC = shutil.which("mpiexec", path=f"{PROGRAMS}{os.pathsep}{os.environ['PATH']}")
SCALE = {"mAv": 0.2, "fAv": 0.2, "mVar": 0.5, "fVar": 0.5}
CONFIG = {
    "census": "census.csv",
    "treatments": "treatments.csv",
    "only": ["calm6"],
    "model": {"moves_per_sample": 30, "burn_in_moves": 20, "statistics": list(SCALE), "scale": SCALE},
    "annealing": {"chains": CHAINS, "iterations": 200},
    # The budget pays for one round, which lasts a second or two.
    "sampling": {
        "chains": CHAINS,
        "draws": DRAWS,
        "thin": THIN,
        "budget": CHAINS * THIN * (DRAWS + BURN_IN_DRAWS),
        "learning_simulations": 10_000,
        "min_hit_rate": 0.2,
    },
    "joint": {"simulations": 10_000, "budget": 0, "chains": 2, "draws": 20, "most_thinning": 1},
    "jobs": {"checkpoint_seconds": 0.1},
}


def wait_for(condition, seconds=300):
    deadline = time.monotonic() + seconds
    while not (found := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.02)
    return found


def text_of(path):
    with contextlib.suppress(FileNotFoundError):
        return path.read_text()
    return ""


class TinyStudy:
    patience = 600  # seconds for a command

    def __init__(self, folder):
        self.folder = folder
        self.environment = os.environ | {"PATH": f"{PROGRAMS}{os.pathsep}{os.environ['PATH']}"}

    @classmethod
    def make(cls, folder):
        with contextlib.redirect_stdout(None):
            make_study(folder, "flies")
        (folder / "config.yaml").write_text(yaml.safe_dump(CONFIG))
        return cls(folder)

    def copy(self, folder):
        return TinyStudy(Path(shutil.copytree(self.folder, folder)))

    def config(self):
        return yaml.safe_load((self.folder / "config.yaml").read_text())

    def change(self, **sections):
        config = self.config()
        for key, value in sections.items():
            config[key] = config.get(key, {}) | value if isinstance(value, dict) else value
        (self.folder / "config.yaml").write_text(yaml.safe_dump(config))

    def load(self):
        with contextlib.chdir(self.folder):
            return load_study(self.config())

    def fitting(self):
        return next(iter(fittings_of(self.load()).values()))

    @contextlib.contextmanager
    def problem(self, timer=None):
        with contextlib.chdir(self.folder):
            yield Problem(self.fitting(), FolderStore(), timer or Timer(60))

    def gathered(self):
        with self.problem() as problem:
            return gather(problem)

    def posterior(self):
        return posterior_at(self.folder / "results" / f"posterior/{self.fitting().treatment}.nc")

    def chain_files(self, stage=SAMPLING):
        fitting = self.fitting()
        folder = fitting.stage_folder(stage)
        return [self.folder / "results" / chain_file(folder, n) for n in range(fitting.chain_count(stage))]

    def stage_folder(self, stage):
        return self.folder / "results" / self.fitting().stage_folder(stage)

    def chains(self, stage=SAMPLING):
        """As stored, with nothing redone: empty where a chain has no file."""
        return [
            record_at(path)["draws"] if path.exists() else np.empty(0) for path in self.chain_files(stage)
        ]

    def saved_draws(self):
        return sum(map(len, self.chains()))

    def forget(self, *stages):
        for stage in stages:
            shutil.rmtree(self.stage_folder(stage))

    def job(self, stage=SAMPLING, first=0, last=CHAINS - 1, ranks=1, seconds=0.1):
        """The command that the workflow would give."""
        write_atomically(self.folder / "fitting.json", self.fitting().to_json().encode())
        flags = f"--stage {stage} --fitting fitting.json --checkpoint-seconds {seconds} "
        flags += f"--markers {first}-{last}-{DRAWS}.done --ranks {ranks}"
        return [sys.executable, "-m", "gregaria.analyses.posteriors.chain_job", *flags.split()]

    def has_marker(self):
        return any(self.folder.glob("*.done"))

    def start(self, *command, **options):
        return subprocess.Popen(
            command,
            cwd=self.folder,
            env=self.environment,
            text=True,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            **options,
        )

    def run(self, *command, succeeds=True):
        process = self.start(*command)
        output = process.communicate(timeout=self.patience)[0]
        assert (process.returncode == 0) == succeeds, output
        return output

    def gregaria(self, *arguments, succeeds=True):
        return self.run(sys.executable, "-m", "gregaria", *arguments, succeeds=succeeds)

    def snakemake(self, *arguments):
        return self.run(sys.executable, "-m", "snakemake", "--snakefile", BUNDLED / "Snakefile", *arguments)

    def processes(self, module):
        """Those that run `python -m module` in this study's own folder."""
        found = []
        for process in psutil.process_iter(["cwd", "cmdline"]):
            words = process.info["cmdline"] or []
            if (
                process.info["cwd"] == str(self.folder)
                and words[:1] == [sys.executable]
                and module in words[:4]
            ):
                found.append(process)
        return found


def assert_same_chains(study, reference, stage=SAMPLING):
    for ours, theirs in zip(study.chains(stage), reference.chains(stage), strict=True):
        assert len(theirs) and ours.tobytes() == theirs.tobytes()


def assert_same_posterior(ours, theirs):
    for group in ("draws", "accepted", "predicted", "annealing"):
        as_bytes = [{k: v.tobytes() for k, v in getattr(each, group).items()} for each in (ours, theirs)]
        assert as_bytes[0] and as_bytes[0] == as_bytes[1]
