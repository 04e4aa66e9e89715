"""How a process that does evobook's work behaves: one core's worth, and never an orphan."""

import ctypes
import os
import signal
import sys
import threading
import time

ONE_CORE = dict.fromkeys(
    (
        "OMP_NUM_THREADS",
        "OPENBLAS_NUM_THREADS",
        "MKL_NUM_THREADS",
        "VECLIB_MAXIMUM_THREADS",
        "NUMBA_NUM_THREADS",
        "PJRT_NPROC",  # the size of XLA's thread pool
    ),
    "1",
)
# `evobook run` gives the kernel its own process id under this variable.
PARENT_VARIABLE = "EVOBOOK_PARENT"
_PR_SET_PDEATHSIG = 1


def hold_to_one_core() -> None:
    """Keep the numerical libraries to one thread, so that sums have one order everywhere."""
    import threadpoolctl

    for name, value in ONE_CORE.items():
        # numba refuses a new value once it has started its threads.
        if name != "NUMBA_NUM_THREADS" or "numba" not in sys.modules:
            os.environ[name] = value
    threadpoolctl.threadpool_limits(1)


def die_with_parent(parent: int) -> None:
    """End this process as soon as `parent` ends, even if that was by SIGKILL."""
    if sys.platform == "linux":
        # The watcher below cannot run while compiled code holds the interpreter's lock.
        ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(0.5)
        os._exit(1)

    threading.Thread(target=watch, daemon=True).start()
