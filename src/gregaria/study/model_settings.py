"""Settings of the patch model and of the chains that fit it."""

from pathlib import Path
from typing import Literal, Self

from pydantic import Field, PositiveFloat, field_validator, model_validator

from gregaria.patches.arena import MOST_MOVES
from gregaria.patches.statistics import MEASURES, STATISTICS
from gregaria.study.limits import MOST_CHAINS, MOST_DRAWS
from gregaria.study.strict import Section


def _known_statistics(names: list[str]) -> None:
    if unknown := [name for name in names if name not in MEASURES]:
        raise ValueError(f"there is no statistic {unknown[0]!r}; choose from {', '.join(MEASURES)}")


class Model(Section):
    law: Path | None = None
    priors: dict[str, tuple[float, float]] = Field(default={})
    fixed: dict[str, float] = Field(default={})
    tied: dict[str, str] = Field(default={})
    statistics: tuple[str, ...] = Field(STATISTICS, min_length=1)
    scale: Literal["auto", "pilot"] | dict[str, PositiveFloat] = "auto"
    covariance_offset: PositiveFloat | None = None
    min_group_size: int | None = Field(None, ge=1, le=510)
    burn_in_moves: int = Field(100, ge=0, le=MOST_MOVES)
    moves_per_sample: int = Field(200, ge=1, le=MOST_MOVES)
    fit_pace: bool = False

    @field_validator("priors")
    @classmethod
    def _bounds_in_order(cls, priors: dict[str, tuple[float, float]]) -> dict[str, tuple[float, float]]:
        for name, (low, high) in priors.items():
            if low >= high:
                raise ValueError(f"give {name} as [lowest, highest]; for one value use model.fixed")
        return priors

    @field_validator("statistics", "scale")
    @classmethod
    def _statistics_exist(cls, chosen: str | tuple | dict) -> str | tuple | dict:
        if not isinstance(chosen, str):
            _known_statistics(list(chosen))
        return chosen


class Annealing(Section):
    chains: int = Field(100, ge=2, le=MOST_CHAINS)
    iterations: int = Field(4000, ge=100, le=1_000_000)
    burn_in: int = Field(default_factory=lambda given: min(2000, given["iterations"] // 2), ge=0)
    epsilon_mean: PositiveFloat = 0.5
    percentile: float = Field(5, gt=0, lt=100)

    @model_validator(mode="after")
    def _some_draws_left(self) -> Self:
        if self.iterations - self.burn_in < 50:
            raise ValueError("iterations must exceed burn_in by 50 or more")
        return self


class Sampling(Section):
    chains: int = Field(30, ge=2, le=MOST_CHAINS)
    draws: int = Field(400, ge=10, le=MOST_DRAWS)
    budget: int = Field(100_000_000, ge=1000, le=10**15)
    epsilon: PositiveFloat | None = None
    min_hit_rate: float = Field(0.02, ge=0, le=0.5)
    proposal: Literal["learned", "random_walk"] = "learned"
    learning_simulations: int = Field(700_000, ge=10_000, le=20_000_000)
    thin: int | None = Field(None, ge=1)
