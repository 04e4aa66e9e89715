"""The decorator for compiled functions, and a disk cache that cannot go stale.

numba's own cache looks at one file's date. It misses a change to a function or constant that the
cached function uses, and two processes that fill it at once can mix up their entries. Here an
entry is named by a digest of everything that went into it.
"""

import hashlib
import pickle
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

import numba.extending
from numba.core.caching import FunctionCache
from numba.core.registry import cpu_target

PROCESSOR = cpu_target.target_context.codegen().magic_tuple()  # its kind, name and features
CHECKSUM_BYTES = 32

# Untyped, since callers do not pass an intrinsic's first argument, as its annotations would claim.
intrinsic: Any = numba.extending.intrinsic
is_jitted = numba.extending.is_jitted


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
