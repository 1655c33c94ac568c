"""Files as version 1 of each format wrote them. They are never remade: later releases must open them."""

import tarfile

import arviz
import h5py
import numpy as np
import pytest

import gregaria
from gregaria.analyses.joint.posterior import read_posterior
from gregaria.analyses.joint.sampler.chain import Chain
from gregaria.events.workflow.records import read_event_matrix, read_frames, read_timeline
from gregaria.inference.chains import EPSILON, PARAMETERS
from gregaria.jobs.ledger import all_receipts, altered_files
from gregaria.jobs.superseding import supersede_outdated
from gregaria.plan import Plan, load_study
from gregaria.store import FolderStore
from tests.conftest import ROOT
from tests.files import at, posterior_at, record_at, table_at

SAMPLES = ROOT / "tests" / "data" / "format_1"


@pytest.fixture(scope="module")
def posterior():
    return posterior_at(SAMPLES / "posterior.nc")


def test_a_posterior_opens_here_and_in_arviz(posterior):
    assert (posterior.fit.treatment, posterior.fit.epsilon) == ("calm6", 12.323832685774121)
    assert posterior.draws["j_m"][0, -1] == 0.8438331919104642
    assert (posterior.predicted["mAv"][1, 0], posterior.observed["mAv"]) == (1.171875, 1.078125)
    opened = arviz.from_netcdf(SAMPLES / "posterior.nc")
    assert opened.posterior.attrs["format_version"] == 1
    assert opened.posterior["a_ff"].to_numpy().tolist() == posterior.draws["a_ff"].tolist()


def test_a_fits_records_open_and_agree_with_its_posterior(posterior):
    pilot, annealed, tolerance, sampled, checkpoint = (
        record_at(SAMPLES / f"{name}.h5")
        for name in ("pilot", "annealing_chain", "tolerance", "sampling_chain", "checkpoint")
    )
    assert set(posterior.fit.scale.values()) <= set(pilot["spread"])
    assert annealed["draws"][:, EPSILON].tolist() == posterior.annealing["epsilon"][0].tolist()
    assert tolerance["epsilon"] == posterior.fit.epsilon
    assert sampled["draws"][-10:, PARAMETERS].tolist() == posterior.draws["j_m"][0].tolist()
    assert checkpoint["results"].shape == (3, 11)


def test_event_records_open():
    assert read_event_matrix(*at(SAMPLES / "event_matrix.h5")).to_dict("index") == {
        "first": {"03": 1, "3": 0, "Zoë": 1},
        "02": {"03": 0, "3": 1, "Zoë": 1},
    }
    [group] = read_frames(*at(SAMPLES / "event_tables.h5"))["event_groups"].to_dict("records")
    assert group == {"members": "03 + Zoë", "stability": 0.75, "supported": True}


def test_a_table_opens():
    table = table_at(SAMPLES / "table.csv").fillna(-1)
    assert table.to_numpy().tolist() == [["=1+1", 0.5, True], ["007", -1, False]]


@pytest.fixture
def stored_study(tmp_path):
    """A whole study with events, variants, an experiment and validations, less its page and most figures."""
    with tarfile.open(SAMPLES / "study.tar.xz") as files:
        files.extractall(tmp_path)
    return tmp_path


def test_a_whole_study_opens(stored_study):
    results, folder = gregaria.load(stored_study), stored_study / "results"
    assert set(results.tables) == {path.stem for path in folder.glob("[tv]a[bl]*/*.csv")}
    assert {"summary", "variants", "experiments", "recovery", "event_groups"} <= set(results.tables)
    assert set(results.tables["event_moments"]["individual"]) == {"03", "3", "Zoë", "NA", "e"}
    assert sorted(results.posteriors) == ["calm10", "calm6"] and results.joint is None
    means = results.tables["summary"].query("model == 'full'").set_index(["treatment", "parameter"])["mean"]
    for name, posterior in results.posteriors.items():
        assert float(posterior.posterior["a_mf"].mean()) == pytest.approx(means[name, "a_mf"])
        assert posterior.annealing["epsilon"].shape[0] == 4
        assert gregaria.simulate(posterior).shape == (20, 11)


def test_a_run_moves_the_whole_study_aside_where_it_still_opens(stored_study, monkeypatch):
    monkeypatch.chdir(stored_study)
    store = FolderStore()
    before = {name: store.read(name) for name in store.names() if not name.startswith("chains/")}
    config = {"census": "census.csv", "treatments": "treatments.csv"}
    supersede_outdated(Plan(load_study(config), store).ledger)
    [aside] = map(FolderStore, (store.folder / "superseded").iterdir())
    assert {name: aside.read(name) for name in aside.names()} == before
    assert len(gregaria.load(aside.folder).posteriors) == 2


def test_a_posterior_of_a_later_format_is_refused(stored_study):
    with h5py.File(stored_study / "results/posterior/calm6.nc", "r+") as file:
        file["posterior"].attrs["format_version"] = [1000]
    with pytest.raises(gregaria.GregariaError, match=r"calm6.nc is in format 1000.*Upgrade"):
        gregaria.load(stored_study).posteriors.keys()


@pytest.fixture
def joint_study(tmp_path):
    """A study with the joint model, a network and receipts, less most of its work."""
    with tarfile.open(SAMPLES / "joint_study.tar.xz") as files:
        files.extractall(tmp_path)
    return tmp_path / "results"


def test_a_joint_posterior_opens_and_agrees_with_its_table(joint_study):
    results, posterior = gregaria.load(joint_study), read_posterior(*at(joint_study / "joint/posterior.nc"))
    assert posterior.treatments == ["calm6", "plain6", "fierce6"] and posterior.knees["a_mm"] == 0.3
    assert results.joint.posterior["j_m"].shape == (2, 20, 3)
    change = posterior.line_at({"aggression": 3}) - posterior.line_at({"aggression": 1})
    estimates = results.tables["effects"].query("term == 'aggression'").set_index("quantity")["estimate"]
    assert np.median(change, axis=(0, 1)) == pytest.approx(estimates[posterior.parameters], abs=1e-3)


def test_the_joint_models_work_and_an_importance_chain_open(joint_study):
    work, fit = joint_study / "chains/_joint", joint_study / "chains/calm6"
    chain, thinned = Chain.restored(record_at(work / "chain-0.h5")), record_at(work / "thinned-2.h5")
    assert thinned["positions"][0, :10].tolist() == chain.positions[1::2].tolist()
    likelihood = record_at(work / "refined-0.h5")
    assert likelihood["mixing"].shape == (128, 64) and likelihood["offsets"].shape == (2, 2, 64)
    tolerance, sampled = (record_at(*fit.glob(name)) for name in ("tolerance-*/result.h5", "sampling-*/*.h5"))
    posterior = posterior_at(joint_study / "posterior/calm6.nc")
    assert tolerance["hold"] > 0 and tolerance["epsilon"] == posterior.fit.epsilon
    assert sampled["draws"][10:, PARAMETERS].tolist() == posterior.draws["j_m"][0].tolist()


def test_receipts_and_a_timeline_open(joint_study):
    store = FolderStore(joint_study)
    receipt = all_receipts(store)["joint_posterior"]
    assert "joint/posterior.nc" in receipt.files and not altered_files(store, receipt)
    timeline, individuals = read_timeline(store, "events/timeline.h5")
    assert timeline.events.shape == (400, 20) and "m01" in individuals
