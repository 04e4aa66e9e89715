"""The options under which XLA compiles the trainer."""

from functools import cache
from typing import Any

import jax
import numpy as np


def has_accelerator() -> bool:
    return jax.default_backend() != "cpu"


@cache
def compiler_options() -> dict[str, Any]:
    if has_accelerator():
        # Choosing kernels by timing them gains a tenth, but takes minutes and does not repeat.
        return {"xla_gpu_autotune_level": 0, "xla_gpu_enable_triton_gemm": False}
    options = {
        "xla_cpu_multi_thread_eigen": False,  # sums must not depend on the number of cores
        "xla_disable_hlo_passes": "cse_barrier_expander",  # or it drops the barriers before fusing
    }
    # With wide vectors, some builds of JAX 0.10 (conda-forge's, for one) get the arctangent wrong.
    x = np.linspace(-4, 4, 960, dtype=np.float32)
    right = np.allclose(jax.jit(jax.numpy.arctan, compiler_options=options)(x), np.arctan(x))
    return options if right else options | {"xla_cpu_prefer_vector_width": 128}
