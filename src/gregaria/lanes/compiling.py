"""Compile once, and share the result between thousands of jobs.

numba's own cache sits beside the source, misses edits to a function's callees, and can hand one node
another's machine code when two kinds of CPU write it at once. So each combination of CPU, versions
and source gets a folder of its own, in which racing writers all write the same thing.
"""

import hashlib
import inspect
import sys
from collections.abc import Callable
from functools import cache, partial
from pathlib import Path
from typing import Any

import numba
from numba.core.registry import cpu_target

from gregaria.caching import cache_home


def compiled(function: Callable[..., Any] | None = None, *, uses: type | None = None, **options: Any) -> Any:
    """`numba.njit`, cached on disk. `uses` names a type from another package whose code is compiled in."""
    if function is None:
        return partial(compiled, uses=uses, **options)
    sources = [compiled, function] if uses is None else [compiled, function, uses]
    folder = cache_folder(*(_package_digest(Path(inspect.getfile(source)).parent) for source in sources))
    # numba reads the setting as it decorates; the caller's own numba code keeps its usual place.
    usual, numba.config.CACHE_DIR = numba.config.CACHE_DIR, str(folder)
    try:
        return numba.njit(function, cache=True, error_model="numpy", **options)
    finally:
        numba.config.CACHE_DIR = usual


def processor() -> tuple[str, str, str]:
    """The triple, CPU name and features that numba compiles for; NUMBA_CPU_NAME and _FEATURES set them."""
    return cpu_target.target_context.codegen().magic_tuple()


def cache_folder(*contents: str) -> Path:
    identity = repr((processor(), numba.__version__, sys.version, contents))
    return cache_home() / "compiled" / hashlib.sha256(identity.encode()).hexdigest()[:24]


@cache
def _package_digest(package: Path) -> str:
    return hashlib.sha256(b"".join(path.read_bytes() for path in sorted(package.glob("*.py")))).hexdigest()
