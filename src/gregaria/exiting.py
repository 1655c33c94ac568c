"""How our own processes end."""

import atexit
import gc


def skip_last_collection() -> None:
    """With SciPy and numba loaded, Python's search for garbage at exit is a seventh of a short job."""
    atexit.register(gc.freeze)
