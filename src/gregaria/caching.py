"""Where compiled code and other libraries' caches are kept."""

import os
from contextlib import suppress
from functools import cache
from pathlib import Path

from platformdirs import user_cache_path


@cache
def cache_home() -> Path:
    """GREGARIA_CACHE, else the user's cache folder, else (on a read-only home) a folder in the study."""
    if chosen := os.environ.get("GREGARIA_CACHE"):
        return Path(chosen).absolute()
    with suppress(OSError):
        usual = user_cache_path("gregaria", ensure_exists=True)
        if os.access(usual, os.W_OK):
            return usual
    return Path(".gregaria").absolute()
