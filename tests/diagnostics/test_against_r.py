from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from gregaria.diagnostics.autocorrelation import autocorrelation
from gregaria.diagnostics.density import density
from gregaria.diagnostics.gelman_rubin import gelman_rubin
from gregaria.errors import GregariaError

REFERENCE = Path(__file__).parents[1] / "data" / "r_reference"
VARIABLES = ["j_m", "l_f", "a_mf"]


def reference(name, case):
    table = pd.read_csv(REFERENCE / f"{name}.csv")
    return table[table["case"] == case]


def chains_of(case):
    return np.stack([rows[VARIABLES] for _, rows in reference("gelman_chains", case).groupby("chain")])


@pytest.mark.parametrize("autoburnin", [True, False])
@pytest.mark.parametrize("case", ["mixed", "stuck", "autocorrelated"])
def test_gelman_rubin_matches_coda(case, autoburnin):
    expected = reference("gelman_expected", case)
    expected = expected[expected["autoburnin"] == autoburnin].set_index("variable").loc[VARIABLES]
    found = gelman_rubin(chains_of(case), autoburnin)
    np.testing.assert_allclose(found.psrf, expected["point"], rtol=0, atol=1e-9)
    np.testing.assert_allclose(found.upper, expected["upper"], rtol=0, atol=1e-9)
    np.testing.assert_allclose(found.mpsrf, expected["mpsrf"], rtol=0, atol=1e-9)


def test_gelman_rubin_does_not_depend_on_units():
    chains = chains_of("stuck")
    assert gelman_rubin(chains * [1e-9, 1, 1e6]).mpsrf == pytest.approx(gelman_rubin(chains).mpsrf)


def test_a_constant_variable_has_no_psrf_and_spoils_no_other():
    chains = chains_of("mixed")
    expected = gelman_rubin(chains).psrf[1:]
    chains[..., 0] = 0.1
    found = gelman_rubin(chains)
    assert np.isnan(found.psrf[0]) and np.isnan(found.mpsrf)
    np.testing.assert_allclose(found.psrf[1:], expected)


@pytest.mark.parametrize("chains", [np.ones((1, 50, 2)), np.ones((4, 50)), np.full((3, 9, 2), np.nan)])
def test_gelman_rubin_refuses_what_it_cannot_judge(chains):
    with pytest.raises(GregariaError, match="gelman_rubin needs"):
        gelman_rubin(chains)


def test_autocorrelation_matches_acf():
    expected = reference("acf_expected", "autocorrelated").pivot(
        index="variable", columns="lag", values="acf"
    )
    found = autocorrelation(chains_of("autocorrelated")[0].T, 20)
    np.testing.assert_allclose(found, expected.loc[VARIABLES], rtol=0, atol=1e-9)


@pytest.mark.parametrize("case", ["unimodal", "bimodal", "bounded"])
def test_density_matches_r(case):
    expected = reference("density_expected", case)
    found = density(reference("density_samples", case)["value"].to_numpy())
    assert found.bandwidth == pytest.approx(expected["bw"].iloc[0], rel=1e-12)
    np.testing.assert_allclose(found.x, expected["x"], atol=1e-9)
    np.testing.assert_allclose(found.y, expected["y"], rtol=0, atol=0.002 * expected["y"].max())
