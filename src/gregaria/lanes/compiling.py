"""Compile once, and share the result between thousands of jobs.

numba's own cache sits beside the source, misses edits to a function's callees, crashes on a truncated
file, and numbers its files, so that racing jobs can be handed the code for other types or another CPU.
Here each combination of CPU, versions, source and types has a checksummed file of its own.
"""

import hashlib
import inspect
import pickle
import sys
from collections.abc import Callable
from functools import cache, partial
from pathlib import Path
from typing import Any

import numba
from numba.core.caching import NullCache
from numba.core.compiler import CompileResult
from numba.core.registry import cpu_target
from numba.core.serialize import dumps

from gregaria.caching import cache_home
from gregaria.lanes.code_store import StoredCode


def compiled(function: Callable[..., Any] | None = None, *, uses: type | None = None, **options: Any) -> Any:
    """`numba.njit`, cached on disk. `uses` names a type from another package whose code is compiled in."""
    if function is None:
        return partial(compiled, uses=uses, **options)
    sources: list[Any] = [compiled, function] if uses is None else [compiled, function, uses]
    digests = [_package_digest(Path(inspect.getfile(source)).parent) for source in sources]
    captured = dumps([cell.cell_contents for cell in function.__closure__ or ()])
    dispatcher: Any = numba.njit(function, error_model="numpy", **options)
    place = function.__module__, function.__qualname__, function.__code__.co_firstlineno
    dispatcher._cache = _FunctionCache(repr((digests, place, captured, options)))
    return dispatcher


def processor() -> tuple[str, str, str]:
    """The triple, CPU name and features that numba compiles for; NUMBA_CPU_NAME and _FEATURES set them."""
    return cpu_target.target_context.codegen().magic_tuple()


@cache
def stored_code(*contents: str) -> StoredCode:
    identity = repr((processor(), numba.__version__, sys.version, contents))
    return StoredCode(cache_home() / "compiled" / f"{hashlib.sha256(identity.encode()).hexdigest()[:32]}.bin")


class _FunctionCache(NullCache):
    def __init__(self, function: str) -> None:
        self._function = function

    def load_overload(self, signature: Any, context: Any) -> CompileResult | None:
        context.refresh()
        code = stored_code(self._function, repr(signature)).load()
        return CompileResult._rebuild(context, *pickle.loads(code)) if code else None

    def save_overload(self, signature: Any, result: Any) -> None:
        # Code that holds an address is good in this process only.
        code = b"" if result.library.has_dynamic_globals else dumps(result._reduce())
        stored_code(self._function, repr(signature)).save(code)


@cache
def _package_digest(package: Path) -> str:
    return hashlib.sha256(b"".join(path.read_bytes() for path in sorted(package.glob("*.py")))).hexdigest()
