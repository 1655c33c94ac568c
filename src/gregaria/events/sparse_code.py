"""Events as sparse sums of groups."""

import numpy as np

from gregaria.errors import GregariaError
from gregaria.events import metropolis
from gregaria.events.model import EventModel
from gregaria.events.sparse_kernels import block_energies, from_blocks, minimise, to_blocks

PAPER_SPARSITY = 10**-0.5


class SparseCode(EventModel):
    """A basis B that minimises E = Σ (tanh(BA) - X)² + λ Σ ln(1 + ‖B‖² A²), where λ is `sparsity`.

    L(x) is the event's least E with B fixed, over a temperature. `seed` picks the local minimum.
    """

    objective: float  # E at the end of the fit
    reconstruction_error: float  # the squared error, as a share of that of reconstructing nothing

    def __init__(self, sparsity: float = PAPER_SPARSITY, seed: int = 0) -> None:
        if not 0 < sparsity < np.inf:
            raise GregariaError(f"The sparsity must be positive, not {sparsity}.")
        self.sparsity, self.seed = float(sparsity), seed

    @property
    def basis(self) -> np.ndarray:
        """(individual, vector), square and of unit norm. Vectors that the fit did not need are zero."""
        individuals, used = self._vectors.shape
        return np.pad(self._vectors.astype(float), ((0, 0), (0, individuals - used)))

    @basis.setter
    def basis(self, basis: np.ndarray) -> None:
        norms = np.linalg.norm(basis, axis=0)
        vectors = basis[:, np.argsort(-norms, kind="stable")[: np.count_nonzero(norms)]]
        # A vector's sign means nothing, so its largest element is made positive.
        signs = np.sign(vectors[np.abs(vectors).argmax(axis=0), np.arange(vectors.shape[1])])
        self._vectors = np.ascontiguousarray(vectors * signs / np.linalg.norm(norms), np.float32)
        self._temperature: float | None = None

    @property
    def temperature(self) -> float:
        """Gives generated events the in-sample mean E. Found on first use, which takes seconds."""
        if self._temperature is None:
            self._temperature = metropolis.matching_temperature(self.costs, self.events, self.seed)
        return self._temperature

    def costs(self, events: np.ndarray) -> np.ndarray:
        """Each event's least E: the energy before it is divided by the temperature."""
        blocks = [block_energies(self._vectors, block, self.sparsity) for block in to_blocks(events)]
        return np.ravel(blocks)[: len(events)]

    def _fit(self) -> None:
        basis, codes = random_start(self.events, self.seed)
        scale = np.linalg.norm(basis)
        vectors, code_blocks, self.objective = minimise(
            np.ascontiguousarray(basis / scale, np.float32),
            to_blocks(codes * scale),
            to_blocks(self.events),
            self.sparsity,
        )
        reconstructed = np.tanh(from_blocks(code_blocks, len(self.events)) @ vectors.T)
        self.reconstruction_error = float(((reconstructed - self.events) ** 2).sum() / self.events.sum())
        self.basis = vectors

    def _energy(self, events: np.ndarray) -> np.ndarray:
        return self.costs(events) / self.temperature

    def _addition_costs(self, events: np.ndarray) -> np.ndarray:
        event, added = np.nonzero(events == 0)
        candidates = events[event]
        candidates[np.arange(len(event)), added] = 1
        costs = np.zeros(events.shape)
        costs[event, added] = self.costs(candidates)
        return costs

    def _generate(self, count: int, random: np.random.Generator) -> np.ndarray:
        return metropolis.sample(self.costs, self.temperature, self.events, count, random)


def random_start(events: np.ndarray, seed: int) -> tuple[np.ndarray, np.ndarray]:
    """An orthonormalised uniform basis, and (event, vector) coefficients with BA = X."""
    individuals = events.shape[1]
    basis = np.linalg.qr(np.random.default_rng(seed).uniform(-1, 1, (individuals, individuals)))[0]
    return basis, events @ basis
