"""Proportions: an animal responds to the share of each sex among its companions, not to their number.

So `a_mf` is the pull on a male of purely female company, be it one female or ten.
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
    # The patch's counts include the animal itself. np.maximum spares a lone animal a division by zero.
    companions = np.maximum(patch.males + patch.females - 1, 1)
    male_stay = (p.a_mm * (patch.males - 1) + p.a_mf * patch.females) / companions
    female_stay = (p.a_fm * patch.males + p.a_ff * (patch.females - 1)) / companions - p.l_f
    return 1 / (1 + np.exp(male_stay)), 1 / (1 + np.exp(female_stay))
