"""The workflow on one machine: what reruns, what it says, and what it survives."""

import csv
import os
import re
import shlex
import signal
import sys
import tomllib
from types import SimpleNamespace

import pytest
import yaml

import gregaria
from gregaria.analyses.posteriors.fittings import fittings_of
from gregaria.inference.fit.fitting import ANNEALING, SAMPLING
from gregaria.runner import BUNDLED, cli
from tests.cluster.slurms import held_still
from tests.cluster.studies import (
    SCALE,
    TinyStudy,
    assert_same_chains,
    assert_same_posterior,
    text_of,
    wait_for,
)

FITTING = {"pilot", "annealing", "tolerance", "sampling", "gather"}
POSTERIOR = "results/posterior/calm6.nc"
NAMES = {"calm6": "A/10", "calm10": "w¹¹¹⁸ 25°C", "plain6": "007", "plain10": "$(touch ran); y"}


def jobs_in(output):
    return {rule: int(count) for rule, count in re.findall(r"^ *(\w+) +(\d+)$", output, re.MULTILINE)}


def fitting_jobs(study, *flags):
    return FITTING & set(jobs_in(study.gregaria("run", "--dry-run", *flags)))


def edit_rows(path, edit):
    with path.open(newline="", encoding="utf-8") as file:
        heading, *rows = csv.reader(file)
    with path.open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows([heading, *edit(rows)])


@pytest.fixture(scope="module")
def finished_once(tmp_path_factory):
    study = TinyStudy.make(tmp_path_factory.mktemp("finished"))
    study.change(jobs={"ranks": 2})
    study.snakemake(POSTERIOR, "--cores", "2")
    return study


@pytest.fixture
def finished(finished_once, tmp_path):
    return finished_once.copy(tmp_path / "a study")


def test_two_ranks_under_mpiexec(finished, reference):
    assert_same_posterior(finished.posterior(), reference.expected)
    assert [text_of(log).count("15 chains") for log in finished.folder.glob("logs/*ing/*/*")] == [2, 2]


def test_report_packing_and_resources_rerun_no_chain(finished):
    finished.change(report={"title": "New"}, chains_per_job=7, jobs={"ranks": 1, "checkpoint_seconds": 5})
    assert not fitting_jobs(finished, "--profile", "slurm", "--set-resources", "sampling:mem_mb=9000")


def test_a_setting_or_a_count_reruns_what_it_affects(finished):
    assert fitting_jobs(finished, "--config", "sampling={draws: 45}") == {"sampling", "gather"}
    assert fitting_jobs(finished, "--config", "model={priors: {j_m: [-5, 5]}}") == FITTING - {"pilot"}

    def without_first_scan(treatment):
        def edit(rows):
            first = next(row[:2] for row in rows if row[0] == treatment)
            return [row for row in rows if row[:2] != first]

        edit_rows(finished.folder / "census.csv", edit)
        return fitting_jobs(finished)

    assert not without_first_scan("plain6")
    assert without_first_scan("calm6") == FITTING - {"pilot"}


def test_a_truncated_posterior_is_remade_from_its_chains(finished, reference):
    (path := finished.folder / POSTERIOR).write_bytes(path.read_bytes()[:5000])
    output = finished.gregaria("run", POSTERIOR)
    assert "is not as it was written" in output and FITTING & set(jobs_in(output)) == {"gather"}
    assert_same_posterior(finished.posterior(), reference.expected)


def test_a_new_treatment_moves_the_scale_and_the_note_pins_it(fresh):
    def add(scans):
        """A treatment made of calm6's first scans."""
        name = f"first{scans}"
        edit_rows(census, lambda rows: rows + [[name, *row[1:]] for row in rows[: 4 * scans]])
        edit_rows(treatments, lambda rows: [*rows, [name, *rows[0][1:]]])

    census, treatments = fresh.folder / "census.csv", fresh.folder / "treatments.csv"
    fresh.change(model={"scale": "census"})
    for scans in range(5, 9):
        add(scans)
    earlier = fresh.fitting()
    fresh.gregaria("run", POSTERIOR)
    add(9)
    assert fresh.fitting().stage_name(SAMPLING) != earlier.stage_name(SAMPLING)

    lines = re.search(r"under `model:` in config.yaml:\n(.*\n.*)", fresh.gregaria("check"))[1]
    fresh.change(model=yaml.safe_load(lines))
    assert set(fresh.config()["model"]["scale"]) == set(SCALE)
    assert fresh.fitting().stage_name(SAMPLING) == earlier.stage_name(SAMPLING)
    assert "pin the earlier scale" not in fresh.gregaria("check")


