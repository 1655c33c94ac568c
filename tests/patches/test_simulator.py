from dataclasses import replace

import numpy as np
import pytest

from gregaria import STATISTICS, Arena, GregariaError, Law, simulate
from gregaria.lanes.keys import subkeys
from gregaria.lanes.seeds import key_of
from gregaria.patches.simulator import Simulator
from gregaria.patches.statistics import measure
from tests.patches import references

ARENA = Arena(20, 16, 4, 9, gaps=(4,))
NAMES = Law.read().parameters
RANDOM = np.random.default_rng(0)
THETA, KEYS = RANDOM.uniform(-10, 10, (300, 7)), subkeys(key_of(0), 300)
PACES = RANDOM.uniform(0, np.log(200), (300, 1))


def everything(simulator, theta, keys):
    runs = simulator.run(theta, keys)
    return np.column_stack(
        [runs.measures, runs.log_clock, runs.male_share, runs.counts.reshape(len(keys), -1)]
    )


@pytest.mark.parametrize("paced", [False, True])
def test_a_row_depends_on_its_theta_and_key_alone(paced):
    simulator = Simulator(ARENA, columns=NAMES + ["log_pace"] * paced)
    theta = np.hstack([THETA, PACES]) if paced else THETA
    together = everything(simulator, theta, KEYS)
    assert (together[:, 13] > 80).any()  # some rows took the wide kernel
    order = np.random.default_rng(1).permutation(300)[:170]
    np.testing.assert_array_equal(everything(simulator, theta[order], KEYS[order]), together[order])
    alone = [everything(simulator, theta[[row]], KEYS[[row]])[0] for row in range(300)]
    np.testing.assert_array_equal(alone, together)


def test_seeds_repeat_and_differ():
    first = simulate(THETA, ARENA, seed=1)
    np.testing.assert_array_equal(simulate(THETA[:70], ARENA, seed=1), first[:70])
    assert (simulate(THETA, ARENA, seed=2) != first).any(axis=1).mean() > 0.5  # frozen arenas can end alike


def test_fixed_and_tied_parameters_take_their_values():
    theta = THETA.copy()
    theta[:, 2], theta[:, 4] = -1.5, theta[:, 6]
    free = ["a_ff", "j_m", "j_f", "a_mm", "a_fm"]
    simulator = Simulator(ARENA, columns=free, fixed={"l_f": -1.5}, tied={"a_mf": "a_ff"})
    np.testing.assert_array_equal(
        simulator.summarise(theta[:, [NAMES.index(name) for name in free]], KEYS),
        Simulator(ARENA).summarise(theta, KEYS),
    )


@pytest.mark.parametrize("smallest", [1, 2, 5])
def test_small_groups_count_as_empty_in_simulated_and_observed_counts_alike(smallest):
    arena = replace(ARENA, min_group_size=smallest)
    seen, everyone = Simulator(arena).run(THETA, KEYS), Simulator(ARENA).counts(THETA, KEYS)
    np.testing.assert_array_equal(seen.counts, everyone * (everyone.sum(axis=2, keepdims=True) >= smallest))
    np.testing.assert_allclose(seen.statistics, references.statistics(seen.counts), atol=1e-9)
    observed = [list(measure(counts, arena).values()) for counts in everyone[:20]]
    np.testing.assert_allclose(seen.measures[:20], observed, atol=1e-12)


def test_the_statistics_of_an_absent_sex_are_missing():
    present = ~np.isnan(simulate(THETA, Arena(0, 6, 4, 5)))
    assert (present == np.isin(STATISTICS, ["fAv", "fAvSD", "fVar", "fPerF"])).all()


def test_a_large_arena_keeps_count_of_its_animals():
    eager = np.array([[10, 10, -10, 0, 0, 0, 0.0]])
    counts = Simulator(Arena(255, 255, 13, 3)).run(eager, KEYS[:1]).counts[0]
    assert (counts.sum(axis=2) >= 254).all()
    assert (counts.sum(axis=2) <= 255).all()
    assert (counts.sum(axis=(0, 1)) > 0).all()


def test_a_patch_can_hold_every_animal():
    arena = Arena(255, 255, 3, 3, patch_weights=(1e-9, 1, 1e-9))
    counts = Simulator(arena).run([[10, 10, 0, 1, 1, 1, 1]], KEYS[:1]).counts
    assert (counts == [0, 255, 0]).all()


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"males": 256}, "males"),
        ({"females": 2.5}, "females"),
        ({"males": 0, "females": 0}, "at least one animal"),
        ({"patches": 1}, "patches"),
        ({"patches": 65}, "patches"),
        ({"samples": 1001}, "samples"),
        ({"samples": 1000, "moves_per_sample": 1000}, "moves"),
        ({"patch_weights": (1, 2, 3)}, "patch_weights"),
        ({"patch_weights": (1, 2, 3, 0)}, "patch_weights"),
    ],
)
def test_arenas_past_a_limit_are_refused(change, message):
    with pytest.raises(GregariaError, match=message):
        replace(ARENA, **change)


@pytest.mark.parametrize("theta", [np.zeros((2, 6)), np.full((2, 7), np.nan), np.full((2, 7), np.inf)])
def test_bad_parameters_are_refused(theta):
    with pytest.raises(GregariaError, match="theta"):
        simulate(theta, ARENA)
