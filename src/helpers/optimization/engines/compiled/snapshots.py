"""Keep compiled code true to the values that it reads.

numba freezes a function's globals when it first compiles it, and never looks at them again. So a
user's function is not compiled itself. A snapshot is: a copy that owns copies of all that it reads.
The snapshot serves only while the original's fingerprint, a digest of the same values, is the same.
This package's own functions read only constants, and need no snapshot.
"""

import copyreg
import hashlib
import secrets
import sys
from collections.abc import Iterator
from enum import EnumMeta
from functools import cache
from pathlib import Path
from types import CellType, CodeType, FunctionType, ModuleType
from typing import Any
from weakref import WeakKeyDictionary

import numba
import numpy as np
from numba.core.registry import CPUDispatcher
from numba.core.serialize import custom_reduce
from numba.core.typing.templates import builtin_registry

from helpers.optimization.engines.compiled.compiling import PROCESSOR, is_jitted

VERSIONED = ("numba", "llvmlite", "numpy")  # their versions stand for their contents
OURS = __name__.partition(".")[0]
NUMERIC_OPTIONS = ("fastmath", "error_model", "parallel")
THIS_PROCESS = secrets.token_hex()

Names = tuple[str, ...]
_latest: WeakKeyDictionary[Any, Snapshot] = WeakKeyDictionary()


def current_snapshot(function: Any, check_bounds: bool) -> Snapshot:
    """A snapshot that does what `function` would do now: the last one, if nothing has changed."""
    digest = "" if _package(function) == OURS else fingerprint(function, check_bounds)
    snapshot = _latest.get(function)
    if snapshot is None or snapshot.digest != digest:
        snapshot = _latest[function] = Snapshot(function, digest, check_bounds)
    return snapshot


def fingerprint(*values: Any) -> str:
    """A digest that changes whenever compiling `values` could give other machine code."""
    versions = (sys.version, numba.__version__, np.__version__, vars(numba.config)["BOUNDSCHECK"])
    text = repr([PROCESSOR, versions, *_ingredients(values, (), {})])
    return hashlib.sha256(text.encode()).hexdigest()[:24]


def _ingredients(value: Any, names: Names, seen: dict[Any, int]) -> Iterator[Any]:
    """What numba freezes of a value, in a function that mentions these names."""
    if is_jitted(value) and _package(value) == OURS and OURS not in seen:
        yield _digest_of_ours(value)
    elif is_jitted(value):
        yield repr((value.targetoptions, value.locals, _declared_signatures(value)))
        yield from _ingredients(value.py_func, names, seen)
    elif isinstance(value, FunctionType | ModuleType):
        yield _package(value), value.__name__
        key = (value, names) if isinstance(value, ModuleType) else value
        if key not in seen and _package(value) not in VERSIONED:
            seen[key] = len(seen)
            yield from _contents(value, names, seen)
        yield seen.get(key)
    elif isinstance(value, tuple):
        yield len(value), getattr(value, "_fields", None)
        for item in value:
            yield from _ingredients(item, names, seen)
    elif isinstance(value, np.ndarray | np.generic):
        yield str(value.dtype), value.shape, hashlib.sha256(value.tobytes()).digest()
    elif isinstance(value, CodeType):
        yield value.co_code, value.co_names, value.co_varnames, value.co_argcount
        yield from _ingredients(value.co_consts, names, seen)
    elif isinstance(value, EnumMeta):
        yield repr(value.__members__)
    elif _package(type(value)) != "numba" or isinstance(value, numba.types.Type):
        yield repr(value)
    elif hasattr(value, "_defn"):  # an intrinsic
        yield from _ingredients(value._defn, names, seen)
    else:  # such as a jitclass or a vectorized function, which numba has compiled for good
        yield THIS_PROCESS, id(value)


def _contents(value: Any, names: Names, seen: dict[Any, int]) -> Iterator[Any]:
    if isinstance(value, ModuleType):
        return _ingredients(tuple(_among(vars(value), names).items()), names, seen)
    code, cells = value.__code__, value.__closure__ or ()
    names = names_mentioned(code)
    read = (*_among(value.__globals__, names).items(), *(cell.cell_contents for cell in cells))
    parts = (_file_digest(code.co_filename), code, read, value.__defaults__)
    return _ingredients(parts, names, seen)


