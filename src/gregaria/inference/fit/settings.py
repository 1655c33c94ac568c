"""The sections `annealing` and `sampling` of config.yaml.

They are plain dataclasses, which pydantic validates, so that a chain job need not import it.
"""

from dataclasses import dataclass
from typing import Annotated, Literal

from annotated_types import Ge, Gt, Interval

MOST_CHAINS = 1000
MOST_DRAWS = 100_000  # a chain


@dataclass(frozen=True)
class Annealing:
    chains: Annotated[int, Interval(ge=2, le=MOST_CHAINS)] = 100
    iterations: Annotated[int, Interval(ge=100, le=1_000_000)] = 4000
    burn_in: Annotated[int, Ge(0)] = -1  # The default depends on `iterations`.
    epsilon_mean: Annotated[float, Gt(0)] = 0.5
    percentile: Annotated[float, Interval(gt=0, lt=100)] = 5

    def __post_init__(self) -> None:
        if self.burn_in < 0:
            object.__setattr__(self, "burn_in", min(2000, self.iterations // 2))
        if self.iterations - self.burn_in < 50:
            raise ValueError("iterations must exceed burn_in by 50 or more")
        if self.percentile % 1 == 0:  # 5 and 5.0 must name the same stored chains.
            object.__setattr__(self, "percentile", int(self.percentile))


@dataclass(frozen=True)
class Sampling:
    chains: Annotated[int, Interval(ge=2, le=MOST_CHAINS)] = 30
    draws: Annotated[int, Interval(ge=10, le=MOST_DRAWS)] = 200
    budget: Annotated[int, Interval(ge=1000, le=10**15)] = 100_000_000
    epsilon: Annotated[float, Gt(0)] | None = None
    min_hit_rate: Annotated[float, Interval(ge=0, le=0.5)] = 0.02
    proposal: Literal["learned", "random_walk"] = "learned"
    learning_simulations: Annotated[int, Interval(ge=10_000, le=20_000_000)] = 700_000
    thin: Annotated[int, Interval(ge=1, le=10_000_000)] | None = None
