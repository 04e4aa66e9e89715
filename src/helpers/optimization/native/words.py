"""Operations on 64 bits at a time."""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.extending import intrinsic

from helpers.optimization.native.compiling import compiled

ONES = 0x0101010101010101  # eight bytes that each hold 1


@intrinsic
def count_ones(typing: Any, word: Any) -> Any:
    def generate(context: Any, builder: Any, _: Any, values: Any) -> Any:
        return builder.ctpop(values[0])

    return types.int64(types.int64), generate


@intrinsic
def eight_bytes(typing: Any, array: Any, start: Any) -> Any:
    def generate(context: Any, builder: Any, _: Any, values: Any) -> Any:
        data = context.make_array(array)(context, builder, values[0]).data
        pointer = builder.bitcast(builder.gep(data, [values[1]]), ir.IntType(64).as_pointer())
        return builder.load(pointer, align=1)

    return types.int64(array, types.int64), generate


@compiled
def run_after(bits: np.ndarray, start: int, bit: int) -> int:
    """The first position from `start` on that does not hold `bit`, or the length."""
    while start + 8 <= len(bits) and eight_bytes(bits, start) == bit * ONES:
        start += 8
    while start < len(bits) and bits[start] == bit:
        start += 1
    return start


@compiled
def run_before(bits: np.ndarray, end: int, bit: int) -> int:
    """Where the run of `bit` that ends just before `end` starts."""
    while end >= 8 and eight_bytes(bits, end - 8) == bit * ONES:
        end -= 8
    while end > 0 and bits[end - 1] == bit:
        end -= 1
    return end
