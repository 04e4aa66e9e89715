"""A vector of float32 for compiled code, held in SIMD registers.

numba's loops keep no sums in registers across a layer, and call `exp` one number at a time. Lanes
do both well. Every lane is computed alike, so results do not depend on how many there are.
"""

import math
import operator
from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import models, overload, register_model

from helpers.optimization.engines.compiled.compiling import PROCESSOR, compiled, intrinsic

CACHE_LINE = 64
MOST_LANES = 64
# Several registers at once, which keeps the multipliers busy and spreads the cost of each loop.
LANES = 64 if "+avx512f" in PROCESSOR[2] else 16
INTEGER = ir.IntType(32)
FLOATS, INTEGERS = ir.VectorType(ir.FloatType(), LANES), ir.VectorType(INTEGER, LANES)
DOUBLES = ir.VectorType(ir.DoubleType(), LANES)
MANTISSA_BITS, EXPONENT_BIAS = 23, 127
# Adding this rounds to a whole number, and leaves it in the last bits in the form of an exponent.
ROUNDER = 1.5 * 2**MANTISSA_BITS + EXPONENT_BIAS
LOG_2 = math.log(2)
EXP2_SERIES = tuple(LOG_2**k / math.factorial(k) for k in range(6, -1, -1))
# A minimax fit of tanh(x) / x as a ratio of polynomials in x^2, up to where tanh rounds to 1.
TANH_LIMIT = 7.9
TANH_ABOVE = (1.5406094e-08, 2.2008006e-05, 0.0035780808, 0.13449858, 1.0)
TANH_BELOW = (8.5900075e-07, 0.00034221512, 0.026188783, 0.46783185, 1.0)

Lanes = Any


class LanesType(types.Type):
    def __init__(self) -> None:
        super().__init__(name="lanes")


lanes = LanesType()
register_model(LanesType)(lambda manager, kind: models.PrimitiveModel(manager, kind, FLOATS))


def _vector(context: Any, builder: Any, kind: Any, value: Any) -> Any:
    """`value` itself, or a number in every lane."""
    if kind == lanes:
        return value
    number = context.cast(builder, value, kind, types.float32)
    first = builder.insert_element(FLOATS(ir.Undefined), number, INTEGER(0))
    return builder.shuffle_vector(first, first, INTEGERS([0] * LANES))


def _lanewise(emit: Callable[..., Any]) -> Any:
    """An intrinsic over lanes and numbers, from a function that emits its instructions."""

    @intrinsic
    def apply(typing: Any, *kinds: Any) -> Any:
        def generate(context: Any, builder: Any, _: Any, values: Any) -> Any:
            given = zip(kinds, cgutils.unpack_tuple(builder, values[0]), strict=True)
            return emit(builder, *(_vector(context, builder, *each) for each in given))

        return lanes(types.StarArgTuple.from_types(kinds)), generate

    return apply


def _multiply_add(builder: Any, *values: Any) -> Any:
    prototype, name = ir.FunctionType(FLOATS, [FLOATS] * 3), f"llvm.fmuladd.v{LANES}f32"
    return builder.call(cgutils.get_or_insert_function(builder.module, prototype, name), values)


def _operator(symbol: Any, instruction: str) -> None:
    apply = _lanewise(lambda builder, a, b: getattr(builder, instruction)(a, b))

    def resolve(a, b):  # type: ignore[no-untyped-def]
        return (lambda a, b: apply(a, b)) if lanes in (a, b) else None

    options: Any = {"forceinline": True, "_nrt": False}
    overload(symbol, jit_options=options)(resolve)


def _power_of_two(builder: Any, rounded: Any) -> Any:
    """2^n, from n + ROUNDER."""
    shifted = builder.shl(builder.bitcast(rounded, INTEGERS), INTEGERS([MANTISSA_BITS] * LANES))
    return builder.bitcast(shifted, FLOATS)


