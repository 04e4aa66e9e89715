"""The decorator for compiled functions, and a disk cache that cannot go stale.

numba's own cache looks at one file's date. It misses a change to a function or constant that the
cached function uses, and two processes that fill it at once can mix up their entries. Here an
entry is named by a digest of everything that went into it.
"""

import hashlib
import pickle
import sys
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cache
from pathlib import Path
from types import CodeType, FunctionType, ModuleType
from typing import Any

import numba.extending
import numpy as np
from numba.core.caching import FunctionCache
from numba.core.registry import cpu_target

VERSIONED = ("numba", "llvmlite", "numpy")  # their versions stand for their contents
CHECKSUM_BYTES = 32

# Untyped, since callers do not pass an intrinsic's first argument, as its annotations would claim.
intrinsic: Any = numba.extending.intrinsic


def compiled(function: Callable[..., Any]) -> Any:
    """Mark a function for numba. It is called from compiled code only, and allocates no arrays."""
    return numba.njit(  # type: ignore[call-overload]
        function,
        _nrt=False,
        no_cpython_wrapper=True,
        no_cfunc_wrapper=True,
        forceinline=True,
        error_model="numpy",
    )


def ingredients(value: Any, seen: set[int] | None = None) -> Iterator[Any]:
    """Yield what numba freezes when it compiles `value`: code, and the constants that it reads."""
    seen = set() if seen is None else seen
    for wrapped in ("py_func", "_defn"):  # what njit and intrinsic were given
        if type(value).__module__.startswith("numba") and hasattr(value, wrapped):
            yield repr(getattr(value, "targetoptions", None))
            value = getattr(value, wrapped)
    if isinstance(value, FunctionType):
        if id(value) not in seen:
            seen.add(id(value))
            yield from _function_ingredients(value, seen)
    elif isinstance(value, tuple):
        yield len(value)
        for item in value:
            yield from ingredients(item, seen)
    elif isinstance(value, np.ndarray):
        yield (str(value.dtype), value.shape, hashlib.sha256(value.tobytes()).digest())
    elif isinstance(value, ModuleType):
        yield value.__name__
    elif not isinstance(value, CodeType) and not type(value).__module__.startswith(VERSIONED[:2]):
        yield repr(value)


def _function_ingredients(function: FunctionType, seen: set[int]) -> Iterator[Any]:
    yield _file_digest(function.__code__.co_filename)
    names = names_used(function)
    for code in _code_objects(function.__code__):
        yield (code.co_code, code.co_names)
        yield from ingredients(code.co_consts, seen)
    used = [function.__globals__[name] for name in names if name in function.__globals__]
    used += [cell.cell_contents for cell in function.__closure__ or ()]
    for value in used:  # grows as it goes, to follow package.module.constant
        if isinstance(value, ModuleType) and not value.__name__.startswith(VERSIONED):
            members = (vars(value)[name] for name in names if name in vars(value))
            used += [member for member in members if not any(member is u for u in used)]
    yield from ingredients((*used, function.__defaults__), seen)


def names_used(function: FunctionType) -> list[str]:
    """The globals and attributes that a function mentions."""
    return [name for code in _code_objects(function.__code__) for name in code.co_names]


def _code_objects(code: CodeType) -> Iterator[CodeType]:
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _code_objects(constant)


@cache
def _file_digest(filename: str) -> bytes:
    path = Path(filename)
    return hashlib.sha256(path.read_bytes()).digest() if path.is_file() else b""


def fingerprint(*values: Any) -> str:
    """A digest that changes whenever compiling `values` could give other machine code."""
    machine = cpu_target.target_context.codegen().magic_tuple()
    versions = (sys.version, numba.__version__, np.__version__, vars(numba.config)["BOUNDSCHECK"])
    text = repr([machine, versions, *ingredients(values)])
    return hashlib.sha256(text.encode()).hexdigest()[:24]


class DiskCache(FunctionCache):
    """Holds one compiled function, in the folder that numba chooses for `source`."""

    def __init__(self, source: Callable[..., Any], name: str) -> None:
        super().__init__(source)
        self._path = Path(self.cache_path, f"{name}.nbc")

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        try:
            stored = self._path.read_bytes()
        except OSError:
            return None
        checksum, payload = stored[:CHECKSUM_BYTES], stored[CHECKSUM_BYTES:]
        if hashlib.sha256(payload).digest() != checksum:
            return None
        if b"NRT_Mem" in payload:  # code that allocates needs numba's runtime, which loads slowly
            target_context.refresh()
        return self._impl.rebuild(target_context, pickle.loads(payload))

    def save_overload(self, sig: Any, data: Any) -> None:
        if data.library.has_dynamic_globals:  # addresses that hold in this process alone
            return
        payload = numba.core.serialize.dumps(self._impl.reduce(data))
        # The checksum exposes a write that was cut short. A full disk only costs a compilation.
        with suppress(OSError):
            self._path.write_bytes(hashlib.sha256(payload).digest() + payload)
