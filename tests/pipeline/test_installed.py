"""What a user gets from the wheel, and from the manual's Python."""

import re
import subprocess
import sys
import zipfile

from tests.cluster.studies import TinyStudy
from tests.conftest import ROOT


def test_the_wheel_carries_a_workflow_that_plans_both_examples(tmp_path):
    subprocess.run(
        [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path], cwd=ROOT, check=True
    )
    [wheel] = tmp_path.glob("*.whl")
    zipfile.ZipFile(wheel).extractall(tmp_path / "site")
    for example, rule in (("flies", "annealing"), ("conflicts", "event_split")):
        (tmp_path / example).mkdir()
        study = TinyStudy(tmp_path / example)
        study.environment["PYTHONPATH"] = str(tmp_path / "site")
        study.gregaria("init", ".", "--example", example)
        plan = study.gregaria("run", "--dry-run")
        assert rule in plan and str(tmp_path / "site") in plan


def test_the_manuals_python_runs(capsys):
    [code] = re.findall(r"```python\n(.*?)```", (ROOT / "docs" / "python.md").read_text(), re.DOTALL)
    exec(code, {})
    assert "mAv" in capsys.readouterr().out
