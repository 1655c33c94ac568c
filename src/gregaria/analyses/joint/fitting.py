"""A joint fit, step by step. Each step returns its stored result or computes it from a seed of its own, so
the jobs that fan out only fill the store, and the draws are the same however they are packed or
interrupted."""

import json
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cache, partial
from typing import Any, NamedTuple

import numpy as np

from gregaria.analyses.joint.attempts import CENTRED, FIRST, TRAINED, Attempt, lineage, next_attempt
from gregaria.analyses.joint.checking import Checked, check
from gregaria.analyses.joint.files import REFINERS, ROUNDS, WORK
from gregaria.analyses.joint.learning import Aim, centre_on, scout, target_of, train
from gregaria.analyses.joint.problem import Problem
from gregaria.analyses.joint.sampler.chain import Chain, Target, lengthened, run_chain
from gregaria.analyses.joint.sampling import converge, judged, posterior_of
from gregaria.analyses.joint.settings import Effort
from gregaria.lanes.seeds import key_of
from gregaria.likelihood.learned import Likelihood
from gregaria.likelihood.training import BATCH
from gregaria.store import MemoryStore, Store
from gregaria.store.records import read_record, write_record

Arrays = Mapping[str, Any]


class _Round(NamedTuple):
    """The next round aims at the posterior with its likelihood tempered: to a power, or to so many scans'
    worth."""

    share: float  # of the simulations; what the rounds leave is for the refiners
    power: float
    scans: int


_ROUNDS = (_Round(0.07, 0.1, 6), _Round(0.1, 0.2, 30), _Round(0.13, 0.35, 60), _Round(0.2, 0.35, 60))
# Late rounds also aim at this power, which lets units differ as much as they do.
_SHARP, _FIRST_SHARP_ROUND = 0.5, 3
_REFINING_VIGOUR, _FURTHER_VIGOUR = 0.3, 0.5
_CENTRING_PER_SCAN, _LEAST_CENTRING = 100, 0.1
_SCOUTING, _SCOUTED_VALUES, _LANDMARKS = 100, 5000, 2000


