import numpy as np
import pytest
from scipy import stats

from gregaria.lanes.generator import SIDE_BITS, random_bits, to_exponential, to_side_choice, to_uniform
from gregaria.lanes.keys import fill_normal, subkeys, uniform
from gregaria.lanes.seeds import key_of
from gregaria.lanes.vectors import F32

WORDS = np.random.default_rng(0).integers(2**32, size=(3, 2**17), dtype=np.uint32)
WORDS[0, :4] = 0, 1, 2**32 - 2, 2**32 - 1


def test_the_generator_is_romu_trio(on_lanes):
    found = on_lanes(lambda state: [random_bits(state) for _ in range(30)], WORDS[:, :128], np.uint32)
    x, y, z = WORDS[:, :128]
    for word in found:
        np.testing.assert_array_equal(word, x)
        x, y, z = z * np.uint32(3323815723), y - x, z - y
        y, z = y << 6 | y >> 26, z << 22 | z >> 10


@pytest.mark.parametrize("limit", [1.0, 3.0, 1.9999999, 7.3e-20])
def test_a_uniform_never_reaches_its_limit(on_lanes, limit):
    (found,) = on_lanes(
        lambda rows: [to_uniform(rows[0], rows[0].convert("bitcast", F32).like(limit))], WORDS
    )
    assert found.min() == 0
    assert found.max() < np.float32(limit)
    np.testing.assert_allclose(found / limit, WORDS[0] / 2**32, atol=3e-7)


def test_waiting_times_are_exponential_and_positive(on_lanes):
    (found,) = on_lanes(lambda rows: [to_exponential(rows[0])], WORDS)
    assert (found > 0).all()
    assert np.isfinite(found).all()
    np.testing.assert_allclose(found[2:], -np.log2(WORDS[0, 2:] / 2**32), atol=3e-4)


@pytest.mark.parametrize("start", [0, 2**31, 2**32 - 2**14])
def test_the_side_choice_is_even_within_a_narrow_stretch_of_the_uniform(on_lanes, start):
    words = np.arange(start, start + 2**14).astype(np.uint32)[None]
    (found,) = on_lanes(lambda rows: [to_side_choice(rows[0])], words, np.uint32)
    np.testing.assert_allclose(np.bincount(found * 7 >> SIDE_BITS), 2**14 / 7, rtol=3e-3)


def test_subkeys_are_splitmix64():
    assert subkeys(np.uint64(1234567), 2).tolist() == [6457827717110365317, 3203168211198807973]


def test_keyed_numbers_have_their_distributions():
    key, normals = key_of(0, "test"), np.empty(20001)
    fill_normal(key, normals)
    assert stats.kstest(normals, "norm").pvalue > 0.01
    assert stats.kstest([uniform(key, index) for index in range(20000)], "uniform").pvalue > 0.01


def test_each_purpose_has_a_key_of_its_own():
    purposes = [(0,), (1,), (0, "a", 1), (0, "a", "1"), (0, "a1"), (0, "a", 1, 0)]
    assert len({key_of(*purpose) for purpose in purposes}) == len(purposes)
