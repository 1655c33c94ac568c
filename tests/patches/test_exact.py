"""Long-run behaviour against the solution of the generator matrix."""

from pathlib import Path

import numpy as np
import pytest
from scipy import stats

from gregaria import Arena, Law
from gregaria.lanes.keys import subkeys
from gregaria.lanes.seeds import key_of
from gregaria.patches.simulator import Simulator
from tests.patches.references import stationary

LAWS = Path(__file__).parents[2] / "examples" / "laws"
THETA = [-0.3, 0.4, -0.6, -0.7, 0.9, -0.4, 0.5]
RUNS = 2000
QUORUM = Law("""
import numpy as np
PRIORS = {"j": (-3, 3), "alone": (0.1, 3), "steepness": (0, 3), "quorum": (0.5, 5)}
def join(p, arena):
    return np.exp(p.j) / np.sqrt(arena.males + arena.females), 0.5
def leave(p, patch, arena):
    others = patch.males + patch.females
    others -= 1
    male = 1 / (1 + (others / p.quorum) ** p.steepness)
    return male, np.where(others == 0, p.alone, 1 / (1 + (patch.males - 1) ** 2))
""")
CASES = {
    "default": (Law.read(), THETA, Arena(3, 2, 3, 50)),
    "exponential": (Law.read(LAWS / "exponential.py"), THETA, Arena(3, 2, 3, 50)),
    "proportions": (Law.read(LAWS / "proportions.py"), 2 * np.array(THETA), Arena(3, 2, 3, 50)),
    "quorum": (QUORUM, [0.2, 2.0, 1.5, 1.2], Arena(3, 2, 3, 50)),
    "weights": (Law.read(), THETA, Arena(2, 2, 3, 50, patch_weights=(5, 1, 2))),
    "six patches": (Law.read(), THETA, Arena(2, 1, 6, 50)),
    "nine weighted patches": (Law.read(), THETA, Arena(1, 1, 9, 50, patch_weights=tuple(range(1, 10)))),
    "no males": (Law.read(LAWS / "proportions.py"), THETA, Arena(0, 5, 3, 50)),
    "no females": (Law.read(), THETA, Arena(5, 0, 3, 50)),
    # The same process as the default's but e^200 times slower, which only the wide kernel can follow.
    "frozen": (
        Law(Law.read().source.replace("1 / (1", "np.exp(0 * p.j_m - 200) / (1")),
        np.array(THETA) - [200, 200, 0, 0, 0, 0, 0],
        Arena(3, 2, 3, 50),
    ),
}


@pytest.mark.parametrize("case", CASES)
def test_occupancy_clock_and_share_of_moves_are_the_exact_ones(case):
    law, theta, arena = CASES[case]
    states, chances, totals = stationary(law, theta, arena)
    runs = Simulator(arena, law).run(np.tile(theta, (RUNS, 1)), subkeys(key_of(1, case), RUNS))

    def code(counts):
        return counts.reshape(-1, states[0].size) @ (states.max() + 1) ** np.arange(states[0].size)

    seen, times = np.unique(code(runs.counts), return_counts=True)
    assert set(seen) <= set(code(states))
    tally = dict(zip(seen, times, strict=True))
    observed, expected = np.array([tally.get(c, 0) for c in code(states)]), chances * times.sum()
    classes = np.where(expected >= 10, np.arange(len(states)), chances.argmax())
    pooled = [np.bincount(classes, values)[np.unique(classes)] for values in (observed, expected)]
    assert stats.chisquare(*pooled).pvalue > 1e-3

    male_rate, female_rate = chances @ totals
    moves = arena.moves_per_sample * arena.samples
    assert np.exp(runs.log_clock).mean() == pytest.approx(moves / (male_rate + female_rate), rel=2e-3)
    assert runs.male_share.mean() == pytest.approx(male_rate / (male_rate + female_rate), abs=1e-3)