class Snapshot:
    """Copies of a function, of the functions that it calls, and of their data.

    Keep the snapshot for as long as its `function` is in use.
    """

    def __init__(self, function: Any, digest: str, check_bounds: bool) -> None:
        self.digest, self._check_bounds = digest, check_bounds
        self.entries: dict[Any, Any] = {}  # a kernel's code, by the types of its arguments
        self._copies: dict[Any, Any] = {}
        self._arrays: dict[int, np.ndarray] = {}
        self.function = self._copy(function, ())
        self._copies.clear()  # it would keep the original alive

    def __del__(self) -> None:
        """numba never lets go of what it has compiled, so leave it only empty arrays."""
        for array in self._arrays.values():
            array.resize(0, refcheck=False)

    def _copy(self, value: Any, names: Names) -> Any:
        if isinstance(value, np.ndarray) and not np.ma.isMaskedArray(value):  # numba refuses those
            return self._arrays.setdefault(id(value), np.array(value, order="A"))
        if isinstance(value, tuple):
            items = [self._copy(item, names) for item in value]
            return getattr(value, "_make", tuple)(items)
        if _package(value) in (*VERSIONED, OURS):
            return value
        if isinstance(value, ModuleType):
            return self._copies.get((value, names)) or self._module(value, names)
        if is_jitted(value) or (isinstance(value, FunctionType) and not _is_overloaded(value)):
            return self._copies.get(value) or self._function(value)
        return value

    def _fill(self, copy: dict[str, Any], original: dict[str, Any], names: Names) -> None:
        copy.update(
            {name: self._copy(item, names) for name, item in _among(original, names).items()}
        )

    def _module(self, module: ModuleType, names: Names) -> ModuleType:
        copy = self._copies[module, names] = ModuleType(module.__name__)
        self._fill(vars(copy), vars(module), names)
        return copy

    def _function(self, function: Any) -> Any:
        source = getattr(function, "py_func", function)
        names, cells = names_mentioned(source.__code__), source.__closure__ or ()
        scope, new_cells = {"__name__": source.__module__}, tuple(CellType() for _ in cells)
        defaults = self._copy(source.__defaults__, names)
        copy = FunctionType(source.__code__, scope, None, defaults, new_cells)
        copy.__qualname__ += f"_{self.digest}"  # a symbol, which no other version may share
        options = getattr(function, "targetoptions", {}) | {"nopython": True}
        if self._check_bounds:
            options = _among(options, (*NUMERIC_OPTIONS, "nopython")) | {"boundscheck": True}
        jitted = numba.jit(copy, locals=getattr(function, "locals", {}), **options)
        self._copies[function] = jitted  # before what it reads, which may be itself
        self._fill(scope, source.__globals__, names)
        for new, old in zip(new_cells, cells, strict=True):
            new.cell_contents = self._copy(old.cell_contents, names)
        if signatures := _declared_signatures(function):
            for signature in signatures:
                jitted.compile(signature)
            jitted.disable_compile()
        return jitted


def _package(value: Any) -> str:
    name = value.__name__ if isinstance(value, ModuleType) else getattr(value, "__module__", "")
    return str(name).partition(".")[0]


def _among(scope: dict[str, Any], names: Names) -> dict[str, Any]:
    return {name: scope[name] for name in names if name in scope}


def names_mentioned(code: CodeType) -> Names:
    """The globals and attributes that a function and those inside it mention."""
    inner = [constant for constant in code.co_consts if isinstance(constant, CodeType)]
    return sum(map(names_mentioned, inner), code.co_names)


def _declared_signatures(function: Any) -> list[Any]:
    return [] if getattr(function, "_can_compile", True) else function.nopython_signatures


def _is_overloaded(function: FunctionType) -> bool:
    """Whether compiled code runs something else in its place. `register_jitable` does not."""
    kinds = (kind for known, kind in builtin_registry.globals if known is function)
    overloads = (getattr(kind.templates[0], "_overload_func", None) for kind in kinds)
    return any(_package(overload) != "numba" for overload in overloads)


@cache
def _digest_of_ours(function: Any) -> bytes:
    """Taken once. Ours that it calls are followed in full, since they may name it in turn."""
    return hashlib.sha256(repr([*_ingredients(function, (), {OURS: 0})]).encode()).digest()


@cache
def _file_digest(filename: str) -> bytes:
    path = Path(filename)
    return hashlib.sha256(path.read_bytes()).digest() if path.is_file() else b""


def _reduce(function: Any) -> Any:
    """A worker keeps the first function that it gets under a name, with its globals of then."""
    return custom_reduce(CPUDispatcher, function._reduce_states() | {"uuid": fingerprint(function)})


copyreg.pickle(CPUDispatcher, _reduce)
