"""Compiled functions bound to their arguments, which other compiled code calls by address.

An algorithm sees a fitness or a crossover as one integer, whatever its data and the type of its
states. So each function is compiled once, not once per combination, and cached on its own.

A kernel's address points at 64-bit words: the address of its code, then its arguments as numba
lays them out in memory.
"""

import ctypes
import struct
from contextlib import suppress
from typing import Any

import numba
import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils

from helpers.optimization.engines.compiled.compiling import DiskCache, compiled, intrinsic
from helpers.optimization.engines.compiled.snapshots import current_snapshot, fingerprint

WORD, DOUBLE, POINTER = ir.IntType(64), ir.DoubleType(), ir.IntType(8).as_pointer()
NAN = float("nan")
VECTOR_WORDS, FIRST_DATA_WORD = 7, 5  # the length of a 1-D array, and where the first one points

# numba's calling convention. With PYFUNCTYPE, ctypes raises what a Python callback has raised.
Entry = ctypes.PYFUNCTYPE(ctypes.c_int, ctypes.c_void_p, ctypes.c_void_p, ctypes.c_int64)


class Kernel:
    """A `compiled` function that returns a number or nothing, bound to all of its arguments.

    An argument is a contiguous array, a record (a 0-d structured array), a number, another kernel
    or None (which arrive as an address and 0), a Python callable (for `call_python`) or a tuple of
    these. `call(kernel, a, b)` puts the states a and b in place of the first two arguments.

    With `guarded`, the function may be a plain one. It is compiled with bounds checks, must return
    a number, and is not cached on disk.
    """

    def __init__(self, function: Any, *arguments: Any, guarded: bool = False) -> None:
        self._arguments = arguments  # the words point into these
        words = [0]
        layout = _pack(arguments, words)
        self._snapshot = current_snapshot(function, check_bounds=guarded)
        self.function, entries = self._snapshot.function, self._snapshot.entries
        if layout not in entries:
            entries[layout] = _entry(self.function, layout, guarded)
        words[0] = entries[layout][0]
        self._words = np.array(words, np.int64)
        self._enter = Entry(words[0])
        self.address = self._words.ctypes.data

    def __call__(self, *states: np.ndarray) -> float:
        for index, state in enumerate(states):
            self._words[FIRST_DATA_WORD + VECTOR_WORDS * index] = state.ctypes.data
        value, error = ctypes.c_double(), ctypes.c_void_p()
        failed = self._enter(ctypes.byref(value), ctypes.byref(error), self.address)
        return NAN if failed else value.value


def _pack(value: Any, words: list[int]) -> Any:
    """Append the words of `value`, and return a hashable description of its type."""
    if isinstance(value, tuple):
        return ("tuple", *(_pack(item, words) for item in value))
    if isinstance(value, np.ndarray):
        if not value.flags.c_contiguous:
            raise ValueError("a kernel's arrays must be contiguous: use np.ascontiguousarray")
        if value.ndim:
            words += [0, 0, value.size, value.itemsize]
        words += [value.ctypes.data, *value.shape, *value.strides]
        return ("array", value.dtype, value.ndim)
    if isinstance(value, float | np.floating):
        words += struct.unpack("q", struct.pack("d", value))
        return ("float64",)
    if isinstance(value, Kernel):
        words.append(value.address)
    else:
        words.append(id(value) if callable(value) else int(value or 0))
    return ("int64",)


def _numba_type(layout: tuple[Any, ...]) -> Any:
    kind, *details = layout
    if kind == "tuple":
        return types.Tuple([_numba_type(item) for item in details])
    if kind == "array":
        element, dimensions = numba.from_dtype(details[0]), details[1]
        return types.Array(element, dimensions, "C") if dimensions else element
    return getattr(types, kind)


