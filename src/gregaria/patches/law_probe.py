"""Run a user's law as the kernel will, and refuse it unless its rates are positive and agree with NumPy's."""

import ctypes
from collections.abc import Mapping

import numpy as np

from gregaria.errors import GregariaError
from gregaria.lanes.native import address_of
from gregaria.lanes.program import WIDTH, Program
from gregaria.lanes.reals import Real
from gregaria.lanes.vectors import F32
from gregaria.patches.law import Animals, Law
from gregaria.patches.law_checks import (
    CHANNELS,
    Ranges,
    animals_present,
    exact_rates,
    trial_groups,
    trial_parameters,
)

_TRIALS = 4096
_TOLERANCE = 0.01  # in the logarithm of a rate
_NARROW_LOGS = np.log(2) * np.array([-92, 82])  # beyond these the wide kernel takes over, or a rate is nil
_LARGEST_LOG = 1e9  # only a zero, or a division by one, gets beyond it
_CANCELLING = (
    "avoid a difference of near-equal numbers: write 1 - 1 / (1 + np.exp(x)) as 1 / (1 + np.exp(-x))."
)


def check_rates(law: Law, ranges: Ranges, tied: Mapping[str, str], arena: Animals) -> None:
    """Tries every group that the arena can form, with parameters from all over their `ranges`."""
    every_group = np.indices((arena.males + 1, arena.females + 1)).reshape(2, -1)
    count = _TRIALS + 4 * every_group.shape[1]
    count += -count % WIDTH
    likely = np.array(trial_groups(arena, count - 4 * every_group.shape[1]))
    patch = Animals(*np.hstack([np.tile(every_group, 4), likely]))
    theta = trial_parameters(law, ranges, count)
    theta = theta[[law.parameters.index(tied.get(name, name)) for name in law.parameters]]

    def refuse(faulty: np.ndarray, problem: str, remedy: str) -> None:
        if len(found := np.argwhere(faulty & animals_present(patch, arena))):
            channel, trial = found[0]
            function, sex = CHANNELS[channel]
            values = ", ".join(f"{n} = {v:.3g}" for n, v in zip(law.parameters, theta[:, trial], strict=True))
            group = f"{patch.males[trial]:.0f} males and {patch.females[trial]:.0f} females on the patch, "
            raise GregariaError(
                f"{law.place_of(function)}: a {sex}'s rate in `{function}` {problem}. It is "
                f"{float(exact[channel, trial]):.3g} with {group * (function == 'leave')}{arena.males} males "
                f"and {arena.females} females in the arena, and {values}. {remedy}"
            )

    inputs = np.vstack([theta, *np.broadcast_arrays(*patch, *arena)])
    narrow, factor, power = _compiled_rates(law, inputs)
    exact = exact_rates(law, theta, patch, arena)
    with np.errstate(all="ignore"):
        truth, wide = np.log(exact), np.log(factor) + power * np.log(2)
        narrow = np.log(np.fmax(narrow, 0)).clip(*_NARROW_LOGS)
        # NumPy's own range can run out, though not in a group of one or two.
        known = np.isfinite(truth)
        undefined = np.isnan(exact) & (patch.males + patch.females <= 2)
        refuse(
            ~known & (~(abs(wide) < _LARGEST_LOG) | undefined),
            "is not a positive number",
            "Change the formula or narrow the priors, so that every rate is positive and finite. If it is "
            f"positive on paper, {_CANCELLING}",
        )
        agrees = abs(wide - truth) < _TOLERANCE + 1e-6 * abs(truth)
        agrees &= abs(narrow - truth.clip(*_NARROW_LOGS)) < _TOLERANCE
        refuse(
            known & ~agrees,
            "comes out differently when compiled",
            f"Use no random numbers, keep constants between 1e-4 and 1e4, and {_CANCELLING}",
        )


def _compiled_rates(law: Law, inputs: np.ndarray) -> np.ndarray:
    """The narrow rate, and the wide one's factor and power, each (channel, trial).

    The rows of `inputs` are the parameters, the patch's two counts and the arena's two.
    """
    program = Program({"inputs": F32, "rates": F32})
    with program.each_vector():
        *theta, males, females, all_males, all_females = (
            Real(program.arrays["inputs"][row]) for row in range(len(inputs))
        )
        arena = Animals(all_males, all_females)
        rates = [*law.join(theta, arena), *law.leave(theta, Animals(males, females), arena)]
        for channel, rate in enumerate(rates):
            with law.explaining(CHANNELS[channel][0]):
                real = Real(program.constant(F32, 1)) * rate
            for part, lanes in enumerate((real.narrow, real.factor, real.power)):
                program.arrays["rates"][part * len(CHANNELS) + channel] = lanes
    run = ctypes.CFUNCTYPE(None, ctypes.c_void_p, ctypes.c_void_p)(address_of(program.finish()))
    batches = np.ascontiguousarray(inputs.reshape(len(inputs), -1, WIDTH).swapaxes(0, 1), np.float32)
    out = np.empty((len(batches), 3, len(CHANNELS), WIDTH), np.float32)
    for batch, rates_out in zip(batches, out, strict=True):
        run(batch.ctypes.data, rates_out.ctypes.data)
    return np.moveaxis(out, 0, 2).reshape(3, len(CHANNELS), -1).astype(float)
