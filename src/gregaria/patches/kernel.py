"""Gillespie's direct method, one simulation to a lane, written out for a given law and number of patches.

A move picks its patch with compares and selects, works out that patch's two rates and selects them
back, so there is no branch and no gather. It records itself and its time; the counts are kept only
once a block.

The narrow kernel holds rates in float32 and reports the lanes whose total rate left its range. The wide
one repeats those with an exponent beside each rate, so that frozen states keep their true share of time.
"""

from functools import reduce
from itertools import accumulate
from typing import Any

import numpy as np

from gregaria.lanes.elementary import exp2
from gregaria.lanes.generator import SIDE_BITS, random_bits, to_exponential, to_side_choice, to_uniform
from gregaria.lanes.program import Program, Variable, has_avx512
from gregaria.lanes.reals import Real
from gregaria.lanes.vectors import F32, F64, I16, I32, I64, Lanes, maximum, minimum, where
from gregaria.patches.law import Animals, Law

BLOCK = 16  # moves between snapshots
PATCH_CHOICES = 2**SIDE_BITS
PATCHES_PER_WORD = 4  # a sex's counts are packed a byte to a patch; a patch's place is its first bit
LEAVES, FEMALE = 1, 2  # a move is recorded as its patch's place plus these
SAFE_RATE = 2.0**80  # this far inside float32, saturated rates are lost in rounding
MALES, FEMALES, BURN_IN, BLOCKS, LANES = range(5)  # the entries of `sizes`
SEXES = MALES, FEMALES
UNIT, IN_RANGE = range(2)  # the rows of `outcome`
ARRAYS = {
    "sizes": I64,
    "patch_edges": I32,  # where each patch's share of PATCH_CHOICES ends
    "theta": F32,  # (parameter, lane)
    "seeds": I32,  # (word, lane)
    "last_move": I32,  # (lane,)
    "moves": I16,  # (move, lane)
    "times": F32,  # (move, lane): since the block began, in units of ln 2 / 2^UNIT
    "powers": F32,  # (move, lane): the wide kernel's scratch
    "snapshots": I32,  # (block, sex, word, lane)
    "clocks": F64,  # (block, lane): the time at which it began
    "outcome": F32,
}
ONE_VECTOR, TWO_VECTORS = 16, 32  # lanes at a time; two in the passes that have registers to spare
_NO_POWER = -1e30
_SLOWEST_BITS, _FASTEST_BITS = np.array([1 / SAFE_RATE, SAFE_RATE], np.float32).view(np.uint32).tolist()


def write_kernel(law: Law, patches: int, weighted: bool, wide: bool) -> str:
    return _Kernel(law, patches, weighted, wide).write()


