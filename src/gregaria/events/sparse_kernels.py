"""Minimise the sparse code's objective, E = Σ (tanh(BA) - X)² + λ Σ ln(1 + ‖B‖² A²).

E is unchanged by scaling B up and A down, so ‖B‖ is held at 1. Each step divides the gradient by a bound
on the curvature and adds momentum. Events lie in blocks of one width, an event to a column: a block stays in
the cache, and an event's result does not depend on its neighbours. Empty events, which cost nothing,
pad the last block.
"""

import numpy as np

from gregaria.lanes.compiling import compiled

BLOCK = 128
ENERGY_STEPS = 24

_FIT_MOMENTUM = 0.8
_ENERGY_MOMENTUM = 0.7
# A basis that moves more slowly than its codes ends in deeper minima; much slower, in dense ones
# that spread each group over many vectors.
_BASIS_STEP = 0.8
_MAX_FIT_STEPS = 1000
_RELATIVE_TOLERANCE = 1e-5
_STEPS_BETWEEN_CHECKS = 10
# A vector's share of ‖B‖² below which it only decays further. Dropping it makes every later step cheaper.
_DEAD_VECTOR = 1e-6

_single = np.float32


def to_blocks(events: np.ndarray) -> np.ndarray:
    """(event, row) → (block, row, event in block)."""
    padded = np.pad(events, ((0, -len(events) % BLOCK), (0, 0)))
    return np.ascontiguousarray(padded.reshape(-1, BLOCK, events.shape[1]).transpose(0, 2, 1), np.float32)


def from_blocks(blocks: np.ndarray, count: int) -> np.ndarray:
    return blocks.transpose(0, 2, 1).reshape(-1, blocks.shape[1])[:count]


@compiled(inline="always")
def _tanh(z: np.float32) -> np.float32:
    """Lambert's continued fraction to ten terms. Within 2e-5, and unlike libm's it vectorises."""
    z = min(max(z, _single(-6.0)), _single(6.0))
    s = z * z
    above = (((_single(55) * s + _single(25740)) * s + _single(2837835)) * s + _single(91891800)) * s
    below = (
        (((s + _single(1485)) * s + _single(315315)) * s + _single(18918900)) * s + _single(310134825)
    ) * s
    return z * (above + _single(654729075)) / (below + _single(654729075))


@compiled(fastmath={"contract", "nnan", "nsz"})
def error_slopes(basis: np.ndarray, codes: np.ndarray, events: np.ndarray, slopes: np.ndarray) -> None:
    """Half the derivative of the squared error with respect to BA."""
    np.dot(basis, codes, slopes)
    drive, present = slopes.reshape(-1), events.reshape(-1)
    for cell in range(len(drive)):
        guess = _tanh(drive[cell])
        drive[cell] = (guess - present[cell]) * (_single(1) - guess * guess)


@compiled(fastmath={"contract", "nnan", "nsz"})
def block_costs(basis: np.ndarray, codes: np.ndarray, events: np.ndarray, sparsity: float) -> np.ndarray:
    """Each event's term of E."""
    drive = np.dot(basis, codes)
    costs, product = np.zeros(BLOCK), np.ones(BLOCK)
    for i in range(len(basis)):
        for e in range(BLOCK):
            costs[e] += (_tanh(drive[i, e]) - events[i, e]) ** 2
    for k in range(len(codes)):
        for e in range(BLOCK):
            product[e] *= _single(1) + codes[k, e] * codes[k, e]
        # One logarithm serves as many factors as cannot overflow.
        if k % 32 == 31 or k == len(codes) - 1:
            for e in range(BLOCK):
                costs[e] += sparsity * np.log(product[e])
                product[e] = 1.0
    return costs


@compiled(fastmath={"contract"})
def step_codes(
    codes: np.ndarray,
    velocity: np.ndarray,
    pull: np.ndarray,
    curvature: np.ndarray,
    sparsity: float,
    momentum: float,
) -> None:
    """`pull` is Bᵀ times the error's slopes. The penalty is bounded by the parabola that touches it here."""
    weight, carry = _single(sparsity), _single(momentum)
    for k in range(len(codes)):
        bound = curvature[k]
        for e in range(BLOCK):
            code = codes[k, e]
            spread = _single(1) + code * code
            move = carry * velocity[k, e] - (pull[k, e] * spread + weight * code) / (bound * spread + weight)
            velocity[k, e] = move
            codes[k, e] = code + move


@compiled
def _curvature_bound(gram: np.ndarray) -> np.ndarray:
    """Gershgorin's diagonal, which holds however alike the vectors are."""
    return np.abs(gram).sum(axis=1)


