"""Models of who takes part in events (Daniels, Krakauer & Flack 2012), and the analyses built on them."""

from importlib import import_module
from typing import Any

# Imported on first use: the reader of events needs this package's limits, but not SciPy or numba.
_HOMES = {
    "Blend": "blend",
    "Frequency": "frequency",
    "RidgePairwise": "pairwise",
    "SparseCode": "sparse_code",
    "SpinGlass": "pairwise",
    "choose": "selection",
    "nsb_entropy": "nsb",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
