"""The `gregaria` command. Each subcommand imports what it needs, so that `--help` answers at once."""

import sys
from pathlib import Path
from typing import Annotated, Literal

import typer

from gregaria.errors import GregariaError
from gregaria.exiting import skip_last_collection

app = typer.Typer(
    help="Infer the rules behind animal groups.",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
)
_WITH_SNAKEMAKE_FLAGS = {"allow_extra_args": True, "ignore_unknown_options": True}

_OF_THE_WORKFLOW = ("run", "check", "submit", "status", "power")


@app.callback()
def _refuse_windows(context: typer.Context) -> None:
    if sys.platform == "win32" and context.invoked_subcommand in _OF_THE_WORKFLOW:
        raise GregariaError(
            f"`gregaria {context.invoked_subcommand}` needs Linux or macOS. On Windows, type `wsl --install` "
            "and install gregaria inside WSL, or call `gregaria.fit` from Python."
        )


@app.command()
def init(
    folder: Path,
    example: Annotated[Literal["flies", "conflicts"], typer.Option(help="A census, or events.")] = "flies",
) -> None:
    """Make a study folder with synthetic data and a commented config.yaml."""
    from gregaria.runner.init import make_study

    make_study(folder, example)


@app.command(context_settings=_WITH_SNAKEMAKE_FLAGS)
def run(context: typer.Context) -> None:
    """Run the study in this folder. Snakemake's targets and flags follow: -n, --cores 2, --profile slurm."""
    from gregaria.runner.run import run_workflow

    raise typer.Exit(run_workflow(context.args))


@app.command(context_settings=_WITH_SNAKEMAKE_FLAGS)
def check(context: typer.Context) -> None:
    """Check the settings and tables, and forecast the cost. Takes the same flags as run."""
    from gregaria.runner.check import check_study

    check_study(context.args)


@app.command(context_settings=_WITH_SNAKEMAKE_FLAGS)
def submit(context: typer.Context) -> None:
    """Run the study on SLURM, from a job of its own, so that you can log out. Takes the same flags as run."""
    from gregaria.runner.submit import submit_controller

    raise typer.Exit(submit_controller(context.args))


@app.command(context_settings=_WITH_SNAKEMAKE_FLAGS)
def status(context: typer.Context) -> None:
    """Show each treatment's progress, and each failed job's cause and log. Takes the same flags as run."""
    from gregaria.runner.status import show_status

    show_status(context.args)


@app.command()
def stats(
    census: Annotated[Path | None, typer.Argument(help="Without it, this folder's study.")] = None,
    treatments: Annotated[Path | None, typer.Option(help="The table of animals and patches.")] = None,
    min_group_size: Annotated[int | None, typer.Option(min=1, help="Smaller groups count as empty.")] = None,
) -> None:
    """Print each treatment's eleven transformed statistics as CSV."""
    from gregaria.runner.stats import print_statistics

    print_statistics(census, treatments, min_group_size)


@app.command(context_settings=_WITH_SNAKEMAKE_FLAGS)
def power(
    context: typer.Context,
    like: Annotated[str | None, typer.Option(help="The treatment to start from; else the first.")] = None,
    arenas: Annotated[str | None, typer.Option(help="In each group, such as 4,8,16.")] = None,
    samples: Annotated[str | None, typer.Option(help="Of each arena, such as 10,20,40.")] = None,
    animals: Annotated[str | None, typer.Option(help="Of each sex, as 6,10; or as 8+4.")] = None,
    patches: Annotated[str | None, typer.Option(help="Such as 4,6.")] = None,
    values: Annotated[list[str] | None, typer.Option("--set", help="True values: a_ff=2,j_m=0.")] = None,
    difference: Annotated[list[str] | None, typer.Option(help="Between two groups: a_ff=2.")] = None,
    spread: Annotated[list[str] | None, typer.Option(help="SD between arenas: 0.2, or a_ff=0.2.")] = None,
    replicates: Annotated[int | None, typer.Option(help="Simulated studies of each design; else 40.")] = None,
    simulations: Annotated[int | None, typer.Option(help="To learn each design's likelihood.")] = None,
    out: Annotated[Path | None, typer.Option(help="For the tables and plot; else results/power.")] = None,
) -> None:
    """Forecast how many arenas and scans an effect needs. Takes the same flags as run."""
    from gregaria.runner.power import forecast_power

    flags = {"like": like, "arenas": arenas, "samples": samples, "animals": animals, "patches": patches}
    lists = {"set": values, "difference": difference, "spread": spread}
    given = {**flags, **lists, "replicates": replicates, "simulations": simulations}
    raise typer.Exit(forecast_power({k: v for k, v in given.items() if v is not None}, context.args, out))


def main() -> None:
    skip_last_collection()
    try:
        app()
    except (GregariaError, OSError) as error:
        sys.exit(f"Error: {error}")
