"""Autocorrelation, with the values that R's acf gives."""

import numpy as np


def autocorrelation(chains: np.ndarray, lags: int) -> np.ndarray:
    """Lags 0 to `lags` along the last axis, or as many as it has. NaN for a chain that never moved."""
    length = chains.shape[-1]
    centred = chains - chains.mean(axis=-1, keepdims=True)
    products = np.stack(
        [np.vecdot(centred[..., lag:], centred[..., : length - lag]) for lag in range(min(lags + 1, length))],
        axis=-1,
    )
    moved = np.ptp(chains, axis=-1, keepdims=True) > 0
    return np.divide(products, products[..., :1], out=np.full_like(products, np.nan), where=moved)
