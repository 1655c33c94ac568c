"""The base of every settings section."""

from pydantic import BaseModel, ConfigDict


class Section(BaseModel):
    """Refuses a key it does not know, so that a misspelt setting never passes for its default."""

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)
