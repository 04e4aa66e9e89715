"""Operations on 64 bits at a time."""

from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types

from helpers.optimization.engines.compiled.compiling import compiled, intrinsic

WORD, FLAGS = ir.IntType(64), ir.VectorType(ir.IntType(1), 64)


def _counting(emit: Callable[..., Any]) -> Any:
    @intrinsic
    def count(typing: Any, word: Any) -> Any:
        return types.int64(types.int64), lambda context, builder, _, values: emit(builder, *values)

    return count


count_ones = _counting(lambda builder, word: builder.ctpop(word))
leading_zeros = _counting(lambda builder, word: builder.ctlz(word, FLAGS.element(0)))
trailing_zeros = _counting(lambda builder, word: builder.cttz(word, FLAGS.element(0)))


@intrinsic
def scale_down(typing: Any, word: Any, count: Any) -> Any:
    """word * count / 2^64, rounded down."""

    def generate(context: Any, builder: Any, _: Any, values: Any) -> Any:
        wide = ir.IntType(128)
        product = builder.mul(*(builder.zext(value, wide) for value in values))
        return builder.trunc(builder.lshr(product, wide(64)), WORD)

    return types.int64(types.uint64, types.int64), generate


def _sixty_four(context: Any, builder: Any, kind: Any, array: Any, start: Any) -> Any:
    """A pointer to 64 elements."""
    data = context.make_array(kind)(context, builder, array).data
    vector = ir.VectorType(context.get_data_type(kind.dtype), 64)
    return builder.bitcast(builder.gep(data, [start]), vector.as_pointer())


@intrinsic
def choose_64(typing: Any, out: Any, if_one: Any, if_zero: Any, start: Any, word: Any) -> Any:
    """Fill out[start : start + 64] from one array or the other, by the bits of `word`."""

    def generate(context: Any, builder: Any, _: Any, values: Any) -> Any:
        to, *sources = (_sixty_four(context, builder, out, v, values[3]) for v in values[:3])
        options = (builder.load(source, align=1) for source in sources)
        builder.store(builder.select(builder.bitcast(values[4], FLAGS), *options), to, align=1)
        return context.get_dummy_value()

    return types.none(out, out, out, types.int64, types.uint64), generate


@intrinsic
def _pack_64(typing: Any, bits: Any, start: Any) -> Any:
    def generate(context: Any, builder: Any, _: Any, values: Any) -> Any:
        vector = builder.load(_sixty_four(context, builder, bits, *values), align=1)
        return builder.bitcast(builder.icmp_unsigned("!=", vector, vector.type(None)), WORD)

    return types.int64(bits, types.int64), generate


@compiled
def word_at(bits: np.ndarray, start: int) -> int:
    """bits[start : start + 64] as one number, the first in its lowest place. Zeros pad the end."""
    if len(bits) >= 64:
        inside = min(start, len(bits) - 64)
        return np.int64(np.uint64(_pack_64(bits, inside)) >> np.uint64(start - inside))  # type: ignore[return-value]
    word = 0
    for i in range(len(bits)):
        word |= int(bits[i]) << i
    return word >> start


@compiled
def run_after(bits: np.ndarray, start: int, bit: int) -> int:
    """The first position from `start` on that does not hold `bit`, or the length."""
    while start < len(bits):
        others = word_at(bits, start) ^ -bit
        if others:
            return start + trailing_zeros(others)
        start += 64
    return len(bits)


@compiled
def run_before(bits: np.ndarray, end: int, bit: int) -> int:
    """Where the run of `bit` that ends just before `end` starts."""
    while end > 0:
        start = max(end - 64, 0)
        others = (word_at(bits, start) ^ -bit) << (64 - end + start)
        if others:
            return end - leading_zeros(others)
        end = start
    return 0