@dataclass(frozen=True)
class JointFit:
    problem: Problem
    effort: Effort
    seed: int
    store: Store = field(default_factory=MemoryStore)
    folder: str = WORK
    identity: str = ""  # a digest of the problem; a stored step of any other is done again

    def explored(self, rounds: int = ROUNDS) -> tuple[Likelihood, Aim]:
        """The likelihood after so many rounds, and where the next should simulate."""

        def explore(random: np.random.Generator) -> Arrays:
            if rounds == 1:
                likelihood, aim = (
                    Likelihood(self.problem.process, self.problem.scans.shapes, random),
                    Aim(self.problem),
                )
            else:
                likelihood, aim = self.explored(rounds - 1)
                likelihood.focus(likelihood.scale.natural(aim.draws[-1].reshape(-1, aim.draws[-1].shape[-1])))
            train(likelihood, aim, self._steps(_ROUNDS[rounds - 1].share), random)
            return self._packed(likelihood, self._aimed(likelihood, aim, rounds, random))

        return self._unpacked(self._kept(f"round-{rounds}", explore))

    def refined(self, part: int) -> Arrays:
        """One of several gentle trainings from the same start, whose weights are then averaged."""

        def refine(random: np.random.Generator) -> Arrays:
            likelihood, aim = self.explored()
            share = (1 - sum(round.share for round in _ROUNDS)) / REFINERS
            train(likelihood, aim, self._steps(share), random, _REFINING_VIGOUR)
            return likelihood.arrays

        return self._kept(f"refined-{part}", refine)

    def learned(self, attempt: Attempt = FIRST) -> tuple[Likelihood, Aim]:
        """Each attempt after the first mends an earlier one, where that put the posterior."""
        if attempt == FIRST:
            parts = [self.refined(part) for part in range(REFINERS)]
            average = {name: np.mean([part[name] for part in parts], axis=0) for name in parts[0]}
            return self._likelihood(average), self.explored()[1]

        def mend(random: np.random.Generator) -> Arrays:
            earlier, mending = attempt[:-1], attempt[-1]
            likelihood, aim = self.learned(earlier)
            theta = np.concatenate(posterior_of(self.problem, self._chains(earlier)).theta)
            steps = self._steps(self._share(attempt))
            if mending == TRAINED:
                aim = aim.closer(theta, random)
                train(likelihood, aim, steps, random, _FURTHER_VIGOUR)
            else:
                centre_on(theta, likelihood, aim, steps, random)
            return self._packed(likelihood, aim)

        facts = {"draws": self.effort.draws, "chains": self.effort.chains}
        return self._unpacked(self._kept(f"mended-{attempt}", mend, **facts))

    def chain(self, index: int, attempt: Attempt = FIRST) -> Chain:
        draws = self.effort.draws

        def run(random: np.random.Generator) -> Arrays:
            return run_chain(self._target(attempt, random), max(draws // 2, 40), draws, random).arrays

        facts = {"draws": draws} | ({"chains": self.effort.chains} if attempt else {})
        return Chain.restored(
            self._kept(f"chain-{index}" + f"-after-{attempt}" * bool(attempt), run, **facts)
        )

    def checked(self, unless_it_misfits: bool = False) -> Checked:
        """The posterior, on a likelihood that passes its check, or else on the best that the budget bought.

        With `unless_it_misfits`, a model is left as soon as it is seen not to fit.
        """
        converged, faults, attempt = cache(self._converged), dict[Attempt, float](), FIRST
        while True:
            posterior = posterior_of(self.problem, self._chains(attempt))
            found = check(self.problem, self.learned(attempt)[0], posterior, self.random("checks", attempt))
            if unless_it_misfits and found.posterior.standing.rejected:
                found = found._replace(posterior=judged(found.posterior))
                break
            # Long chains would be wasted on a likelihood that fails.
            if (
                found.posterior.standing.calibrated
                and (found := converged(attempt)).posterior.standing.calibrated
            ):
                break
            faults[attempt] = found.posterior.standing.fault
            attempt = next_attempt(faults)
            if self._simulations([*faults, attempt]) > self.effort.budget:
                attempt = min(faults, key=faults.__getitem__)
                found = converged(attempt)
                break
        standing = replace(
            found.posterior.standing,
            law=self.problem.process.law.origin,
            simulations=self._simulations(lineage(attempt)),
        )
        return found._replace(posterior=replace(found.posterior, standing=standing))

    def random(self, *purpose: str | int) -> np.random.Generator:
        return np.random.default_rng(key_of(self.seed, "joint", *purpose))

    def _chains(self, attempt: Attempt) -> list[Chain]:
        return [self.chain(index, attempt) for index in range(self.effort.chains)]

    def _converged(self, attempt: Attempt) -> Checked:
        random = self.random("converging", attempt)
        lengthen = partial(self._lengthened, attempt, self._target(attempt, random), random)
        posterior = converge(self.problem, self._chains(attempt), lengthen, self.effort.most_thinning)
        return check(self.problem, self.learned(attempt)[0], posterior, random)

    def _kept(self, step: str, compute: Callable[[np.random.Generator], Arrays], **facts: int) -> Arrays:
        name = f"{self.folder}/{step}.h5"
        provenance = {
            "problem": self.identity,
            "seed": self.seed,
            "simulations": self.effort.simulations,
            **facts,
        }
        if (arrays := read_record(self.store, name, provenance)) is not None:
            return arrays
        write_record(self.store, name, computed := compute(self.random(step)), provenance)
        return computed

    def _lengthened(
        self, attempt: Attempt, target: Target, random: np.random.Generator, chains: Sequence[Chain]
    ) -> list[Chain]:
        """The state of the stream that they share is stored with them, so that a killed job carries on
        alike."""

        def lengthen(_: np.random.Generator) -> Arrays:
            longer = [chain.arrays for chain in lengthened(target, chains, random)]
            stream = np.bytes_(json.dumps(random.bit_generator.state))
            return {name: np.array([arrays[name] for arrays in longer]) for name in longer[0]} | {
                "stream": stream
            }

        step = f"thinned-{2 * chains[0].thin}" + f"-after-{attempt}" * bool(attempt)
        arrays = dict(self._kept(step, lengthen, draws=self.effort.draws, chains=len(chains)))
        random.bit_generator.state = json.loads(arrays.pop("stream").item())
        return [
            Chain.restored({name: values[index] for name, values in arrays.items()})
            for index in range(len(chains))
        ]

    def _steps(self, share: float) -> int:
        return max(round(share * self.effort.simulations / BATCH), 2)

    def _share(self, attempt: Attempt) -> float:
        """Its simulations, over those of the first."""
        wanted = _CENTRING_PER_SCAN * self.problem.scans.size / self.effort.simulations
        return float(np.clip(wanted, _LEAST_CENTRING, 1)) if attempt.endswith(CENTRED) else 1.0

    def _simulations(self, attempts: Sequence[Attempt]) -> int:
        return round(self.effort.simulations * sum(map(self._share, attempts)))

    def _aimed(self, likelihood: Likelihood, aim: Aim, rounds: int, random: np.random.Generator) -> Aim:
        _, power, scans = _ROUNDS[rounds - 1]
        tempered = min(power, scans / self.problem.scans.size)
        powers = [tempered, _SHARP if rounds >= _FIRST_SHARP_ROUND else tempered]
        # Many units give many values to aim at from few draws.
        enough = np.clip(_SCOUTED_VALUES // self.problem.design.size, _SCOUTING // 2, _SCOUTING)
        iterations = int(np.clip(self._steps(0.02), 10, enough))
        draws = np.concatenate(
            [scout(self.problem, likelihood, power, iterations, random) for power in powers]
        )
        return Aim(self.problem, (*aim.draws, draws.astype(np.float32)))

    def _target(self, attempt: Attempt, random: np.random.Generator) -> Target:
        population = min(_LANDMARKS, 5 * self.effort.draws)
        return target_of(self.problem, self.learned(attempt)[0], 1.0, population, random)

    def _likelihood(self, arrays: Arrays) -> Likelihood:
        return Likelihood.restored(self.problem.process, self.problem.scans.shapes, arrays)

    def _packed(self, likelihood: Likelihood, aim: Aim) -> Arrays:
        return likelihood.arrays | {"aim": np.array(aim.draws)}

    def _unpacked(self, arrays: Arrays) -> tuple[Likelihood, Aim]:
        return self._likelihood(arrays), Aim(self.problem, tuple(arrays["aim"]))
