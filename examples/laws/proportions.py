"""Proportions: an animal responds to the share of each sex that is on its patch, not to their number.

So `a_mf` is the pull on a male of all the arena's females together, however many they are.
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
    # np.maximum spares an arena without one sex a division by zero.
    males, females = np.maximum(arena.males, 1), np.maximum(arena.females, 1)
    # The patch's counts include the animal itself.
    male_stay = p.a_mm / males * (patch.males - 1) + p.a_mf / females * patch.females
    female_stay = p.a_fm / males * patch.males + p.a_ff / females * (patch.females - 1) - p.l_f
    return 1 / (1 + np.exp(male_stay)), 1 / (1 + np.exp(female_stay))
