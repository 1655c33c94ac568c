"""A synthetic study's folder."""

import json

import numpy as np
import pandas as pd


def write_study(folder, treatments, censuses, **settings):
    """For each row of `treatments`, `censuses` has the counts over (sample, sex, patch)."""
    rows = [
        (name, sample + 1, patch + 1, *counts[sample, :, patch])
        for name, counts in zip(treatments["treatment"], censuses, strict=True)
        for sample, patch in np.ndindex(counts.shape[::2])
    ]
    census = pd.DataFrame(rows, columns=["treatment", "sample", "patch", "males", "females"])
    folder.mkdir(parents=True, exist_ok=True)
    census.to_csv(folder / "census.csv", index=False)
    treatments.to_csv(folder / "treatments.csv", index=False)
    tables = {"census": "census.csv", "treatments": "treatments.csv"}
    (folder / "config.yaml").write_text(json.dumps(tables | settings))
