"""What a section of the page is made of. All text is plain: the page escapes it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import pandas as pd
from matplotlib.figure import Figure


@dataclass(frozen=True)
class Plot:
    """`draw` runs later, under the house style, so that one figure at a time is in memory."""

    name: str  # of its file in results/figures/, without a suffix: safe as a file name, and unique
    caption: str
    draw: Callable[[], Figure]


@dataclass(frozen=True)
class Table:
    """Shown with numbers rounded and missing values blank; a long one scrolls."""

    caption: str
    rows: pd.DataFrame
    source: str = ""  # the CSV that holds it in full, relative to results/
    save: bool = False  # no stage writes that file, so the page does


@dataclass(frozen=True)
class Finding:
    """A line of the verdict with which the page opens."""

    topic: str
    text: str
    warning: bool = False


Block = str | Plot | Table  # a string is a paragraph


@dataclass(frozen=True)
class Section:
    title: str
    blocks: Sequence[Block]
    findings: Sequence[Finding] = ()
