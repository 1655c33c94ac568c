"""What compiled code does with arrays where NumPy's way is slow to compile."""

import numpy as np

from gregaria.lanes.compiling import compiled


@compiled(_nrt=False)
def copy(source: np.ndarray, destination: np.ndarray) -> None:
    """numba takes seconds to compile an assignment to a slice."""
    for index in range(len(source)):
        destination[index] = source[index]
