"""A stranger's first hour: the tutorial as written, from a wheel, in an empty home folder."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

from gregaria.caching import cache_home
from tests.conftest import ROOT
from tests.files import table_at

# A wider tolerance than the default takes a quarter of the time.
QUICK_JOINT = {"simulations": 10_000, "budget": 0, "chains": 2, "draws": 20, "most_thinning": 1}
QUICK_SAMPLING = {"min_hit_rate": 0.15, "learning_simulations": 200_000}
ONLY = ["calm6", "fierce6"]
QUICK_RUN = f'gregaria run --config "sampling={QUICK_SAMPLING}" "joint={QUICK_JOINT}" "only={ONLY}"'
CONFLICTS = "gregaria init ../fights --example conflicts && cd ../fights && gregaria run"


def examples_in(page, language):
    return re.findall(f"```{language}\n(.*?)```", (ROOT / "docs" / page).read_text(), re.DOTALL)


@pytest.mark.longest
def test_the_tutorial_and_both_examples_run_from_a_wheel(tmp_path):
    build = [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path]
    subprocess.run(build, cwd=ROOT, check=True)
    [wheel] = tmp_path.glob("*.whl")
    steps = "".join(examples_in("tutorial.md", "sh")).replace("PATH_OF_THE_CHECKOUT", wheel.name)
    environment = {
        name: value for name, value in os.environ.items() if not name.startswith(("PYTHON", "XDG"))
    }
    environment |= {"HOME": str(tmp_path), "PATH": f"{Path(sys.executable).parent}:{os.defpath}"}
    environment["GREGARIA_CACHE"] = str(cache_home())  # Other tests start cold.
    environment["PIP_COMPILE"] = "false"  # Few of the installed modules are ever imported.
    done = subprocess.run(
        ["bash", "-ec", steps.replace("gregaria run", QUICK_RUN) + CONFLICTS],
        cwd=tmp_path,
        env=environment,
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stdout[-3000:] + done.stderr[-3000:]
    assert done.stdout.count("  converged (R-hat") == len(ONLY)
    assert done.stdout.count("; the model fits") >= len(ONLY) - 1  # the checks allow a false alarm
    assert "a_ff" in (tmp_path / "my-study" / "results" / "report.html").read_text()
    groups = table_at(tmp_path / "fights" / "results" / "tables" / "event_groups.csv")
    assert groups["supported"].sum() == 4


def test_the_manuals_python_runs(capsys):
    [code] = examples_in("python.md", "python")
    exec(code, {})
    assert "fAv" in capsys.readouterr().out


def test_the_tutorials_notebook_runs(monkeypatch, capsys):
    monkeypatch.chdir(ROOT / "examples" / "flies")
    [code] = examples_in("tutorial.md", "python")
    exec(code.replace("targets=", "joint=QUICK_JOINT, targets="), {"QUICK_JOINT": QUICK_JOINT})
    assert re.search(r"estimate +-?\d.*trusted +False", capsys.readouterr().out, re.DOTALL)
