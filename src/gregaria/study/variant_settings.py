"""A rival to the study's model: those of its settings that differ."""

from pathlib import Path
from typing import Any

from pydantic import model_validator

from gregaria.study.model_settings import Model
from gregaria.study.strict import Section

MAIN = "main"  # what the study's own model is called among its variants
DEFAULT_LAW = Path("default")


class Variant(Section):
    """None keeps the study's setting."""

    law: Path | None = None
    priors: dict[str, tuple[float, float]] | None = None
    fixed: dict[str, float] | None = None
    tied: dict[str, str] | None = None
    burn_in_moves: int | None = None
    moves_per_sample: int | None = None
    fit_pace: bool | None = None

    @model_validator(mode="before")
    @classmethod
    def _same_data(cls, given: Any) -> Any:
        for key in given if isinstance(given, dict) else ():
            if key in Model.model_fields and key not in cls.model_fields:
                raise ValueError(
                    f"variants are compared on the same data and distance, so set `{key}` under `model`"
                )
        return given

    def applied_to(self, model: Model) -> Model:
        changes = self.model_dump(exclude_none=True) | ({"law": None} if self.law == DEFAULT_LAW else {})
        return Model.model_validate(model.model_dump() | changes)
