"""A random number generator in every lane: RomuTrio32 (Overton 2020), five instructions a word."""

from gregaria.lanes.elementary import polynomial
from gregaria.lanes.program import Array
from gregaria.lanes.vectors import F32, I32, Lanes

SEED_WORDS = 3
SIDE_BITS = 24
_MULTIPLIER = 3323815723
_GOLDEN = 0x9E3779B9
_ONE_BITS = 0x3F800000
_CHORD_GAP = (1.51286336, -3.07011194, 2.12069355, -0.64514916, 0.08161669)  # m - 1 - log2(m) on [1, 2]
_CHORD_GAP_ERROR = 1.2e-4


def random_bits(state: Array) -> Lanes:
    """The next word. `state` starts as SEED_WORDS rows of hashed seeds, for there is no warm-up."""
    x, y, z = (state[word] for word in range(SEED_WORDS))
    state[0], state[1], state[2] = z * _MULTIPLIER, _rotated(y - x, 6), _rotated(z - y, 22)
    return x


def to_uniform(bits: Lanes, limit: Lanes) -> Lanes:
    """One of 2^23 evenly spaced values from 0 up to, but never reaching, `limit`."""
    return ((bits >> 9) | _ONE_BITS).convert("bitcast", F32) * limit - limit


def to_side_choice(bits: Lanes) -> Lanes:
    """A second draw, of SIDE_BITS, from the same word: multiples of the golden ratio spread evenly, so
    it is uniform within any stretch of `to_uniform`."""
    return (bits * _GOLDEN) >> (32 - SIDE_BITS)


def to_exponential(bits: Lanes) -> Lanes:
    """-log2 of a uniform, to 2e-4 and always positive. A float's bits are its logarithm along a chord."""
    as_float = (bits >> 1).convert("sitofp", F32).convert("bitcast", I32)
    mantissa = ((as_float & (2**23 - 1)) | _ONE_BITS).convert("bitcast", F32)
    gap = polynomial((_CHORD_GAP[0] + _CHORD_GAP_ERROR + 127 + 31, *_CHORD_GAP[1:]), mantissa)
    return as_float.convert("sitofp", F32) * -(2.0**-23) + gap


def _rotated(bits: Lanes, places: int) -> Lanes:
    return (bits << places) | (bits >> (32 - places))
