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


@app.command(context_settings=_WITH_SNAKEMAKE_FLAGS)
def submit(context: typer.Context) -> None:
    """Run the study on SLURM, from a job of its own, so that you can log out. Takes the same flags as run."""
    from gregaria.commands.submit import submit_controller

    raise typer.Exit(submit_controller(context.args))


@app.command(context_settings=_WITH_SNAKEMAKE_FLAGS)
def status(context: typer.Context) -> None:
    """Show each treatment's progress, and each failed job's cause and log. Takes the same flags as run."""
    from gregaria.commands.status import show_status

    show_status(context.args)


@app.command()
def stats(
    census: Path,
    treatments: Annotated[Path | None, typer.Option(help="The table of animals and patches.")] = None,
    min_group_size: Annotated[int | None, typer.Option(min=1, help="Smaller groups count as empty.")] = None,
) -> None:
    """Print each treatment's eleven transformed statistics as CSV."""
    from gregaria.commands.stats import print_statistics

    print_statistics(census, treatments, min_group_size)


@app.command(context_settings=_WITH_SNAKEMAKE_FLAGS)
def power(
    context: typer.Context,
    like: Annotated[str | None, typer.Option(help="The treatment to start from; else the first.")] = None,
    samples: Annotated[str | None, typer.Option(help="Such as 10,20,40.")] = None,
    animals: Annotated[
        str | None, typer.Option(help="Of each sex, as 6,10; or males+females, as 8+4.")
    ] = None,
    patches: Annotated[str | None, typer.Option(help="Such as 4,6.")] = None,
    values: Annotated[list[str] | None, typer.Option("--set", help="True values: a_ff=2,j_m=0.")] = None,
    difference: Annotated[list[str] | None, typer.Option(help="Between two arenas: a_ff=2.")] = None,
    replicates: Annotated[int, typer.Option(min=10, max=1000, help="Censuses of each design.")] = 40,
    simulations: Annotated[int, typer.Option(min=10**4, max=10**7, help="To fit each design.")] = 1_500_000,
    cores: Annotated[int, typer.Option(min=1)] = 2,
    out: Path = Path("results/power"),
) -> None:
    """Forecast how well other designs would pin each parameter, or detect a difference. Takes --config."""
    from gregaria.commands.power import Question, forecast_power, read_animals, read_sizes, read_values

    sizes = read_animals(animals), read_sizes("--patches", patches), read_sizes("--samples", samples)
    given = read_values("--set", values), read_values("--difference", difference)
    forecast_power(Question(*sizes, *given, replicates, simulations), like, cores, out, context.args)


def main() -> None:
    try:
        app()
    except (GregariaError, OSError) as error:
        sys.exit(f"Error: {error}")
