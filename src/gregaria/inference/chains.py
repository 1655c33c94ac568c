"""A group of chains, whichever sampler moves them.

A chain's random numbers follow from its key and a count of its own, and its state holds all that it needs to
carry on. So it comes out the same however it is packed or interrupted.
"""

from collections.abc import Callable
from functools import cache
from typing import Any, NamedTuple, Protocol

import numpy as np

from gregaria.lanes.arrays import copy
from gregaria.lanes.compiling import compiled

# A state is a row of these, then the parameters, then the statistics with which they were accepted.
ITERATION, SIMULATIONS, ACCEPTANCES, EPSILON, HELD_UNTIL, DISTANCE, PARAMETERS = range(7)


class Chains(NamedTuple):
    keys: np.ndarray  # (chain,)
    states: np.ndarray  # (chain, column)
    draws: np.ndarray  # (chain, draw, column): the state after every `thin` iterations
    discarded: np.ndarray  # (chain,): simulations made ahead and not used. Only these depend on the packing


class Sampler(Protocol):
    """A NamedTuple, so that compiled code can take it."""

    @property
    def thin(self) -> int: ...

    @property
    def values(self) -> tuple[Any, ...]:
        """All the numbers that decide its draws."""

    @staticmethod
    def loop() -> Callable[..., bool]:
        """The function that `advance` compiles and calls."""


def start_chains(keys: np.ndarray, starts: np.ndarray, draws: int) -> Chains:
    """`starts` has the columns of a state from DISTANCE on."""
    states = np.column_stack([np.zeros((len(keys), DISTANCE)), starts])
    return Chains(keys, states, np.zeros((len(keys), draws, states.shape[1])), np.zeros(len(keys), np.int64))


def advance(simulator: Any, sampler: Sampler, chains: Chains, batches: int) -> bool:
    """Run up to so many batches of simulations. True once every chain has all its draws."""
    kind: type = type(simulator)
    return _compiled_for(sampler.loop(), kind)(simulator, sampler, chains, batches)


@cache
def _compiled_for(loop: Callable[..., bool], kind: type) -> Callable[..., bool]:
    return compiled(loop, uses=kind, nogil=True)


@compiled(_nrt=False)
def accept(state: np.ndarray, distance: float, theta: np.ndarray, statistics: np.ndarray) -> None:
    state[ACCEPTANCES] += 1
    state[DISTANCE] = distance
    copy(theta, state[PARAMETERS:])
    copy(statistics, state[PARAMETERS + len(theta) :])
