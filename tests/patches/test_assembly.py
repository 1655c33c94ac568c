"""The kernel's code for processors that the tests may not run on."""

import re

import llvmlite.binding as llvm
import numpy as np
import pytest

from benchmarks.assembly import AVX2_PROCESSORS, assembly
from gregaria import Arena
from gregaria.patches import kernel, simulator


@pytest.fixture(autouse=True)
def _needs_the_targets():
    llvm.initialize_all_targets()
    try:
        for triple in ("x86_64-unknown-linux-gnu", "arm64-apple-darwin"):
            llvm.Target.from_triple(triple)
    except RuntimeError:
        pytest.skip("this build of llvmlite compiles only for its own kind of processor")


@pytest.mark.parametrize("cpu", AVX2_PROCESSORS)
@pytest.mark.parametrize(("patches", "wide"), [(4, False), (4, True), (6, False)])
def test_the_avx2_code_has_no_masked_store_or_gather(cpu, patches, wide):
    text = assembly(cpu, patches, wide)
    assert "ymm" in text and not re.findall(r"\w*(?:maskmov|gather)\w*", text)


@pytest.mark.parametrize("law", ["logistic", "power"])
@pytest.mark.parametrize("wide", [False, True])
def test_the_kernels_compile_to_vector_code_for_arm64(law, wide):
    assert re.search(r"fmla(\.4s|\s+v\d+\.4s)", assembly("apple-m1", 4, wide, "arm64-apple-darwin", law))


@pytest.mark.parametrize("patches", [4, 6])
def test_the_arrangements_for_avx2_and_avx512_simulate_the_same(patches, monkeypatch):
    monkeypatch.setattr(simulator, "_kernels", simulator._kernels.__wrapped__)
    # The whole prior freezes some arenas, which then need the wide kernel.
    theta, runs = np.random.default_rng(0).uniform(-10, 10, (300, 7)), []
    for has_avx512 in (lambda: False, lambda: True):
        monkeypatch.setattr(kernel, "has_avx512", has_avx512)
        runs.append(simulator.Simulator(Arena(30, 25, patches, 10)))
    assert runs[0].machine.narrow_kernel != runs[1].machine.narrow_kernel
    first, second = (each.run(theta, np.arange(300)) for each in runs)
    assert np.array_equal(first.counts, second.counts) and np.array_equal(first.log_clock, second.log_clock)
