"""Powers and logarithms of two on float32 lanes, as minimax polynomials good to 4e-6."""

from gregaria.lanes.vectors import F32, I32, Lanes, maximum, minimum

LARGEST_POWER = 110  # leaves float32 room to multiply by a count
_MANTISSA_BITS = 23
_ROUNDER = 1.5 * 2**_MANTISSA_BITS  # adding it leaves the nearest integer in the low bits
_ROOT_HALF_BITS = 0x3F3504F3
# (2^x - 1) / x for x within 1/2 of 0, and log2(1 + x) / x for 1 + x within a factor √2 of 1
_EXP2 = (0.693124189, 0.240240991, 0.0559064628, 0.00958283834)
_LOG2 = (1.44271349, -0.721131815, 0.479347641, -0.367490606, 0.322159109, -0.206594381)


def exp2(value: Lanes, scale: float = 1) -> Lanes:
    """2^(value × scale), saturating at plus and minus LARGEST_POWER."""
    power = minimum(maximum(value, -LARGEST_POWER / scale), LARGEST_POWER / scale) * scale
    rounded = power + _ROUNDER
    fraction = power + (_ROUNDER - rounded)
    mantissa = polynomial(_EXP2, fraction) * fraction + 1
    exponent = rounded.convert("bitcast", I32) << _MANTISSA_BITS
    return (mantissa.convert("bitcast", I32) + exponent).convert("bitcast", F32)


def log2(value: Lanes) -> Lanes:
    """For positive values. The mantissa is taken around 1, so the sign is right however near 1 they are."""
    bits = value.convert("bitcast", I32) - _ROOT_HALF_BITS
    exponent = bits.emit("ashr", bits.vector, bits.like(_MANTISSA_BITS).vector).convert("sitofp", F32)
    excess = ((bits & (2**_MANTISSA_BITS - 1)) + _ROOT_HALF_BITS).convert("bitcast", F32) - 1
    return polynomial(_LOG2, excess) * excess + exponent


def polynomial(coefficients: tuple[float, ...], x: Lanes) -> Lanes:
    value = x.like(coefficients[-1])
    for coefficient in reversed(coefficients[:-1]):
        value = value * x + coefficient
    return value
