"""The root of every stream of random numbers."""

import hashlib
import json

import numpy as np


def key_of(seed: int, *purpose: str | int) -> np.uint64:
    """An unrelated key for each purpose, such as `key_of(seed, treatment, "sampling", chain)`."""
    digest = hashlib.sha256(json.dumps([int(seed), *purpose]).encode()).digest()
    return np.uint64(int.from_bytes(digest[:8], "little"))


def new_key(random: np.random.Generator) -> np.uint64:
    return random.integers(2**64, dtype=np.uint64)
