"""Gillespie's direct method, one simulation to a lane, written out for a given law and number of patches.

A move picks its patch with compares and selects, works out that patch's two rates and selects them
back, so there is no branch and no gather. It records one byte and one holding time; the counts are
kept only once a block.

The narrow kernel holds rates in float32 and reports the lanes whose total rate left its range. The wide
one repeats those with an exponent beside each rate, so that frozen states keep their true share of time.
"""

from collections.abc import Sequence
from functools import reduce
from itertools import accumulate
from typing import Any

from gregaria.lanes.elementary import exp2, log2
from gregaria.lanes.generator import SPARE_BITS, Generator, to_uniform
from gregaria.lanes.program import Program, Variable
from gregaria.lanes.reals import Real
from gregaria.lanes.vectors import F32, F64, I8, I16, I32, Lanes, broadcast, maximum, minimum, where
from gregaria.patches.law import Animals, Law

BLOCK = 16  # moves between snapshots
PATCH_CHOICES = 2 ** (2 * SPARE_BITS)
FEMALE_SHIFT = 8  # a patch's counts are one word: males + (females << FEMALE_SHIFT)
LEAVES, FEMALE, PATCH_SHIFT = 1, 2, 2  # the fields of a move's byte
SAFE_RATE = 2.0**80  # this far inside float32, saturated rates are lost in rounding
MALES, FEMALES, BURN_IN, BLOCKS = range(4)  # the entries of `sizes`
ARRAYS = {
    "sizes": I32,
    "patch_edges": I32,  # where each patch's share of PATCH_CHOICES ends
    "theta": F32,  # (parameter, lane)
    "seeds": I32,  # (word, lane)
    "timed_moves": I32,  # (lane,): how many follow the burn-in
    "moves": I8,  # (move, lane)
    "holds": F32,  # (move, lane): the time spent before the move, in units of ln 2 / 2^unit
    "powers": F32,  # (move, lane): scratch
    "snapshots": I16,  # (block, patch, lane)
    "clocks": F64,  # (block, lane): the time at its end
    "outcome": F32,  # (2, lane): unit, and whether the lane stayed in range
}
_NO_POWER = -1e30

Rate = tuple[Lanes, ...]  # (value,) in the narrow kernel; (factor, power) in the wide one


def write_kernel(law: Law, patches: int, weighted: bool, wide: bool) -> str:
    kernel = _Kernel(law, patches, weighted, wide)
    kernel.run_moves()
    kernel.add_up_clocks()
    return kernel.program.finish()