_operator(operator.add, "fadd")
_operator(operator.sub, "fsub")
_operator(operator.mul, "fmul")
_operator(operator.truediv, "fdiv")
splat = _lanewise(lambda builder, x: x)
maximum = _lanewise(lambda builder, a, b: builder.select(builder.fcmp_ordered(">", a, b), a, b))
minimum = _lanewise(lambda builder, a, b: builder.select(builder.fcmp_ordered("<", a, b), a, b))
multiply_add = _lanewise(_multiply_add)
power_of_two = _lanewise(_power_of_two)


def _pointer(context: Any, builder: Any, array: Any, values: Any, element: Any) -> Any:
    data = context.make_array(array)(context, builder, values[0]).data
    return builder.gep(builder.bitcast(data, element.as_pointer()), [values[1]])


@intrinsic
def load(typing: Any, array: Any, index: Any) -> Any:
    """The lanes at `index`, where a float32 array is read as a list of lanes."""

    def generate(context: Any, builder: Any, _: Any, values: Any) -> Any:
        return builder.load(_pointer(context, builder, array, values, FLOATS), align=4)

    return lanes(array, types.int64), generate


@intrinsic
def store(typing: Any, array: Any, index: Any, value: Any) -> Any:
    def generate(context: Any, builder: Any, _: Any, values: Any) -> Any:
        builder.store(values[2], _pointer(context, builder, array, values, FLOATS), align=4)
        return context.get_dummy_value()

    return types.none(array, types.int64, lanes), generate


@intrinsic
def prefetch(typing: Any, array: Any, index: Any) -> Any:
    """Start to bring the lanes at `index` into the cache. Past the array's end it is harmless."""

    def generate(context: Any, builder: Any, _: Any, values: Any) -> Any:
        byte = ir.IntType(8).as_pointer()
        prototype = ir.FunctionType(ir.VoidType(), [byte, INTEGER, INTEGER, INTEGER])
        function = cgutils.get_or_insert_function(builder.module, prototype, "llvm.prefetch.p0")
        start = builder.bitcast(_pointer(context, builder, array, values, FLOATS), byte)
        for offset in range(0, 4 * LANES, CACHE_LINE):
            line = builder.gep(start, [INTEGER(offset)])
            builder.call(function, [line, INTEGER(0), INTEGER(3), INTEGER(1)])  # read, keep, data
        return context.get_dummy_value()

    return types.none(array, types.int64), generate


def _gathering(instruction: str) -> Any:
    """An intrinsic that adds to, or multiplies, the lanes at `index` of a float64 array."""

    @intrinsic
    def gather(typing: Any, array: Any, index: Any, value: Any) -> Any:
        def generate(context: Any, builder: Any, _: Any, values: Any) -> Any:
            pointer = _pointer(context, builder, array, values, DOUBLES)
            operands = builder.load(pointer, align=8), builder.fpext(values[2], DOUBLES)
            builder.store(getattr(builder, instruction)(*operands), pointer, align=8)
            return context.get_dummy_value()

        return types.none(array, types.int64, lanes), generate

    return gather


add_into, multiply_into = _gathering("fadd"), _gathering("fmul")


def aligned(*shape: int) -> np.ndarray:
    """Zeroed lanes that start on a cache line. A load across two lines costs double."""
    count = math.prod(shape) * LANES
    memory = np.zeros(count + CACHE_LINE, np.float32)
    start = -memory.ctypes.data % CACHE_LINE // memory.itemsize
    return memory[start : start + count].reshape(*shape, LANES)


@compiled
def _polynomial(coefficients: tuple[float, ...], x: Lanes) -> Lanes:
    value = splat(coefficients[0])
    for coefficient in coefficients[1:]:
        value = multiply_add(value, x, coefficient)
    return value


@compiled
def exp(x: Lanes) -> Lanes:
    """Held between 2^-60 and 2^60 so that its square is a normal number."""
    power = minimum(maximum(x * (1 / LOG_2), -60.0), 60.0)
    rounded = power + ROUNDER
    return _polynomial(EXP2_SERIES, power - (rounded - ROUNDER)) * power_of_two(rounded)


@compiled
def tanh(x: Lanes) -> Lanes:
    """Within 4e-7."""
    x = minimum(maximum(x, -TANH_LIMIT), TANH_LIMIT)
    return x * _polynomial(TANH_ABOVE, x * x) / _polynomial(TANH_BELOW, x * x)
