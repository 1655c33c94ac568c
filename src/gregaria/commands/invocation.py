"""The bundled workflow, and what Snakemake will make of the user's flags."""

import argparse
import io
import sys
from contextlib import chdir, redirect_stderr
from pathlib import Path
from typing import Any

import yaml
from snakemake.cli import parse_args, parse_config
from snakemake.exceptions import CliException, WorkflowError
from snakemake.utils import update_config

from gregaria.commands import BUNDLED, SLURM_PROFILE, own_or_bundled
from gregaria.errors import GregariaError
from gregaria.planning.study import Study, load_study


def snakemake_flags(flags: list[str]) -> list[str]:
    """`--profile slurm` means the study's profiles/slurm, or else the bundled one."""
    full = ["--snakefile", str(BUNDLED / "Snakefile")]
    for flag in flags:
        for part in flag.split("=", 1) if flag.startswith("--profile=") else [flag]:
            ours = full[-1] == "--profile" and part in ("slurm", SLURM_PROFILE)
            full.append(str(own_or_bundled(SLURM_PROFILE)) if ours else part)
    return full


def parse(flags: list[str]) -> argparse.Namespace:
    return parse_as_snakemake(snakemake_flags(flags))


def parse_as_snakemake(flags: list[str]) -> argparse.Namespace:
    chatter = io.StringIO()  # about the profiles, unless a flag is refused
    try:
        with redirect_stderr(chatter):
            return parse_args(flags)[1]
    except SystemExit:
        print(*chatter.getvalue().splitlines()[-1:], file=sys.stderr)
        raise
    except (CliException, WorkflowError, ValueError) as error:
        raise GregariaError(f"A flag is not understood: {error} `snakemake --help` describes them.") from None


def on_cluster(arguments: argparse.Namespace) -> bool:
    return arguments.executor not in (None, "local", "dryrun", "touch")


def open_study(arguments: argparse.Namespace) -> Study:
    config = read_config(arguments)
    with in_study(arguments):
        return load_study(config)


def in_study(arguments: argparse.Namespace) -> chdir:
    return chdir(arguments.directory or ".")


def read_config(arguments: argparse.Namespace) -> dict[str, Any]:
    """config.yaml, under any --configfile and --config."""
    config: dict[str, Any] = {}
    own = Path(arguments.directory or ".", "config.yaml")
    for path in [own] * (own.exists() or not arguments.configfile) + list(arguments.configfile or []):
        update_config(config, _read_yaml(Path(path)))
    try:
        update_config(config, parse_config(arguments.config))
    except ValueError as error:
        raise GregariaError(f"--config: {error}") from None
    return config


def _read_yaml(path: Path) -> dict[str, Any]:
    if not path.exists():
        raise GregariaError(
            f"There is no {path} here. Go to a study's folder, or make one with `gregaria init`."
        )
    try:
        with path.open("rb") as file:
            content = yaml.safe_load(file)
    except yaml.YAMLError as error:
        raise GregariaError(
            f"{path} is not valid YAML. Indent with spaces, and mend this place:\n{error}"
        ) from None
    if not isinstance(content, dict):
        raise GregariaError(f"{path} must hold lines such as `census: census.csv`.")
    return content
