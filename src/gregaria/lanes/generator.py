"""A random number generator in every lane: Chris Doty-Humphrey's SFC32."""

from gregaria.lanes.program import Array, Variable
from gregaria.lanes.vectors import F32, Lanes

SEED_WORDS = 3
SPARE_BITS = 9  # the low bits of a word, which `to_uniform` leaves unused
_ONE_BITS = 0x3F800000


class Generator:
    """The seeds must be hashed already, for there is no warm-up."""

    def __init__(self, seeds: Array) -> None:
        self._words = [Variable(seeds[word]) for word in range(SEED_WORDS)]
        self._words.append(Variable(seeds[0].like(0)))

    def bits(self) -> Lanes:
        a, b, c, counter = (word.value for word in self._words)
        output = a + b + counter
        following = b ^ (b >> 9), c + (c << 3), ((c << 21) | (c >> 11)) + output, counter + 1
        for word, value in zip(self._words, following, strict=True):
            word.value = value
        return output


def to_uniform(bits: Lanes) -> Lanes:
    """The middle of one of 2^23 equal parts of (0, 1)."""
    return ((bits >> SPARE_BITS) | _ONE_BITS).convert("bitcast", F32) - (1 - 2.0**-24)
