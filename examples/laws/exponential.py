"""Exponential leaving: each companion multiplies the rate of leaving, which has no ceiling.

Under the default law nobody leaves faster than at rate 1. Here repulsion can drive an animal off at once.
"""

import numpy as np

PRIORS = {
    "j_m": (-10, 10),
    "j_f": (-10, 10),
    "l_f": (-10, 10),
    "a_mm": (-10, 10),
    "a_mf": (-10, 10),
    "a_fm": (-10, 10),
    "a_ff": (-10, 10),
}


def join(p, arena):
    return np.exp(p.j_m), np.exp(p.j_f)


def leave(p, patch, arena):
    # The patch's counts include the animal itself.
    male_stay = p.a_mm * (patch.males - 1) + p.a_mf * patch.females
    female_stay = p.a_fm * patch.males + p.a_ff * (patch.females - 1) - p.l_f
    return np.exp(-male_stay), np.exp(-female_stay)
