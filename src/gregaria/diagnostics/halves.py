"""The mirrored halves of the posterior: mfHigh, where a_mf > a_fm, and mfLow (Foley et al. 2015, §1.5)."""

from collections.abc import Mapping

import numpy as np

from gregaria.diagnostics.convergence import judge

FULL, HIGH, LOW = MODELS = ("full", "mfHigh", "mfLow")
FEWEST_TO_DESCRIBE = 100  # draws in a half
HALF_ESS_NEEDED = 400  # in the bulk. Nothing is drawn or claimed from a half with less.
WEIGHT_WORTH_READING = 0.1


def mirrored_pair(draws: Mapping[str, np.ndarray], tied: Mapping[str, str]) -> tuple[str, str] | None:
    """The fitted parameters that hold a_mf and a_fm, if there are two."""
    a_mf, a_fm = tied.get("a_mf", "a_mf"), tied.get("a_fm", "a_fm")
    return (a_mf, a_fm) if a_mf != a_fm and a_mf in draws and a_fm in draws else None


def split(draws: Mapping[str, np.ndarray], tied: Mapping[str, str]) -> dict[str, np.ndarray]:
    """For each model, which (chain, draw) belong to it."""
    members = {FULL: np.ones(next(iter(draws.values())).shape, bool)}
    if pair := mirrored_pair(draws, tied):
        high = draws[pair[0]] > draws[pair[1]]
        members |= {HIGH: high, LOW: ~high}
    return members


def halves_are_readable(draws: Mapping[str, np.ndarray], tied: Mapping[str, str]) -> bool:
    """Whether each half that holds much of the mass has enough effective draws to describe."""
    halves = [
        even_chains(members)
        for members in split(draws, tied).values()
        if WEIGHT_WORTH_READING <= members.mean() < 1
    ]
    return all(
        judge({name: values[even] for name, values in draws.items()}).ess_bulk >= HALF_ESS_NEEDED
        for even in halves
    )


def even_chains(members: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """An index that makes a (chain, draw) array of a half, in which chains spend unequal times.

    Chains are cut to the length that keeps the most draws in two or more of them; shorter ones are left out.
    """
    lengths = members.sum(axis=1)
    descending = np.sort(lengths)[::-1]
    kept = descending * np.arange(1, len(lengths) + 1)
    kept[0] = 0
    length = descending[kept.argmax()] if kept.any() else 0
    chains = np.flatnonzero(lengths >= max(length, 1))
    draws = np.argsort(~members[chains], axis=1, kind="stable")[:, :length]
    return chains[:, None], draws
