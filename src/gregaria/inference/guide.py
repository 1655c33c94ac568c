"""Where to simulate: draws from a mixture, thinned by a screen where the mixture is more than they deserve.

A mixture cannot follow the posterior's thin, curved ridges, and a network cannot be drawn from. Together they
can, and a draw that is screened out costs a tenth of a simulation.
"""

from typing import Any, NamedTuple

import numpy as np

from gregaria.inference import mixture
from gregaria.inference.mixture import Mixture, Parts, prepare
from gregaria.inference.screen import Screen, height, open_screen, screen_kernel
from gregaria.inference.target import Target, within_prior
from gregaria.lanes.compiling import compiled
from gregaria.lanes.keys import subkey, uniform
from gregaria.lanes.program import rows_of_lanes

LEAST_PASS_RATE = 0.03  # keeps the tails heavy wherever the surrogate is wrong


class Guide(NamedTuple):
    """This is the importance chains' proposal, g in docs/sampler.md.

    Its density is relative to the prior's, and counts every try, so it sums to the share of tries that pass.
    """

    target: Target
    mixture: Mixture
    screen: Screen
    kernel: int

    @property
    def values(self) -> tuple[Any, ...]:
        return *self.target.values, *self.screen, self.mixture.ends, self.mixture.means, self.mixture.roots

    def unscreened(self) -> "Guide":
        return self._replace(screen=open_screen(len(self.target.prior.low)))


def guide_for(target: Target, parts: Parts, screen: Screen | None = None) -> Guide:
    size = len(target.prior.low)
    screen = screen or open_screen(size)
    aligned = rows_of_lanes(np.float32, len(screen.coefficients))
    aligned[:] = screen.coefficients
    return Guide(target, prepare(parts, target), screen._replace(coefficients=aligned), screen_kernel(size))


@compiled(_nrt=False, forceinline=True)
def _before_and_after(guide: Guide, theta: np.ndarray) -> tuple[float, float]:
    """Returns the density before and after screening."""
    offered = mixture.density(guide.mixture, guide.target, theta)
    deserved = height(guide.screen, guide.kernel, guide.mixture.point, guide.mixture.terms)
    return offered, min(offered, max(deserved, LEAST_PASS_RATE * offered))


@compiled(_nrt=False, forceinline=True)
def density(guide: Guide, theta: np.ndarray) -> float:
    return _before_and_after(guide, theta)[1]


@compiled(_nrt=False)
def draw(guide: Guide, key: np.uint64, out: np.ndarray) -> tuple[float, int]:
    """Returns the density at the draw, and the number of tries that it took."""
    tries = 0
    while True:
        mixture.draw(guide.mixture, guide.target, subkey(key, 2 * tries), out)
        tries += 1
        if within_prior(guide.target, out):
            offered, passed = _before_and_after(guide, out)
            if uniform(key, 2 * tries - 1) * offered < passed:
                return passed, tries


@compiled
def draws(guide: Guide, key: np.uint64, count: int) -> tuple[np.ndarray, int]:
    """Returns `count` draws, and the number of tries that they took."""
    theta, tries = np.empty((count, len(guide.target.prior.low))), 0
    for row in range(count):
        tries += draw(guide, subkey(key, row), theta[row])[1]
    return theta, tries


@compiled
def densities(guide: Guide, theta: np.ndarray) -> np.ndarray:
    out = np.empty(len(theta))
    for row in range(len(theta)):
        out[row] = density(guide, theta[row])
    return out


@compiled
def heights(guide: Guide, theta: np.ndarray) -> np.ndarray:
    """Returns the density that the network would give each row, before the mixture's own density caps it."""
    out, point = np.empty(len(theta)), guide.mixture.point
    for row in range(len(theta)):
        mixture.locate(guide.target, theta[row], point)
        out[row] = height(guide.screen, guide.kernel, point, guide.mixture.terms)
    return out