@compiled
def encode_block(basis: np.ndarray, events: np.ndarray, sparsity: float) -> np.ndarray:
    """Descend from zero for a fixed number of steps, so that a code depends on its event alone."""
    transposed = basis.T.copy()
    curvature = _curvature_bound(np.dot(transposed, basis))
    codes = np.zeros((basis.shape[1], BLOCK), np.float32)
    velocity, pull, slopes = np.zeros_like(codes), np.empty_like(codes), np.empty_like(events)
    for _ in range(ENERGY_STEPS):
        error_slopes(basis, codes, events, slopes)
        np.dot(transposed, slopes, pull)
        step_codes(codes, velocity, pull, curvature, sparsity, _ENERGY_MOMENTUM)
    return codes


@compiled
def block_energies(basis: np.ndarray, events: np.ndarray, sparsity: float) -> np.ndarray:
    return block_costs(basis, encode_block(basis, events, sparsity), events, sparsity)


@compiled(fastmath=True)
def _penalty_slope(codes: np.ndarray) -> float:
    """The derivative of Σ ln(1 + ‖B‖² A²) with respect to ‖B‖²."""
    flat, total = codes.reshape(-1), _single(0)
    for cell in range(len(flat)):
        square = flat[cell] * flat[cell]
        total += square / (_single(1) + square)
    return float(total)


@compiled
def step_all_codes(
    basis: np.ndarray,
    codes: np.ndarray,
    velocity: np.ndarray,
    events: np.ndarray,
    sparsity: float,
    momentum: float,
) -> tuple[np.ndarray, np.ndarray]:
    """Move the codes. Returns half of dE/dB and its curvature bound, both from before the move."""
    transposed = basis.T.copy()
    curvature = _curvature_bound(np.dot(transposed, basis))
    gradient, gram = np.zeros_like(basis), np.zeros((len(transposed), len(transposed)), np.float32)
    pull, slopes = np.empty_like(codes[0]), np.empty_like(events[0])
    shrinkage = 0.0
    for block in range(len(events)):
        error_slopes(basis, codes[block], events[block], slopes)
        by_event = codes[block].T.copy()
        gradient += np.dot(slopes, by_event)
        gram += np.dot(codes[block], by_event)
        shrinkage += sparsity * _penalty_slope(codes[block])
        np.dot(transposed, slopes, pull)
        step_codes(codes[block], velocity[block], pull, curvature, sparsity, momentum)
    return gradient + _single(shrinkage) * basis, _curvature_bound(gram) + _single(shrinkage)


def minimise(
    basis: np.ndarray, codes: np.ndarray, events: np.ndarray, sparsity: float
) -> tuple[np.ndarray, np.ndarray, float]:
    """From a basis of unit norm, and codes and events in blocks: the surviving vectors, their codes and E."""
    basis_velocity, code_velocity = np.zeros_like(basis), np.zeros_like(codes)
    objective, uncoded, momentum = np.inf, float(events.sum()), _FIT_MOMENTUM
    for _ in range(_MAX_FIT_STEPS // _STEPS_BETWEEN_CHECKS):
        previous = objective
        objective = _descend(basis, basis_velocity, codes, code_velocity, events, sparsity, momentum)
        # At large λ, E stays close to the cost of coding nothing, and progress must be judged by the gap.
        at_stake = min(objective, abs(uncoded - objective))
        if abs(previous - objective) <= _RELATIVE_TOLERANCE * _STEPS_BETWEEN_CHECKS * at_stake:
            break
        if objective > previous:
            momentum *= 0.8
        alive = (basis**2).sum(axis=0) > _DEAD_VECTOR
        if not alive.all():
            basis, basis_velocity, codes, code_velocity = (
                np.compress(alive, values, axis=1) for values in (basis, basis_velocity, codes, code_velocity)
            )
    return basis, codes, objective


@compiled
def _descend(
    basis: np.ndarray,
    basis_velocity: np.ndarray,
    codes: np.ndarray,
    code_velocity: np.ndarray,
    events: np.ndarray,
    sparsity: float,
    momentum: float,
) -> float:
    for _ in range(_STEPS_BETWEEN_CHECKS):
        gradient, curvature = step_all_codes(basis, codes, code_velocity, events, sparsity, momentum)
        basis_velocity[:] = _single(momentum) * basis_velocity - _single(_BASIS_STEP) * gradient / curvature
        basis += basis_velocity
        norm = _single(np.sqrt((basis * basis).sum()))
        basis /= norm
        flat = codes.reshape(-1)
        for cell in range(len(flat)):
            flat[cell] *= norm
    objective = 0.0
    for block in range(len(events)):
        objective += block_costs(basis, codes[block], events[block], sparsity).sum()
    return objective