def test_the_forecast_has_a_job_for_each_chain_only_on_a_cluster(fresh):
    here, there = (
        fresh.gregaria("check", *flags) for flags in (["--jobs", "1", "-c1"], ["--profile", "slurm"])
    )
    assert [jobs_in(output)["annealing"] for output in (here, there)] == [1, 30]
    typical, most = map(float, re.search(r"Core-hours: typically (\S+), and at most (\S+)\.", there).groups())
    assert 0 < typical <= most and "Disk: typically" in there


def test_a_machine_with_treatments_to_spare_runs_one_job_for_each(fresh):
    fresh.change(only=["calm6", "calm10", "plain6"])
    assert fitting_jobs(fresh, "-c1") == {"gather"}
    for flags in (["-c2"], ["-c1", "--config", "chains_per_job=2"], ["-j1", "--profile", "slurm"]):
        assert fitting_jobs(fresh, *flags) >= {"annealing", "tolerance", "sampling", "gather"}


def test_a_failed_treatment_is_explained_and_the_others_finish(sampled):
    sampled.change(only=["calm6", "plain6"])
    unwritable = (
        sampled.folder
        / "results"
        / fittings_of(sampled.load())["plain6"].stage_folder(ANNEALING)
        / "chain-000.h5"
    )
    unwritable.mkdir(parents=True)
    for output in (sampled.gregaria("run", "posteriors", "-c2", succeeds=False), sampled.gregaria("status")):
        assert re.search(r"^calm6 +finished, .*calm6.nc$", output, re.MULTILINE)
        assert re.search(r"^plain6 .*FAILED$", output, re.MULTILINE)
        log = re.search(r"1 annealing job failed: .*Is a directory.*\n +log: (.*)", output)[1]
        assert "Is a directory" in text_of(sampled.folder / log)
        assert "CalledProcessError" not in output


def test_a_run_stopped_then_killed_outright_carries_on(tuned, reference):
    def start_and_hold():
        run = tuned.start(sys.executable, "-m", "gregaria", "run", POSTERIOR, "-c1", process_group=0)
        logs = tuned.folder / "logs/sampling"
        wait_for(lambda: "from:" in "".join(map(text_of, logs.rglob("*.log"))))
        (job,) = tuned.processes("gregaria.analyses.posteriors.chain_job")
        job.suspend()
        next(logs.rglob("*.log")).unlink()
        return run, job

    tuned.change(jobs={"checkpoint_seconds": 3600})
    run, job = start_and_hold()
    os.killpg(run.pid, signal.SIGINT)  # as Ctrl-C does
    wait_for(lambda: list(tuned.folder.glob(".snakemake/snapshots/*/stopped")))
    job.resume()
    output = run.communicate(timeout=60)[0]
    assert "The run was stopped" in output and not re.search("Error|fail|Traceback", output, re.IGNORECASE)
    wait_for(lambda: tuned.saved_draws() and not tuned.processes("gregaria.analyses.posteriors.chain_job"))

    run, job = start_and_hold()
    assert re.fullmatch(
        r"Error: This study is running already, as process \d+ on .*status`.\n",
        tuned.gregaria("run", POSTERIOR, "-c1", succeeds=False),
    )
    assert "running already" in tuned.gregaria("run", "--unlock", succeeds=False)
    run.kill()
    for process in (*tuned.processes("snakemake"), job):
        process.kill()
    run.communicate()
    assert list(tuned.folder.glob(".snakemake/locks/*"))
    tuned.gregaria("run", POSTERIOR, "-c1")
    assert_same_chains(tuned, reference)


def test_ctrl_c_while_snakemake_starts_is_no_crash(fresh):
    run = fresh.start(sys.executable, "-m", "gregaria", "run", process_group=0)
    wait_for(lambda: fresh.processes("snakemake"))
    os.killpg(run.pid, signal.SIGINT)
    assert not re.search("Error|fail|Traceback", run.communicate(timeout=120)[0], re.IGNORECASE)
    assert run.returncode == 130 and not fresh.processes("snakemake")


