"""What a paper needs besides its figures: methods, references, versions, seeds and checksums."""

import platform
from collections.abc import Mapping
from importlib.metadata import version
from pathlib import Path

import pandas as pd

from gregaria.atomic import write_atomically
from gregaria.report.departures import departures
from gregaria.report.methods import census_methods, event_methods
from gregaria.report.results import Results
from gregaria.report.section import Block, Section, Table
from gregaria.study.settings import Settings

_PACKAGES = (
    *("gregaria", "snakemake", "numpy", "scipy", "numba", "llvmlite"),
    *("arviz", "pandas", "statsmodels", "scikit-learn", "matplotlib"),
)
_DEPARTURES = "Departures from the appendix of Foley et al. (2015)"
# By the words with which the methods cite each.
_REFERENCES = {
    "Andrieu & Roberts 2009": "Andrieu C, Roberts GO (2009). The Annals of Statistics 37:697–725. "
    "doi:10.1214/07-AOS574",
    "Benjamini & Hochberg 1995": "Benjamini Y, Hochberg Y (1995). Journal of the Royal Statistical Society B "
    "57:289–300. doi:10.1111/j.2517-6161.1995.tb02031.x",
    "Bortot et al. 2007": "Bortot P, Coles SG, Sisson SA (2007). Journal of the American Statistical "
    "Association 102:84–92.",
    "Daniels et al. (2012)": "Daniels BC, Krakauer DC, Flack JC (2012). PNAS 109:14259. "
    "doi:10.1073/pnas.1203021109",
    "Foley et al. (2015)": "Foley BR, Saltz JB, Nuzhdin SV, Marjoram P (2015). The American Naturalist "
    "185:797. doi:10.1086/681084",
    "Freedman & Lane 1983": "Freedman D, Lane D (1983). Journal of Business & Economic Statistics 1:292–298. "
    "doi:10.1080/07350015.1983.10509354",
    "Marjoram et al. 2003": "Marjoram P, Molitor J, Plagnol V, Tavaré S (2003). PNAS 100:15324–15328. "
    "doi:10.1073/pnas.0306899100",
    "Vehtari et al. 2021": "Vehtari A, Gelman A, Simpson D, Carpenter B, Bürkner P-C (2021). Bayesian "
    "Analysis 16:667–718. doi:10.1214/20-BA1221",
}


def write_methods(
    folder: Path, results: Results | None, settings: Settings, checksums: Mapping[str, str]
) -> Section:
    """Writes methods.txt, and returns the section that shows it."""
    ours = version("gregaria")
    paragraphs = [census_methods(results, settings, ours)] if results else []
    if settings.events:
        paragraphs.append(event_methods(settings, ours))
    references = [entry for cited, entry in _REFERENCES.items() if cited in " ".join(paragraphs)]
    blocks: list[Block] = [*paragraphs]
    text = list(paragraphs)
    if results:
        table = departures(results, settings)
        blocks.append(Table(f"{_DEPARTURES}.", table, "tables/departures.csv", save=True))
        lines = [
            f"- {topic}. Foley et al.: {theirs}. Here: {here}." for topic, theirs, here in table.to_numpy()
        ]
        text.append("\n".join([_DEPARTURES, *lines]))
    text.append("\n".join(["References", *references]))
    write_atomically(folder / "methods.txt", ("\n\n".join(text) + "\n").encode())

    provenance = pd.DataFrame(
        [
            ("seed", "seed", str(settings.seed)),
            *(("sha256", path, checksum) for path, checksum in checksums.items()),
            ("version", "python", platform.python_version()),
            *(("version", package, version(package)) for package in _PACKAGES),
        ],
        columns=["kind", "name", "value"],
    )
    blocks += [
        Table("What the methods cite.", pd.DataFrame({"reference": references}), "methods.txt"),
        Table(
            "The seed, the inputs, and the software that made this report.",
            provenance,
            "tables/provenance.csv",
            save=True,
        ),
    ]
    return Section("Methods", blocks)
