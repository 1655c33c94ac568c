"""One treatment's fit: all that determines each of its stages, and where each keeps its work."""

import json
from dataclasses import asdict, dataclass
from typing import Any

from gregaria.inference.fit.settings import Annealing, Sampling
from gregaria.patches.arena import Arena
from gregaria.patches.law import Law
from gregaria.patches.parameterisation import Parameterisation
from gregaria.store.naming import fingerprint

# Raise it with any change that alters a draw, so that stored chains are never mixed with new ones.
# tests/pipeline/test_pinned_draws.py notices if that is forgotten.
ALGORITHM_VERSION = 5
STAGES = PILOT, ANNEALING, TOLERANCE, SAMPLING = "pilot", "annealing", "tolerance", "sampling"
# These stages decide the target, which should be the same for every seed and every name of the treatment.
UNSEEDED = PILOT, ANNEALING, TOLERANCE
# The settings that each stage adds. Numbers and lengths of chains count only for the stage that reads them.
_SETTINGS: dict[str, dict[str, tuple[str, ...]]] = {
    PILOT: {},
    ANNEALING: {"annealing": ("burn_in", "epsilon_mean")},
    TOLERANCE: {
        "annealing": ("chains", "iterations", "percentile"),
        "sampling": ("epsilon", "min_hit_rate", "proposal", "learning_simulations"),
    },
    SAMPLING: {"sampling": ("thin",)},
}


@dataclass(frozen=True)
class FittedModel(Parameterisation):
    law: str | None  # its text, or None for the logistic law
    statistics: list[str]


@dataclass(frozen=True)
class Fitting:
    folder: str
    treatment: str
    seed: int
    arena: Arena
    model: FittedModel
    observed: dict[str, float]
    scale: dict[str, float | None]  # of each statistic in the distance; the pilot stage fills in None
    scale_rule: str
    annealing: Annealing
    sampling: Sampling
    algorithm: int = ALGORITHM_VERSION
    restart: str = ""  # set by a gather that learns the proposal again: a digest of the chains that stuck

    @classmethod
    def from_fields(cls, fields: dict[str, Any]) -> "Fitting":
        parts = {"arena": Arena, "model": FittedModel, "annealing": Annealing, "sampling": Sampling}
        return cls(**fields | {name: kind(**fields[name]) for name, kind in parts.items()})

    def to_json(self) -> str:
        return json.dumps(asdict(self))

    @property
    def law(self) -> Law:
        return Law.of(self.model.law)

    @property
    def parameters(self) -> list[str]:
        return list(self.model.priors)

    @property
    def needs_pilot(self) -> bool:
        return None in self.scale.values()

    def provenance(self, stage: str) -> dict[str, Any]:
        facts = {name: getattr(self, name) for name in ("algorithm", "treatment", "scale")}
        facts |= {} if stage in UNSEEDED else {"seed": self.seed}
        facts |= {
            "stage": stage,
            "model": vars(self.model),
            "arena": vars(self.arena) | ({} if "persistence" in self.scale else {"gaps": []}),
            "observed": {name: self.observed[name] for name in self.scale},
        }
        for earlier in STAGES[: STAGES.index(stage) + 1]:
            for section, keys in _SETTINGS[earlier].items():
                facts |= {f"{section}.{key}": getattr(getattr(self, section), key) for key in keys}
        return facts | ({"restart": self.restart} if self.restart and stage in (TOLERANCE, SAMPLING) else {})

    def stage_name(self, stage: str) -> str:
        return f"{stage}-{fingerprint(self.provenance(stage))}"

    def stage_folder(self, stage: str) -> str:
        return f"{self.folder}/{self.stage_name(stage)}"

    def chain_count(self, stage: str) -> int:
        return getattr(self, stage).chains


def chain_file(stage_folder: str, chain: int) -> str:
    return f"{stage_folder}/chain-{chain:03d}.h5"
