"""The `gregaria` command. Each subcommand imports what it needs, so that `--help` answers at once."""

import sys
from pathlib import Path
from typing import Annotated, Literal

import typer

from gregaria.errors import GregariaError

app = typer.Typer(
    help="Infer the rules behind animal groups.",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
)
_WITH_SNAKEMAKE_FLAGS = {"allow_extra_args": True, "ignore_unknown_options": True}


@app.command()
def init(
    folder: Path,
    example: Annotated[Literal["flies", "conflicts"], typer.Option(help="A census, or events.")] = "flies",
) -> None:
    """Make a study folder with synthetic data and a commented config.yaml."""
    from gregaria.commands.init import make_study

    make_study(folder, example)


@app.command(context_settings=_WITH_SNAKEMAKE_FLAGS)
def run(context: typer.Context) -> None:
    """Run the study in this folder. Snakemake's targets and flags follow: -n, --cores 2, --profile slurm."""
    from gregaria.commands.run import run_workflow

    raise typer.Exit(run_workflow(context.args))


@app.command(context_settings=_WITH_SNAKEMAKE_FLAGS)
def check(context: typer.Context) -> None:
    """Check the settings and tables, and forecast the cost. Takes the same flags as run."""
    from gregaria.commands.check import check_study

    check_study(context.args)


@app.command()
def stats(
    census: Path,
    treatments: Annotated[Path | None, typer.Option(help="The table of animals and patches.")] = None,
    min_group_size: Annotated[int | None, typer.Option(min=1, help="Smaller groups count as empty.")] = None,
) -> None:
    """Print each treatment's eleven transformed statistics as CSV."""
    from gregaria.commands.stats import print_statistics

    print_statistics(census, treatments, min_group_size)


def main() -> None:
    try:
        app()
    except (GregariaError, OSError) as error:
        sys.exit(f"Error: {error}")
