"""A census study's stored results, and how the report marks those that cannot be trusted."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import lru_cache, partial

import pandas as pd
from matplotlib.figure import Figure

from gregaria.analyses.posteriors.fittings import fittings_of, posterior_file
from gregaria.analyses.posteriors.marginals import in_order
from gregaria.analyses.posteriors.report.glance import Glance, glance_at
from gregaria.diagnostics.convergence import extension_advice
from gregaria.diagnostics.halves import FULL
from gregaria.inference.fit.posterior import read_posterior
from gregaria.report.figures import shorten
from gregaria.report.section import Plot, Table
from gregaria.report.wording import counted
from gregaria.store import Store
from gregaria.store.naming import table_file
from gregaria.store.tables import read_table
from gregaria.study.snapshot import Study

UNCONVERGED, MISFIT = "†", "‡"
PER_FIGURE = 30  # treatments


class Fits:
    def __init__(self, study: Study, store: Store) -> None:
        assert study.census is not None
        self.store, self.census = store, (census := study.census)
        self._tables: dict[str, pd.DataFrame] = {}
        self.verdicts = self.full("convergence").set_index("treatment")
        self.names: list[str] = list(self.verdicts.index)
        self.unconverged = list(self.verdicts.index[~self.verdicts["converged"]])
        self.misfit = list(self.verdicts.index[self.verdicts["fits"].eq(False)])
        self.treatments = {treatment.name: treatment for treatment in census.treatments}

        fitted = self.full("summary").query("status == 'fitted'")
        self.parameters: list[str] = in_order(list(fitted["parameter"].unique()))
        worst = fitted.sort_values("rhat").groupby("treatment")["parameter"].last()
        self.glances: dict[str, Glance] = {}
        for path_name in fittings_of(study):
            posterior = read_posterior(store, posterior_file(path_name))
            name = posterior.fit.treatment
            self.glances[name] = glance_at(posterior, worst[name], self.verdicts.loc[name, "ess_bulk"])

    def table(self, name: str) -> pd.DataFrame:
        if name not in self._tables:
            self._tables[name] = read_table(self.store, table_file(name))
        return self._tables[name]

    def full(self, name: str) -> pd.DataFrame:
        """A table's rows for the full posterior."""
        table = self.table(name)
        return table[table["model"] == FULL]

    @property
    def advice(self) -> str:
        return extension_advice(max(glance.fit.budget for glance in self.glances.values()))

    def marked(self, name: str, length: int | None = None) -> str:
        marks = UNCONVERGED * (name in self.unconverged) + MISFIT * (name in self.misfit)
        return f"{shorten(name, length) if length else name} {marks}".rstrip()

    def key(self, names: Iterable[str]) -> str:
        """What the marks on these treatments mean."""
        names, notes = set(names), []
        if names.intersection(self.misfit):
            notes.append(f"{MISFIT}\N{NBSP}The model does not fit.")
        if names.intersection(self.unconverged):
            notes.append(f"{UNCONVERGED}\N{NBSP}Not converged.")
        return " ".join(notes)

    @property
    def caution(self) -> str:
        """For the caption of whatever pools all the treatments."""
        if not self.unconverged:
            return ""
        return f" It includes {counted(len(self.unconverged), 'unconverged treatment')}."

    def show(self, caption: str, rows: pd.DataFrame, source: str) -> Table:
        """A table with its treatments marked."""
        rows, named = rows.copy(), set()
        for column in rows.columns.intersection(["treatment", "treatment A", "treatment B"]):
            named |= set(rows[column])
            rows[column] = rows[column].map(self.marked)
        return Table(f"{caption} {self.key(named)}".rstrip(), rows, table_file(source))

    def plots(
        self,
        name: str,
        caption: str,
        draw: Callable[["Fits", Sequence[str]], Figure],
        names: Sequence[str] | None = None,
    ) -> Iterator[Plot]:
        """As many figures as it takes to show each treatment legibly."""
        names = self.names if names is None else names
        count = -(-len(names) // PER_FIGURE)
        for index in range(count):
            some = names[index * len(names) // count : (index + 1) * len(names) // count]
            suffix, part = (f"_{index + 1}", f" Part {index + 1} of {count}.") if count > 1 else ("", "")
            yield Plot(name + suffix, f"{caption}{part} {self.key(some)}".rstrip(), partial(draw, self, some))


# Several analyses report on the same fits, which are slow to read.
fits_of = lru_cache(maxsize=1)(Fits)
