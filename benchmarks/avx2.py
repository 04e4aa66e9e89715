"""Run a group again as on an ordinary processor, if this one has AVX-512."""

import importlib
import os
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from unittest import mock

from llvmlite import binding

from benchmarks.timing import Row

_FEATURES = binding.get_host_cpu_features()
_LATER = ("avx512", "avx10", "evex", "amx", "gfni", "avxvnni", "avxifma")
IS_WIDER = bool(_FEATURES.get("avx512f"))
ENVIRONMENT = {
    "XLA_FLAGS": "--xla_cpu_max_isa=AVX2",
    "ONEDNN_MAX_CPU_ISA": "AVX2",
    "NUMBA_CPU_NAME": "znver3",
    "NUMBA_CPU_FEATURES": ",".join(
        f"{'+' if has and not name.startswith(_LATER) else '-'}{name}"
        for name, has in _FEATURES.items()
    ),
    "NPY_DISABLE_CPU_FEATURES": "X86_V4 AVX512_ICL AVX512_SPR",
    "OPENBLAS_CORETYPE": "Haswell",
    "JDK_JAVA_OPTIONS": "-XX:UseAVX=2",
}


def held_rows(group: str) -> list[Row]:
    with (
        mock.patch.dict(os.environ, ENVIRONMENT),
        ProcessPoolExecutor(1, get_context("spawn")) as process,
    ):
        return process.submit(_all_of, group).result()


def _all_of(group: str) -> list[Row]:
    return list(importlib.import_module(f"benchmarks.{group}").rows())
