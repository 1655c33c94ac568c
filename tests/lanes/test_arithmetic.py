import numpy as np
import pytest

from gregaria.lanes.elementary import LARGEST_POWER, exp2, log2
from gregaria.lanes.reals import Real

COUNT = 2**14
FORMULAS = {
    "linear": lambda x, y: 3 * x - y * x / 7 + (-y) - (x * y - 2),
    "logistic": lambda x, y: 1 / (1 + np.exp(x)),
    "ratio of huge values": lambda x, y: np.exp(x) / (np.exp(x) + np.exp(y)),
    "product of huge and tiny": lambda x, y: np.exp(x) * np.exp(-y) * 3,
    "sum with a zero": lambda x, y: 0 * np.exp(x) + np.exp(y),
    "signed": lambda x, y: -np.exp(x) - abs(-2 * np.exp(y)),
    "logarithm of a sum": lambda x, y: np.log(2 + np.exp(x) + np.exp(y)),
    "larger": lambda x, y: np.maximum(np.exp(x), 2 * np.exp(y)),
    "whole power": lambda x, y: x**3 + 0 * np.square(+y),
    "power": lambda x, y: abs(x) ** (y / 10) * np.sqrt(abs(y)) * 2**x,
    "choice": lambda x, y: np.where(x > y, np.exp(x), 5),
    "comparing huge values": lambda x, y: 1 + (np.exp(x) <= np.exp(y)) + 2 * (x * y == y * x) + 4 * (x != y),
    "comparing with a number": lambda x, y: 1 + (x >= 1) + 2 * (y < 0),
}


def test_powers_of_two_are_accurate_and_saturate(on_lanes):
    x = np.linspace(-200, 200, COUNT, dtype=np.float32)
    (found,) = on_lanes(lambda rows: [exp2(rows[0])], x[None])
    np.testing.assert_allclose(found, 2.0 ** x.clip(-LARGEST_POWER, LARGEST_POWER).astype(float), rtol=4e-6)


def test_logarithms_are_accurate_even_near_one(on_lanes):
    x = np.r_[np.geomspace(1e-30, 1e30, COUNT), np.linspace(0.999, 1.001, COUNT)].astype(np.float32)
    (found,) = on_lanes(lambda rows: [log2(rows[0])], x[None])
    np.testing.assert_allclose(found, np.log2(x.astype(float)), rtol=2e-5)


@pytest.mark.parametrize("name", FORMULAS)
@pytest.mark.parametrize("reach", [5, 300])
def test_formulas_agree_with_numpy_far_beyond_float32(on_lanes, name, reach):
    inputs = np.random.default_rng(0).uniform(-reach, reach, (2, COUNT)).astype(np.float32)

    def both_forms(rows):
        value = FORMULAS[name](Real(rows[0]), Real(rows[1]))
        return [value.narrow, value.factor, value.power]

    narrow, factor, power = on_lanes(both_forms, inputs).astype(float)
    expected = FORMULAS[name](*inputs.astype(float))
    rounding = 1e-6 * reach**2 * (name == "linear")
    np.testing.assert_allclose(factor * 2**power, expected, rtol=5e-4, atol=rounding)
    ordinary = (abs(expected) > 1e-24) & (abs(expected) < 1e24)
    np.testing.assert_allclose(narrow[ordinary], expected[ordinary], rtol=5e-4, atol=rounding)


def test_powers_of_zero_and_of_negative_numbers(on_lanes):
    inputs = np.tile(np.array([[0, 0, -1, 4], [0.01, 0, 0.5, 0.5]], np.float32), 16)
    factor, power = on_lanes(lambda rows: (Real(rows[0]) ** Real(rows[1])).wide, inputs).astype(float)
    np.testing.assert_allclose((factor * 2**power)[:4], [0, 1, np.nan, 2], rtol=1e-5)
