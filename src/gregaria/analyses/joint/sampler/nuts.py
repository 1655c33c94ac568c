"""One transition of the No-U-Turn sampler (Hoffman & Gelman 2014), with multinomial draws (Betancourt
2017)."""

import math
from typing import NamedTuple

import numpy as np

from gregaria.analyses.joint.sampler.density import Hierarchy, log_density
from gregaria.lanes.arrays import copy
from gregaria.lanes.compiling import compiled
from gregaria.lanes.keys import fill_normal, subkey, uniform
from gregaria.likelihood.surface import Surface

_DIVERGENT = 1000.0  # an error in the energy, as in Stan
_POSITION, _MOMENTUM, _FORCE = range(3)


class Metric(NamedTuple):
    """A step of one in the momentum's coordinates moves the position by these: a matrix, then a diagonal."""

    dense: np.ndarray
    diagonal: np.ndarray


@compiled(fastmath={"reassoc", "contract"})
def _force(metric: Metric, slope: np.ndarray, out: np.ndarray) -> None:
    head = len(metric.dense)
    for row in range(head):
        total = 0.0
        for column in range(head):
            total += metric.dense[row, column] * slope[column]
        out[row] = total
    for index in range(len(metric.diagonal)):
        out[head + index] = metric.diagonal[index] * slope[head + index]


@compiled(fastmath={"reassoc", "contract"})
def _add(out: np.ndarray, values: np.ndarray, factor: float) -> None:
    for index in range(len(out)):
        out[index] += factor * values[index]


@compiled(fastmath={"reassoc", "contract"})
def _dot(first: np.ndarray, second: np.ndarray) -> float:
    total = 0.0
    for index in range(len(first)):
        total += first[index] * second[index]
    return total


@compiled(uses=Surface)
def transition(
    model: Hierarchy,
    surface: Surface,
    metric: Metric,
    position: np.ndarray,
    slope: np.ndarray,
    step: float,
    most_doublings: int,
    key: np.uint64,
) -> tuple[float, int, bool]:
    """Moves `position`, and leaves the gradient there in `slope`. The metric's matrix must be symmetric.

    Returns the mean chance of acceptance, the number of steps, and whether the path diverged.
    """
    size = len(position)
    ends, scratch = np.empty((2, 3, size)), np.empty((5, size))
    gradient, velocity, momenta, new_momenta, candidate = (
        scratch[0],
        scratch[1],
        scratch[2],
        scratch[3],
        scratch[4],
    )
    first_momenta, sums_before = np.empty((most_doublings, size)), np.empty((most_doublings, size))
    fill_normal(subkey(key, 0), momenta)
    start = log_density(model, surface, position, gradient) - 0.5 * _dot(momenta, momenta)
    for side in range(2):
        copy(position, ends[side, _POSITION])
        copy(momenta, ends[side, _MOMENTUM])
        _force(metric, gradient, ends[side, _FORCE])
    log_weight, accepted, steps, diverged = 0.0, 0.0, 0, False
    for doubling in range(most_doublings):
        side = int(uniform(subkey(key, 1), doubling) < 0.5)
        here, momentum, force = ends[side, _POSITION], ends[side, _MOMENTUM], ends[side, _FORCE]
        stride, new_log_weight, turned = step if side else -step, -np.inf, False
        new_momenta[:] = 0
        for leaf in range(1 << doubling):
            _add(momentum, force, 0.5 * stride)
            _force(metric, momentum, velocity)
            _add(here, velocity, stride)
            level = log_density(model, surface, here, gradient)
            _force(metric, gradient, force)
            _add(momentum, force, 0.5 * stride)
            gain = level - 0.5 * _dot(momentum, momentum) - start
            steps += 1
            if not gain > -_DIVERGENT:
                diverged = True
                break
            accepted += math.exp(min(gain, 0.0))
            new_log_weight = np.logaddexp(new_log_weight, gain)
            if uniform(subkey(key, 2), steps) < math.exp(gain - new_log_weight):
                copy(here, candidate)
            # The subtrees of 2, 4, 8... leaves that begin at this leaf are noted, and those that end here
            # tested.
            for height in range(doubling):
                if leaf % (2 << height) == 0:
                    copy(momentum, first_momenta[height])
                    copy(new_momenta, sums_before[height])
            _add(new_momenta, momentum, 1.0)
            for height in range(doubling):
                if (leaf + 1) % (2 << height) == 0:
                    for end in (first_momenta[height], momentum):
                        turned |= _dot(end, new_momenta) <= _dot(end, sums_before[height])
            if turned:
                break
        if diverged or turned:
            break
        if uniform(subkey(key, 3), doubling) < math.exp(new_log_weight - log_weight):
            copy(candidate, position)
        log_weight = np.logaddexp(log_weight, new_log_weight)
        _add(momenta, new_momenta, 1.0)
        if min(_dot(ends[0, _MOMENTUM], momenta), _dot(ends[1, _MOMENTUM], momenta)) <= 0:
            break
    log_density(model, surface, position, slope)
    return accepted / steps, steps, diverged


@compiled(uses=Surface)
def jump(model: Hierarchy, surface: Surface, position: np.ndarray, jumps: np.ndarray, key: np.uint64) -> None:
    """A Metropolis move of the mean by each of `jumps`, whose distribution must be symmetric."""
    slope, proposal = np.empty(len(position)), position.copy()
    level = log_density(model, surface, position, slope)
    for attempt in range(len(jumps)):
        for k in range(jumps.shape[1]):
            proposal[k] = position[k] + jumps[attempt, k]
        proposed = log_density(model, surface, proposal, slope)
        if math.log(uniform(key, attempt)) < proposed - level:
            level = proposed
            copy(proposal, position)
