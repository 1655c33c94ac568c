"""Settings of what follows the posteriors: comparisons, experiments and the report."""

from typing import Literal, Self

from pydantic import ConfigDict, Field, model_validator

from gregaria.study.strict import Section


class _Named(Section):
    """YAML reads a name such as 2021 as a number."""

    model_config = ConfigDict(coerce_numbers_to_str=True)


class Comparisons(_Named):
    """The part that each extra column of the treatments table plays."""

    labels: tuple[str, ...] = ()  # only name a treatment, and are never analysed
    blocks: tuple[str, ...] = ()  # batches, within which treatments are compared
    categories: tuple[str, ...] = ()  # numbers that are not quantities
    ordered: dict[str, tuple[str, ...]] = Field(default={})  # text with an order: its levels, lowest first
    permutations: int = Field(1999, ge=99, le=100_000)

    @model_validator(mode="after")
    def _one_part_each(self) -> Self:
        columns = self.columns
        if twice := sorted({column for column in columns if columns.count(column) > 1}):
            raise ValueError(f"list {twice[0]!r} once, under labels, blocks, categories or ordered")
        return self

    @property
    def columns(self) -> list[str]:
        return [*self.labels, *self.blocks, *self.categories, *self.ordered]


class ParameterSet(_Named):
    """Changes to an experiment's baseline. `values` has the last word."""

    values: dict[str, float] = Field(default={})
    at: dict[str, Literal["lowest", "highest"]] = Field(
        default={}
    )  # the regression's expectation at these extremes
    vary: tuple[str, ...] = ()  # the parameters that follow `at`; all of them if none is listed

    @model_validator(mode="after")
    def _vary_needs_at(self) -> Self:
        if self.vary and not self.at:
            raise ValueError("`vary` lists the parameters that follow `at`, so give `at` as well")
        return self


class Experiment(_Named):
    title: str = ""
    males: int = Field(10, ge=0, le=255)
    females: int = Field(10, ge=0, le=255)
    patches: int = Field(4, ge=2, le=64)
    baseline: dict[str, float] = Field(default={})  # a parameter left out takes its mean over the treatments
    sets: dict[str, ParameterSet] = Field(min_length=2, max_length=20)
    contrasts: tuple[tuple[str, str], ...] = ()  # [reference, changed]; every pair if none is listed
    plot: tuple[str, ...] = ()  # the outcomes to draw; all of them if none is listed

    @model_validator(mode="after")
    def _can_be_run(self) -> Self:
        if self.males + self.females == 0:
            raise ValueError("an experiment needs at least one animal")
        for pair in self.contrasts:
            if pair[0] == pair[1] or not set(pair) <= set(self.sets):
                raise ValueError(f"the contrast {list(pair)} must name two of the sets {list(self.sets)}")
        return self


class Experiments(_Named):
    replicates: int = Field(30, ge=2, le=1000)
    samples: int = Field(20, ge=2, le=1000)
    posterior: Literal["full", "mfHigh", "mfLow"] = "full"  # from which means and expectations are taken
    designs: dict[str, Experiment] = Field(default={})


class Report(_Named):
    title: str = "Gregaria report"
    figure_format: Literal["pdf", "svg"] = "pdf"
