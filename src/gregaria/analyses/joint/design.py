"""A study's design as the joint model sees it: units, the columns of their effects, and their groups."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations, product

import numpy as np

from gregaria.errors import GregariaError
from gregaria.study.design.covariates import BLOCK, CATEGORY, QUANTITY, Covariate, informative

TREATMENT = "treatment"  # the grouping in which each unit stands alone
_MOST_PAIRED = 5  # Of a category with more levels, each is compared with the mean.
_FEWEST_FOR_A_POPULATION = 5  # groups

Values = Mapping[str, float]  # of some covariates, as `Covariate.values` codes them; the rest are average


@dataclass(frozen=True)
class Contrast:
    term: str
    covariate: str
    parts: tuple[tuple[float, Values], ...]  # a weighted sum of what is expected at these values
    replicated: bool = True  # False if it cannot be told from chance differences between its few replicates


@dataclass(frozen=True)
class Design:
    """A unit is a treatment, or all the arenas that were counted once and agree in every covariate."""

    units: np.ndarray  # of each treatment
    covariates: Sequence[Covariate] = ()  # those with effects, by unit
    groupings: Sequence[Covariate] = ()  # by unit
    interactions: Sequence[tuple[str, str]] = ()

    @property
    def size(self) -> int:
        return int(self.units.max()) + 1

    @cached_property
    def columns(self) -> np.ndarray:
        """(unit, column). Each is centred, and a range or a difference between levels has length one."""
        return self._rows({c.name: c.values for c in self.covariates}, self.size)

    @property
    def column_names(self) -> list[str]:
        names = {
            c.name: [c.name] if c.kind == QUANTITY else [f"{c.name}[{i}]" for i in range(1, len(c.levels))]
            for c in self.covariates
        }
        pairs = [" × ".join(pair) for a, b in self.interactions for pair in product(names[a], names[b])]
        return [*(name for own in names.values() for name in own), *pairs]

    def row(self, values: Values) -> np.ndarray:
        return self._rows({c.name: np.array([values.get(c.name, np.nan)]) for c in self.covariates}, 1)[0]

    @cached_property
    def contrasts(self) -> list[Contrast]:
        own = {covariate.name: self._contrasts_of(covariate) for covariate in self.covariates}
        crossed = [
            Contrast(
                f"{a.term} × {b.term}",
                f"{first} × {second}",
                tuple((u * v, {**x, **y}) for (u, x), (v, y) in product(a.parts, b.parts)),
                a.replicated and b.replicated and self.size > 1 + self.columns.shape[1],
            )
            for first, second in self.interactions
            for a, b in product(own[first], own[second])
        ]
        return [*(contrast for contrasts in own.values() for contrast in contrasts), *crossed]

    @property
    def own_groupings(self) -> list[str]:
        """Those over whose own groups the study's mean is taken. Blocks are no sample of others, as lineages
        and arenas are, and two or three experiments say next to nothing of their population."""
        return [
            g.name
            for g in self.groupings
            if g.kind == BLOCK or (g.name != TREATMENT and len(g.levels) < _FEWEST_FOR_A_POPULATION)
        ]

    def replicates_of(self, covariate: Covariate) -> Covariate:
        """The coarsest grouping whose members can only share the covariate's value."""
        within = [g for g in self.groupings if g.name == TREATMENT or g.determines(covariate)]
        return min(within, key=lambda grouping: len(grouping.levels))

    def _contrasts_of(self, covariate: Covariate) -> list[Contrast]:
        name, levels = covariate.name, covariate.levels.tolist()
        columns = 1 if covariate.kind == QUANTITY else len(levels) - 1
        replicated = len(self.replicates_of(covariate).levels) > 1 + columns

        def contrast(term: str, high: float, low: float | None) -> Contrast:
            return Contrast(
                term, name, ((1, {name: high}), (-1, {} if low is None else {name: low})), replicated
            )

        if covariate.kind == QUANTITY:
            return [contrast(name, levels[-1], levels[0])]
        label = covariate.label
        if len(levels) > _MOST_PAIRED:
            return [contrast(f"{name}: {label(level)} - mean", level, None) for level in levels]
        return [contrast(f"{name}: {label(b)} - {label(a)}", b, a) for a, b in combinations(levels, 2)]

    def _rows(self, values: Mapping[str, np.ndarray], count: int) -> np.ndarray:
        own = {c.name: _centred(c, values[c.name]) for c in self.covariates}
        crossed = [(own[a][:, :, None] * own[b][:, None]).reshape(count, -1) for a, b in self.interactions]
        return np.hstack([np.empty((count, 0)), *own.values(), *crossed])


def design_of(
    covariates: Sequence[Covariate],
    samples: Sequence[int],
    interactions: Sequence[tuple[str, str]] = (),
) -> Design:
    """`samples` is each treatment's number of them."""
    covariates = informative(covariates)
    kinds = [
        tuple(str(c.values[index]) for c in covariates) if count == 1 else index
        for index, count in enumerate(samples)
    ]
    numbers = {kind: unit for unit, kind in enumerate(dict.fromkeys(kinds))}
    units = np.array([numbers[kind] for kind in kinds])
    first = np.unique(units, return_index=True)[1]
    grouping = [c.kind == BLOCK or any(_nests(c, other) for other in covariates) for c in covariates]
    effects = [c.of(first) for c, groups in zip(covariates, grouping, strict=True) if not groups]
    groupings = [c.of(first) for c, groups in zip(covariates, grouping, strict=True) if groups]
    if len(first) > 1:
        groupings.append(Covariate(TREATMENT, CATEGORY, np.arange(len(first), dtype=float)))
    for name in {name for pair in interactions for name in pair} - {c.name for c in effects}:
        raise GregariaError(
            f"joint.interactions: {name!r} has no effect of its own in this study, being a block, a group "
            "of replicates or constant. Choose among "
            f"{', '.join(c.name for c in effects) or 'other columns'}."
        )
    return Design(units, effects, groupings, interactions)


def _nests(covariate: Covariate, other: Covariate) -> bool:
    """Whether its levels are the replicates of the other's, as lineages are of a regime of selection."""
    if covariate.kind != CATEGORY or other is covariate or other.kind == BLOCK:
        return False
    needed = 2 if other.kind == QUANTITY else len(other.levels)
    return covariate.determines(other) and len(covariate.levels) > needed


def _centred(covariate: Covariate, values: np.ndarray) -> np.ndarray:
    """A missing value stands at the centre."""
    from scipy.linalg import helmert  # Every job loads this module, and few need SciPy.

    levels = covariate.levels

    def coded(values: np.ndarray) -> np.ndarray:
        if covariate.kind == QUANTITY:
            return values[:, None] / np.ptp(levels)
        return (values[:, None] == levels) @ helmert(len(levels)).T / np.sqrt(2)

    centre = coded(covariate.values[covariate.known]).mean(axis=0)
    return np.where(np.isnan(values)[:, None], 0, coded(values) - centre)
