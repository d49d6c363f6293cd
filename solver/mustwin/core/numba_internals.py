"""The only use of numba's private parts: one option, and a cache of machine code.

Numba's own cache will not do. It misses a change to a callee or a constant in another file, it can
mix up signatures when two processes compile, and it loads the whole compiler first. Nothing here
catches an error from numba, so a version that has changed these parts fails at once.
"""

import contextlib
import hashlib
import inspect
import os
import pickle
import re
import sys
import types
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import numba
import numpy as np
import platformdirs
from numba.core import serialize
from numba.core.caching import NullCache
from numba.core.compiler import CompileResult

OPTIONS = {"nogil": True, "_nrt": False, "error_model": "numpy", "no_cfunc_wrapper": True}
_CHANGES_CODE = re.compile("NUMBA_(?!CACHE_DIR|NUM_THREADS)")  # Such as NUMBA_BOUNDSCHECK.
_LIBRARIES = {"llvmlite", "numba", "numpy", *sys.stdlib_module_names}


def cached_dispatcher(function: Callable[..., Any]) -> Any:
    dispatcher = numba.njit(**OPTIONS)(function)
    if not isinstance(dispatcher._cache, NullCache):
        raise RuntimeError(f"numba {numba.__version__} keeps its cache in another way.")
    dispatcher._cache = _Cache(function)
    return dispatcher


class _Cache(NullCache):  # type: ignore[misc]
    """A file for each signature. It begins with a hash of the fingerprint and of its own rest."""

    def __init__(self, function: Callable[..., Any]) -> None:
        self._function = function

    def load_overload(self, signature: Any, context: Any) -> Any:
        for path in self._paths(signature, context.codegen()):
            try:
                digest, _, content = path.read_bytes().partition(b"\n")
            except OSError:
                continue
            if digest == self._digest(signature, content):
                return CompileResult._rebuild(context, *pickle.loads(content))
        return None

    def save_overload(self, signature: Any, result: Any) -> None:
        if result.library.has_dynamic_globals:
            raise RuntimeError(f"{self._function} uses a large global array. Pass it instead.")
        content = serialize.dumps(result._reduce())
        for path in self._paths(signature, result.codegen):
            with contextlib.suppress(OSError):  # Then the next folder, or no cache at all.
                path.parent.mkdir(parents=True, exist_ok=True)
                # A reader that meets half a file finds the wrong hash, and compiles.
                path.write_bytes(self._digest(signature, content) + b"\n" + content)
                return

    def _paths(self, signature: Any, codegen: Any) -> list[Path]:
        source = Path(inspect.getfile(self._function))
        settings = sorted(item for item in os.environ.items() if _CHANGES_CODE.match(item[0]))
        variant = f"{source} {signature} {codegen.magic_tuple()} {sys.version} {settings}"
        name = f"{self._function.__name__}.{hashlib.sha256(variant.encode()).hexdigest()[:16]}.jit"
        if chosen := os.environ.get("NUMBA_CACHE_DIR"):
            return [Path(chosen, name)]
        users = platformdirs.user_cache_path("mustwin", False)
        return [source.with_name("__pycache__") / name, users / name]

    def _digest(self, signature: Any, content: bytes) -> bytes:
        inputs = (numba.__version__, np.__version__, OPTIONS, signature, self._function)
        fingerprint = "\n".join(_fingerprint(inputs, set()))
        return hashlib.sha256(fingerprint.encode() + content).hexdigest().encode()


def _fingerprint(value: Any, seen: set[Any]) -> Iterator[str]:
    """Describes all that numba would compile in: bytecode, constants, and each global they name.

    It reads the objects in memory and no file, so an edit during a run cannot mislead it.
    """
    value, parts = inspect.unwrap(value), []
    if isinstance(value, types.FunctionType | type):
        yield f"{value.__module__}.{value.__qualname__}"
        if value not in seen and value.__module__.partition(".")[0] not in _LIBRARIES:
            seen.add(value)
            parts = _parts_of(value)
    elif isinstance(value, types.CodeType):
        parts = [value.co_code, value.co_names, value.co_consts]
    elif isinstance(value, numba.types.BaseTuple):  # Its text lacks the names of the fields.
        parts = [getattr(value, "instance_class", None), value.types]
    elif isinstance(value, tuple | list | dict):
        parts = list(value.items() if isinstance(value, dict) else value)
    elif isinstance(value, np.ndarray):
        parts = [value.dtype, value.shape, hashlib.sha256(value.tobytes()).digest()]
    else:
        yield value.__name__ if isinstance(value, types.ModuleType) else repr(value)
    yield str(len(parts))
    for part in parts:
        yield from _fingerprint(part, seen)


def _parts_of(ours: Any) -> list[Any]:
    if isinstance(ours, type):
        members = (each for each in vars(ours).values() if isinstance(each, types.FunctionType))
        return [ours._fields] if issubclass(ours, tuple) else list(members)  # type: ignore[attr-defined]
    names = _names_in(ours.__code__)
    used = [ours.__globals__[name] for name in names if name in ours.__globals__]
    for module in used:  # The list grows, so that `package.module.CONSTANT` is followed too.
        if inspect.ismodule(module) and module.__name__.partition(".")[0] not in _LIBRARIES:
            found = (vars(module)[name] for name in names if name in vars(module))
            used += [each for each in found if not any(each is other for other in used)]
    cells = [cell.cell_contents for cell in ours.__closure__ or ()]
    return [ours.__code__, ours.__defaults__, vars(ours), used, cells]


def _names_in(code: types.CodeType) -> list[str]:
    inner = (each for each in code.co_consts if isinstance(each, types.CodeType))
    return [*code.co_names, *(name for each in inner for name in _names_in(each))]
