"""Rounds of training, each aimed at where the last round's likelihood puts the posterior."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from gregaria.analyses.joint.problem import Problem
from gregaria.analyses.joint.sampler.chain import Target, run_chain
from gregaria.analyses.joint.sampler.density import unpack
from gregaria.analyses.joint.sampler.landmarks import landmarks
from gregaria.likelihood.centring import centre
from gregaria.likelihood.learned import Likelihood
from gregaria.likelihood.process import Shape
from gregaria.likelihood.training import batches

_SCOUTS = 4
_DRAWS_FOR_STEPS = 500
_NEWEST = 0.8  # The rest of a round's simulations go where earlier rounds' did, lest the network forget.
# A network that no longer sees the rest of the prior invents modes there, which the chains then find.
_ANYWHERE = 0.1
_BLUR = 0.25  # times the difference of two draws, which is added to a third


@dataclass(frozen=True)
class Aim:
    """Where to simulate: near these scaled draws of theta, over (draw, unit, parameter), latest last."""

    problem: Problem
    draws: Sequence[np.ndarray] = ()

    def __call__(self, shape: Shape, count: int, random: np.random.Generator) -> np.ndarray:
        scale = self.problem.process.scale
        low, high = scale.scaled(self.problem.process.bounds)
        theta = random.uniform(low, high, (count, len(low)))
        units = [series.unit for series in self.problem.scans.of_shape(shape)]
        aimed = random.random(count) >= _ANYWHERE
        for draws in self.draws:
            rows = np.flatnonzero(aimed & (random.random(count) < _NEWEST))
            near, to, away = draws[
                random.integers(len(draws), size=(3, len(rows))), random.choice(units, len(rows))
            ]
            theta[rows] = near + _BLUR * random.exponential(size=(len(rows), 1)) * (to - away)
        return scale.natural(np.clip(theta, low, high))

    def closer(self, posterior: np.ndarray, random: np.random.Generator) -> "Aim":
        """The latest aim, with a posterior's draws for its sharper half."""
        latest = self.draws[-1].copy()
        half = len(latest) // 2
        latest[half:] = self.problem.process.scale.scaled(random.choice(posterior, half))
        return Aim(self.problem, (*self.draws, latest))


def train(
    likelihood: Likelihood, aim: Aim, steps: int, random: np.random.Generator, vigour: float = 1.0
) -> float:
    problem = aim.problem
    return likelihood.train(batches(problem.process, problem.scans, aim, steps, random), steps, vigour)


def centre_on(
    posterior: np.ndarray, likelihood: Likelihood, aim: Aim, steps: int, random: np.random.Generator
) -> None:
    """`posterior` is theta over (draw, unit, parameter)."""
    process, scans = aim.problem.process, aim.problem.scans

    def propose(shape: Shape, count: int, random: np.random.Generator) -> np.ndarray:
        units = [series.unit for series in scans.of_shape(shape)]
        return posterior[random.integers(len(posterior), size=count), random.choice(units, count)]

    simulated = batches(process, scans, propose, steps, random)
    draws, surroundings = random.choice(posterior, _DRAWS_FOR_STEPS), process.scale.natural(aim.draws[-1])
    centre(likelihood, simulated, draws, surroundings, aim, scans, random)


def target_of(
    problem: Problem, likelihood: Likelihood, power: float, population: int, random: np.random.Generator
) -> Target:
    """The posterior, with its likelihood raised to a power."""
    surface = likelihood.surface(problem.scans)
    surface = surface._replace(weights=surface.weights * np.float32(power))
    return Target(problem.hierarchy, surface, landmarks(likelihood, problem.scans, power, population, random))


def scout(
    problem: Problem, likelihood: Likelihood, power: float, iterations: int, random: np.random.Generator
) -> np.ndarray:
    """Rough draws of theta, on its scale, from several short chains."""
    rough = target_of(problem, likelihood, power, 10 * iterations, random)
    rough = Target(rough.model, rough.surface, rough.landmarks, most_doublings=5)
    chains = [run_chain(rough, iterations, iterations, random) for _ in range(_SCOUTS)]
    return np.array([unpack(rough.model, position)[3] for chain in chains for position in chain.positions])
