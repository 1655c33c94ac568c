"""Times ConIII 3.0.1 for benchmarks/events.py, in a Python of its own: 3.10, with Boost and SciPy 1.10."""

import json
import sys
import time

import numpy as np
from coniii import samplers, solvers

events = np.load(sys.argv[1])
spins = 2 * events.astype(int) - 1
individuals, steps, samples = events.shape[1], int(sys.argv[2]), 20_000
if not samplers.IMPORTED_SAMPLERS_EXT:
    sys.exit("ConIII was built without its C++ sampler. Install Boost, then ConIII again.")

solver = solvers.MCH(spins, sample_size=5000, n_cpus=1, iprint=False, rng=np.random.RandomState(0))
independent = np.r_[np.arctanh(spins.mean(axis=0)), np.zeros(individuals * (individuals - 1) // 2)]
solver.mch_approximation(spins[:5], independent * 0)  # compiles it
began = time.process_time()
terms, unconverged, _ = solver.solve(
    independent,
    n_iters=steps,
    burn_in=steps,
    maxiter=20,
    learn_params_kwargs={"maxdlamda": 0.02, "eta": 0.02},
    full_output=True,
)
fit_seconds = time.process_time() - began

sampler = samplers.Metropolis(individuals, terms, iprint=False, rng=np.random.RandomState(1))
began = time.process_time()
sampler.generate_sample(samples, n_iters=steps)
rate = samples / (time.process_time() - began)
np.save(sys.argv[1], (sampler.sample > 0).astype(np.uint8))
print(json.dumps({"fit_seconds": fit_seconds, "converged": not unconverged, "samples_a_second": rate}))
