"""A vector of float32 for compiled code, held in SIMD registers.

numba's loops keep no sums in registers across a layer, and call `exp` one number at a time. Lanes
do both well. Every lane is computed alike, so results do not depend on how many there are.
"""

import math
import operator
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.core.registry import cpu_target
from numba.extending import intrinsic, models, overload, register_model

from helpers.optimization.native.compiling import compiled

MOST_LANES = 32
# Two registers' worth, so that four sums keep both multipliers busy.
LANES = 32 if "+avx512f" in cpu_target.target_context.codegen().magic_tuple()[2] else 16
INTEGER = ir.IntType(32)
FLOATS, INTEGERS = ir.VectorType(ir.FloatType(), LANES), ir.VectorType(INTEGER, LANES)
DOUBLES = ir.VectorType(ir.DoubleType(), LANES)
MANTISSA_BITS, EXPONENT_BIAS = 23, 127
LOG_2 = math.log(2)
EXP2_SERIES = tuple(LOG_2**k / math.factorial(k) for k in range(6, -1, -1))
LOG_SERIES = tuple(2 / k for k in range(13, 0, -2))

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


def _llvm(name: str) -> Any:
    def emit(builder: Any, *values: Any) -> Any:
        prototype = ir.FunctionType(FLOATS, [FLOATS] * len(values))
        full_name = f"llvm.{name}.v{LANES}f32"
        return builder.call(
            cgutils.get_or_insert_function(builder.module, prototype, full_name), values
        )

    return _lanewise(emit)


def _operator(symbol: Any, instruction: str) -> None:
    apply = _lanewise(lambda builder, a, b: getattr(builder, instruction)(a, b))

    def resolve(a, b):  # type: ignore[no-untyped-def]
        return (lambda a, b: apply(a, b)) if lanes in (a, b) else None

    overload(symbol, jit_options={"forceinline": True, "_nrt": False})(resolve)


def _each(value: int) -> Any:
    return INTEGERS([value] * LANES)


def _power_of_two(builder: Any, exponent: Any) -> Any:
    biased = builder.add(builder.fptosi(exponent, INTEGERS), _each(EXPONENT_BIAS))
    return builder.bitcast(builder.shl(biased, _each(MANTISSA_BITS)), FLOATS)


def _exponent(builder: Any, x: Any) -> Any:
    biased = builder.lshr(builder.bitcast(x, INTEGERS), _each(MANTISSA_BITS))
    return builder.sitofp(builder.sub(biased, _each(EXPONENT_BIAS)), FLOATS)


_operator(operator.add, "fadd")
_operator(operator.sub, "fsub")
_operator(operator.mul, "fmul")
_operator(operator.truediv, "fdiv")
splat = _lanewise(lambda builder, x: x)
maximum = _lanewise(lambda builder, a, b: builder.select(builder.fcmp_ordered(">", a, b), a, b))
minimum = _lanewise(lambda builder, a, b: builder.select(builder.fcmp_ordered("<", a, b), a, b))
multiply_add, nearest = _llvm("fmuladd"), _llvm("rint")
power_of_two, exponent = _lanewise(_power_of_two), _lanewise(_exponent)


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
def accumulate(typing: Any, array: Any, index: Any, value: Any) -> Any:
    """Add to the lanes at `index` of a float64 array."""

    def generate(context: Any, builder: Any, _: Any, values: Any) -> Any:
        pointer = _pointer(context, builder, array, values, DOUBLES)
        total = builder.fadd(builder.load(pointer, align=8), builder.fpext(values[2], DOUBLES))
        builder.store(total, pointer, align=8)
        return context.get_dummy_value()

    return types.none(array, types.int64, lanes), generate


@compiled
def _polynomial(coefficients: tuple[float, ...], x: Lanes) -> Lanes:
    value = splat(coefficients[0])
    for coefficient in coefficients[1:]:
        value = multiply_add(value, x, coefficient)
    return value


@compiled
def exp(x: Lanes, scale: float) -> Lanes:
    """exp(scale * x), held between 2^-60 and 2^60 so that its square is a normal number."""
    power = minimum(maximum(x * (scale / LOG_2), -60.0), 60.0)
    whole = nearest(power)
    return _polynomial(EXP2_SERIES, power - whole) * power_of_two(whole)


@compiled
def log(x: Lanes) -> Lanes:
    """For x of 1 or more."""
    whole = exponent(x)
    mantissa = x * power_of_two(0.0 - whole)
    ratio = (mantissa - 1.0) / (mantissa + 1.0)
    return multiply_add(_polynomial(LOG_SERIES, ratio * ratio), ratio, whole * LOG_2)
