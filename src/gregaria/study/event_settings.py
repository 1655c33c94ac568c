"""The `event_analysis` section of a study's settings."""

from typing import Annotated, Literal

from pydantic import ConfigDict, Field

from gregaria.study.strict import Section

Count = Annotated[int, Field(ge=1)]
Share = Annotated[float, Field(gt=0, lt=1)]
Sparsity = Annotated[float, Field(ge=1e-3, le=10)]


class EventAnalysis(Section):
    """The defaults are the protocol of Daniels, Krakauer & Flack (2012). docs/events.md explains each."""

    # YAML reads a column called 2019, or an animal called 27, as a number.
    model_config = ConfigDict(coerce_numbers_to_str=True)

    layout: Literal["auto", "long", "matrix", "members"] = "auto"
    event_column: str | None = None
    individual_column: str = "individual"
    members_column: str = "members"
    member_separator: Annotated[str, Field(min_length=1)] | None = None

    splits: Count = 10
    in_sample_share: Share = 0.5
    inner_folds: Annotated[int, Field(ge=2)] = 4
    starts: Count = 10
    sparsities: Annotated[tuple[Sparsity, ...], Field(min_length=1)] = (0.0316, 0.1, 0.316, 1.0)

    generated_events: Annotated[int, Field(ge=1000, le=1_000_000)] = 100_000

    bases: Annotated[int, Field(ge=2, le=5000)] = 500
    display_elements: Count = 30
    network_elements: Count = 25

    consensus_fits: Annotated[int, Field(ge=2)] = 50
    min_stability: Share = 0.25
    shuffles: Annotated[int, Field(ge=100)] = 1000

    kin_column: str | None = None
    role_column: str | None = None
    focal_column: str | None = None
    social_nulls: Annotated[int, Field(ge=2)] = 100
