"""The options under which XLA compiles the trainer."""

from typing import Any

import jax


def has_accelerator() -> bool:
    return jax.default_backend() != "cpu"


def cpu_barrier(values: Any) -> Any:
    """Keeps XLA from a fusion that is slow on a CPU. A GPU gains by every kernel that it saves."""
    return values if has_accelerator() else jax.lax.optimization_barrier(values)


def compiler_options(own_model: bool) -> dict[str, Any]:
    if has_accelerator():
        # Choosing kernels by timing them gains a tenth, but takes minutes and does not repeat.
        return {"xla_gpu_autotune_level": 0, "xla_gpu_enable_triton_gemm": False}
    return {
        # A user's convolutions go to Eigen, whose sums depend on the number of its threads. Our
        # products go to YNNPACK, which takes the small ones only if Eigen may have threads.
        "xla_cpu_multi_thread_eigen": not own_model,
        "xla_disable_hlo_passes": "cse_barrier_expander",  # or it drops the barriers before fusing
    }