class _Kernel:
    """Rates are kept in channels: joining, then leaving each patch; in each pair, males and then females.

    The narrow kernel keeps a patch's sum in the place of its females, which spares each move that addition.
    """

    def __init__(self, law: Law, patches: int, weighted: bool, wide: bool) -> None:
        self.law, self.patches, self.weighted, self.wide = law, patches, weighted, wide
        self.words = -(-patches // PATCHES_PER_WORD)
        self.program = program = Program(ARRAYS)
        self.arrays, self.sizes = program.arrays, program.arrays["sizes"]
        program.lanes_in_use = self.sizes.scalar(LANES)
        self.counts, self.off_patch = program.scratch(I32, 2 * self.words), program.scratch(F32, 2)
        # A rate has one part in the narrow kernel, and a factor and a power in the wide one.
        self.rates = [program.scratch(F32, 2 + 2 * patches) for _ in range(1 + wide)]
        self.elapsed, self.extreme = program.scratch(F32), program.scratch(I32)  # within the block
        self.changed = program.scratch(I32)  # the place of the patch that the last move changed
        self.total = program.scratch(F32)  # the rate of any move, before the last was made
        # These arrangements were timed on a Zen 5 and a Zen 3. They change no result.
        many_patches = self.words > 1
        self.move_width = TWO_VECTORS if many_patches and has_avx512() else ONE_VECTOR
        self.holds_with_move = many_patches or has_avx512()

    def write(self) -> str:
        program, blocks = self.program, self.sizes.scalar(BLOCKS)
        with program.each_vector():
            self.start()
        with program.loop(blocks) as block:
            with program.each_vector(TWO_VECTORS):
                self.open_block(block)
            with program.loop(BLOCK) as step:
                self.step(program.offset(block, BLOCK, step))
            if not self.wide:
                with program.each_vector(TWO_VECTORS):
                    self.close_block(block)
        if self.wide:
            with program.loop(blocks) as block, program.each_vector():
                self.rescale_times(block)
        return program.finish()

    def start(self) -> None:
        for row in range(2 * self.words):
            self.counts[row] = self.nobody
        for sex in SEXES:
            with self.program.loop(self.sizes.scalar(sex)):
                place = self.any_place(random_bits(self.arrays["seeds"]))
                self.add_to_counts(place, place.like(sex).equals(FEMALES), place.like(1))
            self.off_patch[sex] = self.zero
        # The joining channels hold the rate of one animal, which never changes.
        for sex, rate in enumerate(self.law.join(self.theta(), self.arena)):
            self.store_rate(sex, self.parts(Real(self.zero.like(1)) * rate))
        with self.program.loop(self.patches) as patch:
            for sex, rate in enumerate(self.leaving(self.program.spread(patch) * 8)):
                self.store_rate(self.program.offset(patch, 2, 2 + sex), rate)
        self.arrays["clocks"][0] = self.program.constant(F64, 0)
        self.arrays["outcome"][UNIT] = self.zero.like(-_NO_POWER if self.wide else 0)
        self.arrays["outcome"][IN_RANGE] = self.zero.like(1)

    def open_block(self, block: Any) -> None:
        for row in range(2 * self.words):
            self.arrays["snapshots"][self.program.offset(block, 2 * self.words, row)] = self.counts[row]
        self.elapsed[0], self.extreme[0] = self.zero, self.nobody

    def step(self, index: Any) -> None:
        with self.program.each_vector(self.move_width):
            self.move(index)
            if self.holds_with_move:
                self.hold(index)
        with self.program.each_vector(TWO_VECTORS):
            self.refresh_rates()
            if not self.holds_with_move:
                self.hold(index)

    def move(self, index: Any) -> None:
        weights = self.weights(index)
        males = weights[0::2]
        sums = (
            male + other if self.wide or pair == 0 else other
            for pair, (male, other) in enumerate(zip(males, weights[1::2], strict=True))
        )
        ends = list(accumulate(sums))
        choice = random_bits(self.arrays["seeds"])
        target, place, males_end = to_uniform(choice, ends[-1]), self.any_place(choice), males[0]
        for patch in range(self.patches):
            reached = target >= ends[patch]
            place = where(reached, place.like(8 * patch), place)
            males_end = where(reached, ends[patch] + males[patch + 1], males_end)
        leaves, female = target >= ends[0], target >= males_end

        self.changed[0] = place
        self.add_to_counts(place, female, where(leaves, place.like(-1), 1))
        freed = where(leaves, self.zero.like(1), -1)
        freed_female = where(female, freed, 0)
        self.off_patch[MALES] += freed - freed_female
        self.off_patch[FEMALES] += freed_female
        record = place | where(female, place.like(FEMALE), 0) | where(leaves, place.like(LEAVES), 0)
        self.arrays["moves"][index] = record.convert("trunc", I16)
        self.total[0] = ends[-1]

    def weights(self, index: Any) -> list[Lanes]:
        """Every channel's rate, on one scale."""
        parts = [[kept[channel] for channel in range(2 + 2 * self.patches)] for kept in self.rates]
        rates = parts[0]
        for sex in SEXES:
            rates[sex] *= self.off_patch[sex]
            rates[sex].product_of = ()  # the sums must round exactly as the terms that are compared do
        if not self.wide:
            return rates
        powers = [where(rate > 0, power, _NO_POWER) for rate, power in zip(*parts, strict=True)]
        self.arrays["powers"][index] = top = reduce(maximum, powers)
        return [maximum(rate * exp2(power - top), 0) for rate, power in zip(rates, powers, strict=True)]

    def add_to_counts(self, place: Lanes, female: Lanes, change: Lanes) -> None:
        change <<= self.place_in_word(place)
        for word in range(self.words):
            here = where((place >> 5).equals(word), change, 0) if self.words > 1 else change
            of_females = where(female, here, 0)
            self.counts[word] += here - of_females
            self.counts[self.words + word] += of_females

    def place_in_word(self, place: Lanes) -> Lanes:
        return place & 31 if self.words > 1 else place

    def refresh_rates(self) -> None:
        rates = self.leaving(self.changed[0])
        for patch in range(self.patches):
            for sex, rate in enumerate(rates):
                self.store_rate(2 + 2 * patch + sex, rate, only=self.changed[0].equals(8 * patch))

    def leaving(self, place: Lanes) -> list[list[Lanes]]:
        """Returns the parts of the patch's two channels."""
        counts = []
        for sex in SEXES:
            packed = self.counts[sex * self.words]
            for word in range(1, self.words):
                packed = where(place >= 32 * word, self.counts[sex * self.words + word], packed)
            counts.append(Real(((packed >> self.place_in_word(place)) & 255).convert("sitofp", F32)))
        rates = self.law.leave(self.theta(), Animals(*counts), self.arena)
        males, females = (self.parts(animals * rate) for animals, rate in zip(counts, rates, strict=True))
        return [males, females if self.wide else [males[0] + females[0]]]

    def parts(self, rate: Real) -> list[Lanes]:
        # A law may give NaN for an animal that is not there; `maximum` makes that a zero.
        return [maximum(rate.factor, 0), rate.power] if self.wide else [maximum(rate.narrow, 0)]

    def store_rate(self, channel: Any, parts: list[Lanes], only: Lanes | None = None) -> None:
        for kept, fresh in zip(self.rates, parts, strict=True):
            if only is None:
                kept[channel] = fresh
            else:
                kept.update(channel, fresh, only)

    def hold(self, index: Any) -> None:
        """Sums float32 only within a block, so that short holds are not lost in a long clock."""
        program, outcome, total = self.program, self.arrays["outcome"], self.total[0]
        hold = to_exponential(random_bits(self.arrays["seeds"])) / total
        timed = program.reached(index, self.sizes.scalar(BURN_IN))
        if self.wide:
            # Moves past a lane's own last are made for its neighbours' sake, and must leave no trace.
            timed &= program.spread(index) < self.arrays["last_move"][0]
            self.arrays["times"][index] = where(timed, hold, 0)
            outcome.update(UNIT, minimum(self.arrays["powers"][index], outcome[UNIT]), timed)
        else:
            self.arrays["times"][index] = self.elapsed[0] = where(timed, self.elapsed[0] + hold, 0)
            # A rate below the range wraps round to a large number, so one maximum watches both ends.
            self.extreme[0] = maximum(total.convert("bitcast", I32) - _SLOWEST_BITS, self.extreme[0])

    def close_block(self, block: Any) -> None:
        in_range = self.extreme[0] < _FASTEST_BITS - _SLOWEST_BITS
        idle = self.program.spread(self.program.offset(block, BLOCK, 0)) >= self.arrays["last_move"][0]
        self.arrays["outcome"][IN_RANGE] *= where(in_range | idle, self.zero.like(1), 0)
        self.advance_clock(block, self.elapsed[0])

    def rescale_times(self, block: Any) -> None:
        """Puts the wide kernel's holds in one unit, known only once every move is made."""
        times, elapsed = self.arrays["times"], Variable(self.zero)
        with self.program.loop(BLOCK) as step:
            index = self.program.offset(block, BLOCK, step)
            hold = times[index] * exp2(
                minimum(self.arrays["outcome"][UNIT] - self.arrays["powers"][index], 0)
            )
            times[index] = elapsed.value = elapsed.value + hold
        self.advance_clock(block, elapsed.value)

    def advance_clock(self, block: Any, elapsed: Lanes) -> None:
        clocks = self.arrays["clocks"]
        clocks[self.program.offset(block, 1, 1)] = clocks[block] + elapsed.convert("fpext", F64)

    def any_place(self, bits: Lanes) -> Lanes:
        choice = to_side_choice(bits)
        if not self.weighted:
            return ((choice * self.patches) >> SIDE_BITS) << 3
        place = self.nobody
        for patch in range(1, self.patches):
            place = where(
                choice >= self.arrays["patch_edges"].shared(patch - 1), place.like(8 * patch), place
            )
        return place

    @property
    def zero(self) -> Lanes:
        return self.program.constant(F32, 0)

    @property
    def nobody(self) -> Lanes:
        return self.program.constant(I32, 0)

    @property
    def arena(self) -> Animals:
        return Animals(*(Real(self.sizes.shared(sex).convert("sitofp", F32)) for sex in SEXES))

    def theta(self) -> list[Real]:
        return [Real(self.arrays["theta"][index]) for index in range(len(self.law.parameters))]