class _Kernel:
    def __init__(self, law: Law, patches: int, weighted: bool, wide: bool) -> None:
        self.program = Program(ARRAYS)
        self.arrays = self.program.arrays
        self.law, self.weighted, self.wide = law, weighted, wide
        self.zero, self.nobody = self.program.constant(F32, 0), self.program.constant(I32, 0)
        self.generator = Generator(self.arrays["seeds"])
        self.theta = [Real(self.arrays["theta"][index]) for index in range(len(law.parameters))]
        sizes = self.arrays["sizes"]
        self.arena = Animals(*(Real(sizes.shared(sex).convert("sitofp", F32)) for sex in (MALES, FEMALES)))
        self.join_rates = law.join(self.theta, self.arena)
        self.off_patch = [Variable(self.zero), Variable(self.zero)]
        self.counts = [Variable(self.nobody) for _ in range(patches)]
        self.scatter_animals()
        self.leave_rates = [
            [[Variable(part) for part in rate] for rate in self.leaving(counts.value)] for counts in self.counts
        ]
        self.slowest, self.fastest = Variable(self.zero.like(1)), Variable(self.zero.like(1))
        self.unit = Variable(self.zero.like(-_NO_POWER if wide else 0))

    def scatter_animals(self) -> None:
        for sex, one in ((MALES, 1), (FEMALES, 1 << FEMALE_SHIFT)):
            with self.program.loop(self.arrays["sizes"].scalar(sex)):
                chosen = self.any_patch(self.generator.bits() & (PATCH_CHOICES - 1))
                for patch, counts in enumerate(self.counts):
                    counts.value = where(chosen.equals(patch), counts.value + one, counts.value)

    def run_moves(self) -> None:
        program = self.program
        with program.loop(self.arrays["sizes"].scalar(BLOCKS)) as block:
            for patch, counts in enumerate(self.counts):
                row = program.offset(block, len(self.counts), patch)
                self.arrays["snapshots"][row] = counts.value.convert("trunc", I16)
            with program.loop(BLOCK) as step:
                self.move(program.offset(block, BLOCK, step))
        in_range = (self.slowest.value > 1 / SAFE_RATE) & (self.fastest.value < SAFE_RATE)
        self.arrays["outcome"][0] = self.unit.value
        self.arrays["outcome"][1] = where(in_range, self.zero.like(1), 0)

    def move(self, index: Any) -> None:
        for_choice, for_time = self.generator.bits(), self.generator.bits()
        spare = 2**SPARE_BITS - 1
        destination = self.any_patch(((for_choice & spare) << SPARE_BITS) | (for_time & spare))

        # Channels in order: joining, then leaving each patch; in each pair, males and then females.
        pairs = zip(self.off_patch, self.join_rates, strict=True)
        rates = [self.of_all(animals.value, rate) for animals, rate in pairs]
        rates += [tuple(part.value for part in rate) for patch in self.leave_rates for rate in patch]
        weights, power = self.on_one_scale(rates)
        males, females = weights[0::2], weights[1::2]
        ends = list(accumulate(male + female for male, female in zip(males, females, strict=True)))
        self.record_hold(index, for_time, ends[-1], power)

        target = to_uniform(for_choice) * ends[-1]
        chosen, males_end = destination, males[0]
        for patch in range(len(self.counts)):
            reached = target >= ends[patch]
            chosen = where(reached, chosen.like(patch), chosen)
            males_end = where(reached, ends[patch] + males[patch + 1], males_end)
        self.apply(index, chosen, leaves=target >= ends[0], female=target >= males_end)

    def apply(self, index: Any, chosen: Lanes, leaves: Lanes, female: Lanes) -> None:
        here = [chosen.equals(patch) for patch in range(len(self.counts))]
        counts = self.counts[0].value
        for is_here, candidate in zip(here[1:], self.counts[1:], strict=True):
            counts = where(is_here, candidate.value, counts)
        mover = where(female, counts.like(1 << FEMALE_SHIFT), 1)
        counts = where(leaves, counts - mover, counts + mover)
        freed = where(leaves, self.zero.like(1), -1)
        males, females = self.off_patch
        males.value = where(female, males.value, males.value + freed)
        females.value = where(female, females.value + freed, females.value)

        fresh = [counts, *(part for rate in self.leaving(counts) for part in rate)]
        for is_here, kept_counts, kept_rates in zip(here, self.counts, self.leave_rates, strict=True):
            kept = [kept_counts, *(part for rate in kept_rates for part in rate)]
            for variable, value in zip(kept, fresh, strict=True):
                variable.value = where(is_here, value, variable.value)

        byte = chosen << PATCH_SHIFT
        byte = where(female, byte | FEMALE, byte)
        self.arrays["moves"][index] = where(leaves, byte | LEAVES, byte).convert("trunc", I8)

    def record_hold(self, index: Any, bits: Lanes, total: Lanes, power: Lanes) -> None:
        # During the burn-in the unsigned difference wraps round, so one compare tests both ends.
        builder = self.program.builder
        since_burn_in = broadcast(builder, builder.sub(index, self.arrays["sizes"].scalar(BURN_IN)))
        timed = since_burn_in < self.arrays["timed_moves"][0]
        self.arrays["holds"][index] = where(timed, -log2(to_uniform(bits)) / total, 0)
        if self.wide:
            self.arrays["powers"][index] = power
            self.unit.value = where(timed, minimum(power, self.unit.value), self.unit.value)
        else:
            # Moves past a lane's own end are made only for its neighbours' sake, and must not count.
            needed = broadcast(builder, index) < self.arrays["timed_moves"][0] + self.burn_in()
            self.slowest.value = where(needed, minimum(total, self.slowest.value), self.slowest.value)
            self.fastest.value = where(needed, maximum(total, self.fastest.value), self.fastest.value)

    def burn_in(self) -> Lanes:
        return self.arrays["sizes"].shared(BURN_IN)

    def add_up_clocks(self) -> None:
        """Sums float32 only within a block, so that short holds are not lost in a long clock."""
        program, holds = self.program, self.arrays["holds"]
        clock = Variable(program.constant(F64, 0))
        with program.loop(self.arrays["sizes"].scalar(BLOCKS)) as block:
            elapsed = self.zero
            for step in range(BLOCK):
                index = program.offset(block, BLOCK, step)
                if self.wide:
                    holds[index] *= exp2(self.unit.value - self.arrays["powers"][index])
                elapsed += holds[index]
            clock.value += elapsed.convert("fpext", F64)
            self.arrays["clocks"][block] = clock.value

    def any_patch(self, choice: Lanes) -> Lanes:
        if not self.weighted:
            return (choice * len(self.counts)) >> (2 * SPARE_BITS)
        chosen = self.nobody
        for patch in range(1, len(self.counts)):
            chosen = where(choice >= self.arrays["patch_edges"].shared(patch - 1), chosen.like(patch), chosen)
        return chosen

    def leaving(self, counts: Lanes) -> list[Rate]:
        males = (counts & (2**FEMALE_SHIFT - 1)).convert("sitofp", F32)
        females = (counts >> FEMALE_SHIFT).convert("sitofp", F32)
        male_rate, female_rate = self.law.leave(self.theta, Animals(Real(males), Real(females)), self.arena)
        return [self.of_all(males, male_rate), self.of_all(females, female_rate)]

    def of_all(self, animals: Lanes, rate_of_one: Real | float) -> Rate:
        """A law may give NaN for an animal that is not there; `maximum` makes that a zero."""
        rate = Real(animals) * rate_of_one
        if not self.wide:
            return (maximum(rate.narrow, 0),)
        return maximum(rate.factor, 0), where(rate.factor > 0, rate.power, _NO_POWER)

    def on_one_scale(self, rates: Sequence[Rate]) -> tuple[list[Lanes], Lanes]:
        """The rates as multiples of 2^power, and that power."""
        if not self.wide:
            return [value for (value,) in rates], self.zero
        top = reduce(maximum, (power for _, power in rates))
        return [maximum(factor * exp2(power - top), 0) for factor, power in rates], top
