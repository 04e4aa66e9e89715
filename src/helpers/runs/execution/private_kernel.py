"""A Jupyter kernel that runs this very Python, and opens no network port."""

import functools
import os
import sys
from collections.abc import Iterator, Mapping
from contextlib import contextmanager

from jupyter_client import KernelManager
from jupyter_client.kernelspec import KernelSpec

from helpers.runs.progress import TERMINAL_VARIABLE
from helpers.runs.workers.processes import ONE_CORE, PARENT_VARIABLE

from .sockets import socket_folder


class _ThisPython(KernelManager):
    """Ignores the user's installed kernels."""

    @functools.cached_property
    def kernel_spec(self) -> KernelSpec:
        launch = [sys.executable, "-m", "ipykernel", "-f", "{connection_file}"]
        options = ["--InteractiveShellApp.ignore_cwd=True", "--HistoryManager.enabled=False"]
        # Otherwise the current folder is importable, and a user's `random.py` breaks NumPy.
        safe_path = {"PYTHONSAFEPATH": "1"}
        return KernelSpec(argv=[*launch, *options], env=safe_path, language="python")


@contextmanager
def started_kernel(environment: Mapping[str, str], log: int) -> Iterator[KernelManager]:
    """Start a kernel that talks through socket files, and writes to the descriptor `log`."""
    with socket_folder() as sockets:
        kernel = _ThisPython(
            transport="ipc",
            connection_file=f"{sockets}/kernel.json",
            client_class="jupyter_client.asynchronous.AsyncKernelClient",
        )
        terminal = os.dup(sys.__stderr__.fileno())  # type: ignore[union-attr]
        ours = {TERMINAL_VARIABLE: str(terminal), PARENT_VARIABLE: str(os.getpid())}
        try:
            kernel.start_kernel(
                env={**os.environ, **ONE_CORE, **ours, **environment},
                pass_fds=[terminal],
                stdout=log,
                stderr=log,
            )
            yield kernel
        finally:
            os.close(terminal)
            # The workers follow the kernel. Jupyter would kill its whole process group, and with
            # it the process that frees the workers' semaphores.
            if process := getattr(kernel.provisioner, "process", None):
                process.kill()
                process.wait()
                kernel.cleanup_resources()
