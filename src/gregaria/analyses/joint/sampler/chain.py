"""A chain: its warm-up, its draws, and its lengthening."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from gregaria.analyses.joint.sampler.density import Hierarchy
from gregaria.analyses.joint.sampler.nuts import Metric, jump, transition
from gregaria.analyses.joint.sampler.regions import Regions, leap, regions_of
from gregaria.lanes.seeds import new_key
from gregaria.likelihood.surface import Surface

_ACCEPTANCE = 0.87
_MOST_DIVERGENT = 0.003  # of a chain's transitions, beyond which it is lengthened with a shorter step
_JUMPS = 4  # between transitions
_MOST_DENSE = 96  # The mean and the effects come first in a position, and are the most correlated.
_WINDOWS = (
    0.08,
    0.08,
    0.14,
    0.2,
    0.35,
    0.15,
)  # shares of the warm-up; the metric is set after all but the last


@dataclass(frozen=True)
class Target:
    model: Hierarchy
    surface: Surface
    landmarks: (
        np.ndarray
    )  # probits of the mean, from every mode; their differences carry a chain between modes
    most_doublings: int = 8
    regions: Regions | None = None


@dataclass(frozen=True)
class State:
    position: np.ndarray
    metric: Metric
    step: float


@dataclass(frozen=True)
class Chain:
    state: State  # at its end
    positions: np.ndarray
    diverged: np.ndarray  # in the transition to each of them
    thin: int = 1

    @property
    def arrays(self) -> dict[str, Any]:
        kept = {"positions": self.positions, "diverged": self.diverged, "thin": self.thin}
        return kept | {"step": self.state.step, **self.state.metric._asdict()}

    @classmethod
    def restored(cls, arrays: Mapping[str, np.ndarray]) -> Self:
        metric = Metric(arrays["dense"], arrays["diagonal"])
        state = State(arrays["positions"][-1], metric, float(arrays["step"]))
        return cls(state, arrays["positions"], arrays["diverged"], int(arrays["thin"]))


def run_chain(target: Target, warm_up: int, draws: int, random: np.random.Generator) -> Chain:
    return _sample(target, _warm_up(target, warm_up, random), draws, 1, random)


def lengthened(target: Target, chains: Sequence[Chain], random: np.random.Generator) -> list[Chain]:
    """Twice as long, with as many draws kept, and now leaping between the regions that any has visited."""
    regions = regions_of(target.model, np.concatenate([chain.positions for chain in chains]), random)
    return [_doubled(replace(target, regions=regions), chain, random) for chain in chains]


def _doubled(target: Target, chain: Chain, random: np.random.Generator) -> Chain:
    # The first draws were made without leaps, and would hold back all that follow.
    state, old = chain.state, slice(0) if chain.thin == 1 else slice(1, None, 2)
    if chain.diverged.mean() > _MOST_DIVERGENT:
        state = replace(state, step=0.6 * state.step)
    new = _sample(target, state, len(chain.positions) - len(chain.positions[old]), 2 * chain.thin, random)
    return replace(
        new,
        positions=np.concatenate([chain.positions[old], new.positions]),
        diverged=np.concatenate([chain.diverged[old], new.diverged]),
    )


def _warm_up(target: Target, iterations: int, random: np.random.Generator) -> State:
    """From a landmark, with everything else scattered about zero."""
    position = 0.2 * random.standard_normal(target.model.size)
    position[: target.landmarks.shape[1]] = random.choice(target.landmarks)
    head = min(len(position), _MOST_DENSE)
    state = State(position, Metric(np.eye(head), np.ones(len(position) - head)), 0.02)
    for window, share in enumerate(_WINDOWS, 1):
        state, positions, slopes = _tune_step(target, state, max(round(share * iterations), 5), random)
        if window < len(_WINDOWS):
            state = replace(state, metric=_metric_for(positions, slopes, head))
    return state


def _sample(target: Target, state: State, count: int, thin: int, random: np.random.Generator) -> Chain:
    position, slope = state.position.copy(), np.empty(len(state.position))
    positions, diverged = np.empty((count, len(position))), np.empty(count, bool)
    for draw in range(count):
        for _ in range(thin):
            # Now and then a shorter step gets into, and out of, a corner that the usual one cannot.
            step = state.step * (0.4 if random.random() < 0.15 else 1)
            _, _, diverged[draw] = _move(target, state.metric, position, slope, step, random)
        positions[draw] = position
    return Chain(replace(state, position=position), positions, diverged, thin)


def _move(
    target: Target,
    metric: Metric,
    position: np.ndarray,
    slope: np.ndarray,
    step: float,
    random: np.random.Generator,
) -> tuple[float, int, bool]:
    to, away = target.landmarks[random.integers(len(target.landmarks), size=(2, _JUMPS))]
    jump(target.model, target.surface, position, to - away, new_key(random))
    if target.regions:
        leap(target.model, target.surface, target.regions, position, new_key(random))
    return transition(
        target.model, target.surface, metric, position, slope, step, target.most_doublings, new_key(random)
    )


def _tune_step(
    target: Target, state: State, count: int, random: np.random.Generator
) -> tuple[State, np.ndarray, np.ndarray]:
    """By stochastic approximation. Also returns the positions met, and the gradients there."""
    position, log_steps = state.position.copy(), [np.log(state.step)]
    positions, slopes = np.empty((2, count, len(position)))
    for draw in range(count):
        accepted, _, _ = _move(target, state.metric, position, slopes[draw], np.exp(log_steps[-1]), random)
        log_steps.append(log_steps[-1] + 3 * (accepted - _ACCEPTANCE) / (draw + 2) ** 0.6)
        positions[draw] = position
    step = float(np.exp(np.mean(log_steps[count // 2 :])))
    return replace(state, position=position, step=step), positions[count // 5 :], slopes[count // 5 :]


def _metric_for(positions: np.ndarray, slopes: np.ndarray, head: int) -> Metric:
    """The geometric mean of the draws' covariance and the inverse of the gradients', as nutpie uses.

    For a normal target that is exact from few draws, where the draws' covariance alone would be noise.
    """
    scales = ((positions.var(axis=0) + 1e-10) / (slopes.var(axis=0) + 1e-10)) ** 0.25
    scaled = positions[:, :head] / scales[:head], slopes[:, :head] * scales[:head]
    ridge = 0.3 * head / len(positions) * np.eye(head)
    draws, gradients = (np.atleast_2d(np.cov(values.T)) + ridge for values in scaled)
    root, inverse_root = _power(gradients, 0.5), _power(gradients, -0.5)
    covariance = inverse_root @ _power(root @ draws @ root, 0.5) @ inverse_root
    return Metric(_power(covariance * np.outer(scales[:head], scales[:head]), 0.5), scales[head:].copy())


def _power(matrix: np.ndarray, exponent: float) -> np.ndarray:
    values, vectors = np.linalg.eigh(matrix)
    return (vectors * np.maximum(values, 1e-14 * values[-1]) ** exponent) @ vectors.T
