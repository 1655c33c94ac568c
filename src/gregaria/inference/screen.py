"""The trained surrogate in compiled form: how often a point deserves to be proposed."""

import math
from functools import cache
from typing import NamedTuple

import numpy as np

from gregaria.lanes.compiling import compiled
from gregaria.lanes.elementary import exp2, log2
from gregaria.lanes.native import address_of, call
from gregaria.lanes.program import WIDTH, Array, Program
from gregaria.lanes.vectors import F32, Lanes, maximum, minimum

HIDDEN_LAYERS = 4  # each of WIDTH units, one to a lane
HEAD = 16  # lanes for each kind of output: centres, log precisions and log odds
FREEDOM = 30
MOST_LOG_PRECISION = 10
_LOG2_E = math.log2(math.e)


class Screen(NamedTuple):
    """Its height at a point is level × likelihood^power × √(1 + the emphasis of each tail that holds it)."""

    coefficients: np.ndarray  # (row, lane), from `pack`. Without any, the height is infinite
    power: float
    level: float
    edges: np.ndarray  # (lower or upper tail, parameter), as shares of the prior's width
    emphasis: np.ndarray  # likewise


def even_screen(coefficients: np.ndarray, size: int, power: float = 1.0) -> Screen:
    return Screen(coefficients, float(power), 1.0, np.zeros((2, size)), np.zeros((2, size)))


def open_screen(size: int) -> Screen:
    return even_screen(np.zeros((0, WIDTH), np.float32), size)


def pack(hidden: list[np.ndarray], heads: list[np.ndarray], shares: list[np.ndarray]) -> np.ndarray:
    """A layer has a row for each input, and then its bias. `shares` weigh each statistic's log density, and
    then each step's log chance, in the log likelihood."""
    rows = [*hidden, *heads, *(share[None] for share in shares)]
    return np.vstack([np.pad(part, ((0, 0), (0, WIDTH - part.shape[1]))) for part in rows], dtype=np.float32)


@cache
def screen_kernel(size: int) -> int:
    program = Program({"point": F32, "coefficients": F32, "terms": F32})
    coefficients, inputs, row = program.arrays["coefficients"], program.arrays["point"], 0

    def weighted_sum(inputs: Array, count: int, strands: int) -> Lanes:
        """In several strands, since each addition must wait for the one before."""
        nonlocal row
        terms = [inputs.shared(index) * coefficients[row + index] for index in range(count)]
        row += count + 1
        first, *others = [sum(terms[strand + strands :: strands], terms[strand]) for strand in range(strands)]
        return sum(others, first) + coefficients[row - 1]

    for depth in range(HIDDEN_LAYERS):
        activities = program.scratch(F32)
        with program.each_vector(WIDTH):
            activities[0] = maximum(weighted_sum(inputs, WIDTH if depth else size, 2 if depth else 1), 0)
        inputs = activities
    program.lanes_in_use = HEAD
    with program.each_vector(HEAD):
        centres, log_precisions, log_odds = [weighted_sum(inputs, WIDTH, 4) for _ in range(3)]
        log_precisions = minimum(log_precisions, MOST_LOG_PRECISION)
        standardised = centres * exp2(log_precisions, _LOG2_E)
        misfits = log2(standardised * standardised * (1 / FREEDOM) + 1)
        log_densities = log_precisions * _LOG2_E - misfits * ((FREEDOM + 1) / 2)
        log_chances = -log2(exp2(-log_odds, _LOG2_E) + 1)
        program.arrays["terms"][0] = log_densities * coefficients[row] + log_chances * coefficients[row + 1]
    return address_of(program.finish())


@compiled(_nrt=False, forceinline=True)
def height(screen: Screen, kernel: int, point: np.ndarray, terms: np.ndarray) -> float:
    """`point` is in shares of the prior's width, and `terms` is scratch."""
    if len(screen.coefficients) == 0:
        return np.inf
    call(kernel, (point, screen.coefficients, terms))
    log2_likelihood, favour = 0.0, 1.0
    for lane in range(HEAD):
        log2_likelihood += terms[lane]
    for index in range(len(point)):
        favour += screen.emphasis[0, index] * (point[index] <= screen.edges[0, index])
        favour += screen.emphasis[1, index] * (point[index] >= screen.edges[1, index])
    return screen.level * math.exp(screen.power * math.log(2) * log2_likelihood) * math.sqrt(favour)
