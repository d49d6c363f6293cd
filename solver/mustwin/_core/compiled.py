"""Decorators for numba code, with a cache that stays right across files and processes.

Compiled functions release the GIL and allocate nothing: callers pass every array. That spares them
reference counting, and lets cached code load without the rest of the compiler.
"""

import contextlib
import functools
import hashlib
import re
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
import numba.extending
from numba.core.caching import FunctionCache, IndexDataCacheFile

Function = TypeVar("Function", bound=Callable[..., Any])

_PACKAGE = Path(__file__).parents[1]
_OWN_IMPORT = re.compile(rb"^from mustwin\.([\w.]+) import", re.MULTILINE)
_OPTIONS = {"nogil": True, "_nrt": False, "error_model": "numpy", "no_cfunc_wrapper": True}


def compiled(function: Function) -> Function:
    """Compiles a function that Python calls, and caches it where a folder is writable."""
    dispatcher = numba.njit(**_OPTIONS)(function)
    with contextlib.suppress(RuntimeError):  # Raised when no cache folder is writable.
        dispatcher._cache = _Cache(function)
    return cast(Function, dispatcher)


def inlined(function: Function) -> Function:
    """Compiles a helper into its callers. Python cannot call it."""
    return cast(Function, _helper(forceinline=True)(function))


def subroutine(function: Function) -> Function:
    """Compiles a helper that is too large to copy into each caller. Python cannot call it."""
    return cast(Function, _helper()(function))


def _helper(**options: bool) -> Any:
    return numba.extending.register_jitable(**_OPTIONS, **options)


@functools.cache
def _fingerprint(source: Path) -> str:
    """Hashes a module and all that it imports from this package.

    Numba alone would miss a change to a callee or a constant in another file.
    """
    text = source.read_bytes()
    imported = (
        _PACKAGE / f"{name.decode().replace('.', '/')}.py" for name in _OWN_IMPORT.findall(text)
    )
    below = "".join(_fingerprint(path) for path in imported if path.is_file())
    return hashlib.sha256(text + below.encode()).hexdigest()


class _Cache(FunctionCache):  # type: ignore[misc]
    """Keeps an index for each signature: numba's shared one races when two processes compile."""

    def _select(self, signature: Any, codegen: Any) -> None:
        sources = _fingerprint(Path(self._py_func.__code__.co_filename))
        key = f"{signature} {codegen.magic_tuple()} {sources} {numba.__version__}"
        name = f"{self._impl.filename_base}.{hashlib.sha256(key.encode()).hexdigest()[:16]}"
        self._cache_file = IndexDataCacheFile(self._cache_path, name, sources)

    def load_overload(self, signature: Any, target_context: Any) -> Any:
        # Numba would first import its whole compiler, which takes longer than a small build.
        self._select(signature, target_context.codegen())
        with contextlib.suppress(Exception):  # Damaged pickles raise almost anything.
            return self._load_overload(signature, target_context)

    def save_overload(self, signature: Any, result: Any) -> None:
        self._select(signature, result.codegen)
        with contextlib.suppress(OSError):  # A full disk costs the cache, not the run.
            self._cache_file.flush()  # Its index may be damaged.
            self._save_overload(signature, result)
