"""Notice that a change to the census has moved the scale, and so is about to refit other treatments."""

import json
from contextlib import suppress
from typing import Any

from gregaria.planning.fitting import ANNEALING, Fitting
from gregaria.planning.fittings import plan_fittings
from gregaria.planning.gathered import request_file
from gregaria.planning.study import Study


def rescaling_notes(study: Study) -> list[str]:
    """The lines that pin the earlier scale, if they would keep any treatment's chains."""
    model, earlier = study.settings.model, _earlier_fittings(study)
    if study.census is None or not earlier:
        return []
    pins: dict[str, Any] = {}
    if model.scale == "auto":
        # The latest has the last word. A statistic without a scale gets one from the pilot, as it did.
        scales = {name: value for fitting in earlier.values() for name, value in fitting.scale.items()}
        pins["scale"] = {name: value for name, value in scales.items() if value} or "pilot"
    if model.covariance_offset is None:
        pins["covariance_offset"] = list(earlier.values())[-1].arena["covariance_offset"]
    pinned = plan_fittings(
        study.settings.model_copy(update={"model": model.model_copy(update=pins)}), study.census
    )
    kept = [name for name, fitting in earlier.items() if _same_chains(fitting, pinned[name])]
    if not kept:
        return []
    lines = "".join(f"\n    {key}: {json.dumps(value)}" for key, value in pins.items())
    return [
        "The census has changed, and with it the scale on which statistics are compared, so treatments whose "
        f"own data are unchanged will be fitted afresh ({len(kept)} of them). Their chains stay on disk. "
        f"To use those, pin the earlier scale with these lines under `model:` in config.yaml:{lines}"
    ]


def _earlier_fittings(study: Study) -> dict[str, Fitting]:
    """What was last asked of each treatment whose chains no longer serve, the latest last."""
    found = []
    for name, fitting in study.fittings.items():
        for path in request_file(fitting).parent.glob("*.json"):
            with suppress(OSError, ValueError, TypeError, KeyError):  # damaged, or another version's
                earlier = Fitting.from_json(path.read_text())
                if not _same_chains(earlier, fitting):
                    found.append((path.stat().st_mtime, name, earlier))
    return {name: earlier for _, name, earlier in sorted(found, key=lambda item: item[:2])}


def _same_chains(one: Fitting, other: Fitting) -> bool:
    return one.stage_name(ANNEALING) == other.stage_name(ANNEALING)
