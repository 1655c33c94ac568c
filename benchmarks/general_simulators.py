"""The patch model as a reaction network, for general Gillespie simulators.

They run to a time, not to a number of moves, so each gets the mean clock of our own simulations. Neither is
charged for the statistics or for building its model.
"""

import numpy as np

from gregaria.lanes.keys import subkeys
from gregaria.lanes.seeds import key_of
from gregaria.patches.simulator import Simulator


def network(theta, arena):
    """Starting counts, reactions as (rate, from, to), and the time that the arena's moves take."""
    j_m, j_f, l_f, a_mm, a_mf, a_fm, a_ff = (float(value) for value in theta)
    counts, reactions = {"mpool": arena.males, "fpool": arena.females}, []
    for patch in range(arena.patches):
        m, f = f"m{patch}", f"f{patch}"
        counts |= {m: 0, f: 0}
        reactions += [
            (f"{np.exp(j_m) / arena.patches} * mpool", "mpool", m),
            (f"{np.exp(j_f) / arena.patches} * fpool", "fpool", f),
            (f"{m} / (1 + exp({a_mf} * {f} - {-a_mm} * ({m} - 1)))", m, "mpool"),
            (f"{f} / (1 + exp({-l_f} + {a_ff} * ({f} - 1) - {-a_fm} * {m}))", f, "fpool"),
        ]
    clocks = Simulator(arena).run(np.tile(theta, (256, 1)), subkeys(key_of(0), 256)).log_clock
    return counts, reactions, float(np.exp(clocks).mean()) * arena.moves / (arena.moves - arena.burn_in_moves)


def with_rebop(theta, arena, runs=10):
    import rebop

    counts, reactions, duration = network(theta, arena)
    model = rebop.Gillespie()
    for rate, source, destination in reactions:
        model.add_reaction(rate, [source], [destination])
    return lambda: [model.run(counts, duration, arena.samples, rng=seed) for seed in range(runs)], runs


def with_gillespy2(theta, arena, runs=200):
    import gillespy2

    counts, reactions, duration = network(theta, arena)
    model = gillespy2.Model()
    model.add_species([gillespy2.Species(name, count, mode="discrete") for name, count in counts.items()])
    for number, (rate, source, destination) in enumerate(reactions):
        model.add_reaction(
            gillespy2.Reaction(f"r{number}", {source: 1}, {destination: 1}, propensity_function=rate)
        )
    model.timespan(np.linspace(0, duration, arena.samples + 1))
    solver = gillespy2.SSACSolver(model=model)
    return lambda: solver.run(number_of_trajectories=runs), runs


PEERS = {"rebop": with_rebop, "gillespy2": with_gillespy2}
