"""Settings of the opt-in validation studies."""

from pydantic import ConfigDict, Field

from gregaria.study.strict import Section


class Validation(Section):
    model_config = ConfigDict(coerce_numbers_to_str=True)

    treatment: str | None = None  # whose arena and scale are used; by default the first that is fitted
    recovery_sets: int = Field(10, ge=1, le=10_000)
    recovery_samples: int = Field(18, ge=2, le=1000)
    calibration_sets: int = Field(100, ge=1, le=10_000)
    calibration_priors: dict[str, tuple[float, float]] = Field(default={})  # drawn from and fitted alike
