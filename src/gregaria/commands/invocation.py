"""The bundled workflow, and what Snakemake will make of the user's flags."""

import argparse
from pathlib import Path
from typing import Any

import yaml
from snakemake.cli import parse_args, parse_config
from snakemake.utils import update_config

from gregaria.commands import BUNDLED
from gregaria.errors import GregariaError


def snakemake_flags(flags: list[str]) -> list[str]:
    """`--profile slurm` means the bundled profile, unless the study has a folder of that name."""
    full = ["--snakefile", str(BUNDLED / "Snakefile")]
    for flag in (
        part for flag in flags for part in (flag.split("=", 1) if flag.startswith("--profile=") else [flag])
    ):
        bundled = full[-1] == "--profile" and flag in ("slurm", "profiles/slurm") and not Path(flag).is_dir()
        full.append(str(BUNDLED / "profiles" / "slurm") if bundled else flag)
    return full


def parse(flags: list[str]) -> argparse.Namespace:
    return parse_args(snakemake_flags(flags))[1]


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