def test_treatments_finish_one_after_another_and_idle_cores_are_lent(fresh):
    names = ["calm6", "calm10", "plain6"]
    fresh.change(only=names, annealing={"chains": 2}, sampling={"chains": 2, "budget": 5000, "thin": 20})
    fresh.change(sampling={"epsilon": 20}, chains_per_job=2)
    posteriors = [f"results/posterior/{name}.nc" for name in fittings_of(fresh.load())]
    run = fresh.start(sys.executable, "-m", "gregaria", "run", *posteriors[:2], "-c1")
    assert run.communicate(timeout=600) and run.returncode == 0
    logs = sorted(fresh.folder.glob("logs/**/*.log"), key=lambda log: log.stat().st_mtime)
    first, second, _ = fittings_of(fresh.load())
    assert [re.search("|".join(names), str(log.relative_to(fresh.folder)))[0] for log in logs] == [
        first
    ] * 4 + [second] * 4

    run = fresh.start(
        sys.executable, "-m", "gregaria", "run", posteriors[2], "-c3", "--config", "chains_per_job=2"
    )
    (job,) = wait_for(lambda: fresh.processes("gregaria.runner.job"))
    with held_still(job):
        wait_for(lambda: [*map(text_of, fresh.folder.glob(".snakemake/snapshots/*/cores"))] == ["3"])
    assert run.communicate(timeout=600) and run.returncode == 0


@pytest.mark.parametrize("setting", ["ranks", "batch_minutes"])
def test_an_absurd_count_is_refused(fresh, setting):
    fresh.change(jobs={setting: 10**9})
    with pytest.raises(gregaria.GregariaError, match=setting):
        fresh.load()


def test_absurd_limits_are_no_limits_and_a_mistyped_target_is_named(fresh):
    fresh.change(chains_per_job=10**9, jobs={"checkpoint_seconds": 10**9, "max_minutes": 10**9})
    assert jobs_in(fresh.gregaria("run", "-n", "--profile", "slurm", "--jobs", str(10**9)))["annealing"] == 1
    output = fresh.gregaria("run", "posterior", succeeds=False)
    assert "no target `posterior`. Did you mean `posteriors`?" in output


@pytest.mark.parametrize("command", ["run", "check", "submit", "status"])
def test_on_windows_the_workflows_commands_point_to_wsl(command, monkeypatch):
    monkeypatch.setattr(cli, "sys", SimpleNamespace(platform="win32", exit=sys.exit))
    monkeypatch.setattr(sys, "argv", ["gregaria", command])
    with pytest.raises(SystemExit, match="wsl --install"):
        cli.main()


def test_sixteen_cold_jobs_with_awkward_names_and_nothing_writable_but_the_study(
    fresh, tmp_path, with_own_mounts
):
    for table in ("census.csv", "treatments.csv"):
        edit_rows(fresh.folder / table, lambda rows: [[NAMES.get(row[0], row[0]), *row[1:]] for row in rows])
    small = {"chains": 2, "budget": 5000, "thin": 20, "epsilon": 20}
    fresh.change(only=list(NAMES.values()), chains_per_job=2, annealing={"chains": 8}, sampling=small)
    (home := tmp_path / "home").mkdir()
    read_only = shlex.join(
        [str(home), sys.prefix, gregaria.__path__[0], str((BUNDLED / "Snakefile").resolve().parent)]
    )
    script = f"""
        for folder in {read_only}; do
            mount --bind "$folder" "$folder"
            mount -o remount,bind,ro "$folder"
        done
        unset GREGARIA_CACHE XDG_CACHE_HOME XDG_CONFIG_HOME
        HOME={shlex.quote(str(home))} gregaria run posteriors --cores 16
    """
    output = fresh.run(*with_own_mounts, script)
    assert jobs_in(output)["annealing"] == 16 and list(fresh.folder.glob(".gregaria/compiled/*.bin"))
    with (fresh.folder / "results/tables/convergence.csv").open(encoding="utf-8-sig") as table:
        assert {row["treatment"] for row in csv.DictReader(table)} == set(NAMES.values())
    assert not (fresh.folder / "ran").exists()


def test_the_conda_environment_has_every_library_that_jobs_use():
    root = (BUNDLED / "Snakefile").resolve().parent
    needed = tomllib.loads((root / "pyproject.toml").read_text())["project"]["dependencies"]
    environment = yaml.safe_load((root / "envs/gregaria.yaml").read_text())
    listed = {entry.split("=")[0].removesuffix("-base") for entry in environment["dependencies"]}
    controller_only = {"snakemake", "snakemake-executor-plugin-slurm", "psutil", "typer"}
    assert {re.match(r"[\w-]+", entry)[0] for entry in needed} - listed <= controller_only
    assert environment["channels"] == ["conda-forge"]
