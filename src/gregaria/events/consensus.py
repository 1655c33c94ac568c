"""One list of groups from many bases, with each group's stability and its support against chance."""

from collections import Counter
from collections.abc import Sequence

import numpy as np
import pandas as pd
from scipy.special import comb
from scipy.stats import binom

from gregaria.events.shuffling import shuffles
from gregaria.events.sparse_code import PAPER_SPARSITY, SparseCode

Group = tuple[int, ...]

SIGNIFICANCE = 0.05

_MEMBER_SHARE = 0.45  # of the vector's largest element
_VECTOR_SHARE = 0.2  # of the basis's largest element
_TRIAL_STARTS = 4
_TRIAL_SHUFFLES = 200


def leading_groups(basis: np.ndarray) -> list[Group]:
    """The individuals who stand out together in each vector that matters; two or more to a group.

    Unlike a count of largest elements, this needs no setting that depends on the number of individuals.
    """
    peaks = basis.max(axis=0)
    leading = basis[:, peaks >= _VECTOR_SHARE * peaks.max()]
    groups = {tuple(np.flatnonzero(vector >= _MEMBER_SHARE * vector.max()).tolist()) for vector in leading.T}
    return sorted(group for group in groups if len(group) > 1)


def fit_groups(events: np.ndarray, sparsity: float, seed: int, resample: bool = False) -> list[Group]:
    """The groups from one start, fitted to the events or to a bootstrap resample of them."""
    if resample:
        events = np.random.default_rng([seed, 1]).choice(events, len(events))
    return leading_groups(SparseCode(sparsity, seed).fit(events).basis)


def choose_group_sparsity(events: np.ndarray, sparsities: Sequence[float], seed: int) -> float:
    """The λ at which two starts share the most supported groups; the nearest to the paper's of equals.

    The λ that predicts best is often smaller, and spreads each group over several dense vectors.
    """
    candidates = sorted(sparsities, key=lambda sparsity: abs(np.log(sparsity / PAPER_SPARSITY)))
    seeds = np.random.default_rng(seed).integers(2**63, size=_TRIAL_STARTS).tolist()
    found = [
        Counter(group for start in seeds for group in fit_groups(events, sparsity, start))
        for sparsity in candidates
    ]
    groups = sorted(set().union(*found))
    supported = support(events, groups, _TRIAL_SHUFFLES, seed)["supported"].to_numpy()
    shared = [supported @ np.array([comb(counts[group], 2) for group in groups]) for counts in found]
    return candidates[int(np.argmax(shared))]


def consensus_table(
    events: np.ndarray,
    starts: Sequence[Sequence[Group]],
    resamples: Sequence[Sequence[Group]],
    min_stability: float,
    shuffle_count: int,
    seed: int,
) -> pd.DataFrame:
    """Groups that enough starts or resamples found exactly, supported ones first and then the most stable."""
    in_starts, in_resamples = (
        Counter(group for fit in fits for group in fit) for fits in (starts, resamples)
    )
    stability = {
        group: (in_starts[group] / len(starts), in_resamples[group] / len(resamples))
        for group in sorted(in_starts | in_resamples)
    }
    groups: list[Group] = []
    for group in sorted(stability, key=lambda group: -sum(stability[group])):
        if max(stability[group]) >= min_stability and not any(_is_variant(group, kept) for kept in groups):
            groups.append(group)
    table = pd.DataFrame(
        {
            "members": pd.Series(groups, dtype=object),
            "size": np.array([len(group) for group in groups], int),
            "stability_starts": [stability[group][0] for group in groups],
            "stability_resamples": [stability[group][1] for group in groups],
        }
    ).join(support(events, groups, shuffle_count, seed))
    return table.sort_values("supported", ascending=False, kind="stable", ignore_index=True)


def _is_variant(group: Group, other: Group) -> bool:
    return 2 * len(set(group) & set(other)) > len(set(group) | set(other))


def support(events: np.ndarray, groups: Sequence[Group], shuffle_count: int, seed: int) -> pd.DataFrame:
    """How often all of a group took part, against shuffles that keep frequencies and event sizes.

    The groups were picked for being common, so `p_shuffles` flatters them. `p_adjusted` is Bonferroni's bound
    over every set that could have been picked, with half the level for pairs, a quarter for triples, etc.
    Shuffles cannot reach so far into the tail, which is taken from a binomial with their mean: of the rarest
    member's events, how many hold all the others?
    """
    sizes = np.array([len(group) for group in groups], int)
    members = np.zeros((len(groups), sizes.max(initial=1)), int)
    for row, group in zip(members, groups, strict=True):
        row[:] = np.resize(group, len(row))  # repeating a member changes no count

    observed = _times_together(events, members)
    null = np.array(
        [_times_together(shuffled, members) for shuffled in shuffles(events, shuffle_count, seed)]
    )
    rarest = np.maximum(events.sum(axis=0, dtype=int)[members].min(axis=1), 1)
    tail = binom.sf(observed - 1, rarest, np.minimum((null.sum(axis=0) + 1) / shuffle_count / rarest, 1))
    adjusted = np.minimum(tail * comb(events.shape[1], sizes) * 2.0 ** (sizes - 1), 1)
    return pd.DataFrame(
        {
            "events_together": observed,
            "expected": null.mean(axis=0),
            "expected_sd": null.std(axis=0),
            "p_shuffles": ((null >= observed).sum(axis=0) + 1) / (shuffle_count + 1),
            "p_adjusted": adjusted,
            "supported": adjusted < SIGNIFICANCE,
        }
    )


def _times_together(events: np.ndarray, members: np.ndarray) -> np.ndarray:
    attendance = np.packbits(np.ascontiguousarray(events.T), axis=1)
    return np.bitwise_count(np.bitwise_and.reduce(attendance[members], axis=1)).sum(axis=1, dtype=int)
