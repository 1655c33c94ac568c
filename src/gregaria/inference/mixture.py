"""A mixture of Student-t parts and the prior: drawing from it, and its density."""

import math
from functools import cache
from typing import NamedTuple

import numpy as np

from gregaria.inference.target import Target, draw_from_prior
from gregaria.lanes.compiling import compiled
from gregaria.lanes.elementary import exp2, log2
from gregaria.lanes.keys import fill_normal, subkey, uniform
from gregaria.lanes.native import address_of, call
from gregaria.lanes.program import WIDTH, Program, rows_of_lanes
from gregaria.lanes.vectors import F32

MOST_PARTS = WIDTH  # the density takes one lane for each
FREEDOM = 8  # tails heavier than any posterior's keep a chain from sticking in them


class Parts(NamedTuple):
    """What the weights leave of 1 is the prior's share."""

    weights: np.ndarray  # (part,)
    means: np.ndarray  # (part, parameter)
    roots: np.ndarray  # (part, parameter, parameter): lower Cholesky factors


class Mixture(NamedTuple):
    """Parts, ready for compiled code. Densities are relative to the prior's."""

    ends: np.ndarray  # cumulative weights
    means: np.ndarray
    roots: np.ndarray
    prior_share: float
    kernel: int
    coefficients: np.ndarray  # (row, lane), in the order that `_density_kernel` reads them
    point: np.ndarray  # scratch
    terms: np.ndarray  # scratch
    normals: np.ndarray  # scratch


def prior_only(size: int) -> Parts:
    return Parts(np.zeros(0), np.zeros((0, size)), np.zeros((0, size, size)))


def prepare(parts: Parts, target: Target) -> Mixture:
    count, size = parts.means.shape
    width = target.prior.width
    # In the prior's own units float32 is precise enough wherever the box lies.
    roots = parts.roots / width[:, None]
    log_heights = (
        np.log(parts.weights)
        - np.log(np.diagonal(roots, axis1=1, axis2=2)).sum(axis=1)
        + (
            math.lgamma((FREEDOM + size) / 2)
            - math.lgamma(FREEDOM / 2)
            - size / 2 * math.log(FREEDOM * math.pi)
        )
    )
    whitening = np.linalg.inv(roots * math.sqrt(FREEDOM))[:, *np.tril_indices(size)]
    rows = np.column_stack([(parts.means - target.prior.low) / width, whitening, log_heights / math.log(2)])
    coefficients = rows_of_lanes(np.float32, rows.shape[1])
    coefficients[-1] = -np.inf
    coefficients[:, :count] = rows.T
    return Mixture(
        np.cumsum(parts.weights),
        np.ascontiguousarray(parts.means),
        np.ascontiguousarray(parts.roots),
        1.0 - float(parts.weights.sum()),
        _density_kernel(size),
        coefficients,
        np.zeros(size, np.float32),
        rows_of_lanes(np.float32),
        np.zeros(size),
    )


@cache
def _density_kernel(size: int) -> int:
    program = Program({"point": F32, "coefficients": F32, "terms": F32})
    with program.each_vector(32):
        rows = (program.arrays["coefficients"][row] for row in range(size * (size + 3) // 2 + 1))
        offsets = [program.arrays["point"].shared(index) - next(rows) for index in range(size)]
        spread = program.constant(F32, 1)
        for index in range(size):
            first, *others = [offset * next(rows) for offset in offsets[: index + 1]]
            whitened = sum(others, first)
            spread += whitened * whitened
        program.arrays["terms"][0] = exp2(next(rows) - log2(spread) * ((FREEDOM + size) / 2))
    return address_of(program.finish())


@compiled(_nrt=False)
def locate(target: Target, theta: np.ndarray, point: np.ndarray) -> None:
    low, high = target.prior
    for index in range(len(theta)):
        point[index] = (theta[index] - low[index]) / (high[index] - low[index])


@compiled(_nrt=False, forceinline=True)
def density(mixture: Mixture, target: Target, theta: np.ndarray) -> float:
    """Leaves theta in `mixture.point`, as shares of the prior's width."""
    locate(target, theta, mixture.point)
    terms = mixture.terms
    call(mixture.kernel, (mixture.point, mixture.coefficients, terms))
    total = mixture.prior_share
    for lane in range(0, WIDTH, 4):
        total += (terms[lane] + terms[lane + 1]) + (terms[lane + 2] + terms[lane + 3])
    return total


@compiled(_nrt=False)
def displace(start: np.ndarray, root: np.ndarray, normals: np.ndarray, scale: float, out: np.ndarray) -> None:
    """start + scale × root @ normals, in a fixed order: BLAS gives other bits on other CPUs."""
    for row in range(len(out)):
        total = 0.0
        for column in range(row + 1):
            total += root[row, column] * normals[column]
        out[row] = start[row] + scale * total


@compiled(_nrt=False, forceinline=True)
def draw(mixture: Mixture, target: Target, key: np.uint64, out: np.ndarray) -> None:
    """The draw may fall outside the prior."""
    choice, part = uniform(key, 0), 0
    for end in mixture.ends:
        part += end < choice
    if part == len(mixture.ends):
        draw_from_prior(target, subkey(key, 1), out)
        return
    product = 1.0
    for index in range(FREEDOM // 2):
        product *= uniform(key, 2 + index)
    fill_normal(subkey(key, 1), mixture.normals)
    stretch = math.sqrt(FREEDOM / (-2 * math.log(product)))
    displace(mixture.means[part], mixture.roots[part], mixture.normals, stretch, out)