def _entry(function: Any, layout: tuple[Any, ...], guarded: bool) -> tuple[int, Any]:
    """Compile or load `function` for these arguments: its address, and the owner of its code."""
    signature = _numba_type(layout)
    if "_nrt" not in function.targetoptions:  # else it would inherit the ban on allocating
        function.get_call_template(tuple(signature), {})
    for returned in (s.return_type for s in function.nopython_signatures if guarded):
        if not isinstance(returned, types.Integer | types.Float | types.Boolean | types.Optional):
            raise TypeError(f"it must return one number, not {returned}")

    def entry(address: int) -> float:
        return _as_float(function(*_unpack(address, signature)))

    # The name becomes a symbol, which must differ between all entries that a process loads.
    entry.__qualname__ = f"{function.__name__}_{fingerprint(entry, repr(layout))}"
    dispatcher = compiled(entry)
    if not guarded:
        with suppress(RuntimeError):  # typed at a prompt, so there is no file to cache it beside
            dispatcher._cache = DiskCache(function.py_func, entry.__qualname__)
    dispatcher.compile((types.int64,))
    result = dispatcher.overloads[(types.int64,)]
    return result.library.get_pointer_to_function(result.fndesc.llvm_func_name), dispatcher


@intrinsic
def _unpack(typing: Any, address: Any, signature: Any) -> Any:
    arguments = signature.instance_type

    def generate(context: Any, builder: Any, _: Any, values: Any) -> Any:
        pointer = context.get_value_type(arguments).as_pointer()
        return builder.load(builder.inttoptr(builder.add(values[0], WORD(8)), pointer))

    return arguments(address, signature), generate


@intrinsic
def _as_float(typing: Any, value: Any) -> Any:
    def generate(context: Any, builder: Any, _: Any, values: Any) -> Any:
        if value == types.none:
            return DOUBLE(0)
        return context.cast(builder, values[0], value, types.float64)

    return types.float64(value), generate


def _address(context: Any, builder: Any, kind: Any, value: Any) -> Any:
    if isinstance(kind, types.Array):
        return builder.ptrtoint(context.make_array(kind)(context, builder, value).data, WORD)
    return value


@intrinsic
def call(typing: Any, kernel: Any, *states: Any) -> Any:
    """Call a kernel on states, given as arrays or addresses. If it raises, the result is NaN."""

    def generate(context: Any, builder: Any, _: Any, values: Any) -> Any:
        words = builder.inttoptr(values[0], WORD.as_pointer())
        given = cgutils.unpack_tuple(builder, values[1], len(states))
        for index, (kind, state) in enumerate(zip(states, given, strict=True)):
            slot = builder.gep(words, [WORD(FIRST_DATA_WORD + VECTOR_WORDS * index)])
            builder.store(_address(context, builder, kind, state), slot)
        convention = context.call_conv
        prototype = convention.get_function_type(types.float64, [types.int64])
        code = builder.inttoptr(builder.load(words), prototype.as_pointer())
        value = cgutils.alloca_once(builder, DOUBLE)
        error = cgutils.alloca_once(builder, prototype.args[1].pointee)
        status = builder.call(code, [value, error, values[0]])
        return builder.select(cgutils.is_null(builder, status), builder.load(value), DOUBLE(NAN))

    return types.float64(types.int64, types.StarArgTuple.from_types(states)), generate


@intrinsic
def call_python(typing: Any, function: Any) -> Any:
    """Call a Python function of no arguments. If it raises, now or earlier, the result is NaN."""

    def generate(context: Any, builder: Any, _: Any, values: Any) -> Any:
        python = context.get_python_api(builder)
        value = cgutils.alloca_once(builder, DOUBLE)
        builder.store(DOUBLE(NAN), value)
        with builder.if_then(cgutils.is_null(builder, python.err_occurred())):
            returned = python.call_function_objargs(builder.inttoptr(values[0], POINTER), [])
            with builder.if_then(cgutils.is_not_null(builder, returned)):
                builder.store(python.float_as_double(returned), value)
                python.decref(returned)
        return builder.load(value)

    return types.float64(types.int64), generate


@intrinsic
def copy_bytes(typing: Any, target: Any, source: Any, count: Any) -> Any:
    """Copy between two arrays or addresses that do not overlap."""

    def generate(context: Any, builder: Any, _: Any, values: Any) -> Any:
        ends = zip((target, source), values, strict=False)
        to, start = (builder.inttoptr(_address(context, builder, *end), POINTER) for end in ends)
        cgutils.raw_memcpy(builder, to, start, values[2], 1)
        return context.get_dummy_value()

    return types.none(target, source, types.int64), generate
