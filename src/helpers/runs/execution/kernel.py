"""A Jupyter kernel that runs this very Python, and opens no network port."""

import functools
import sys
import uuid
from pathlib import Path

from jupyter_client import KernelManager
from jupyter_client.kernelspec import KernelSpec


class PrivateKernel(KernelManager):
    """Ignores the user's installed kernels, and talks through socket files in `folder`."""

    def __init__(self, folder: Path) -> None:
        super().__init__(
            transport="ipc",
            connection_file=str(folder / f"{uuid.uuid4().hex[:8]}.json"),
            client_class="jupyter_client.asynchronous.AsyncKernelClient",
        )

    @functools.cached_property
    def kernel_spec(self) -> KernelSpec:
        launch = [sys.executable, "-m", "ipykernel", "-f", "{connection_file}"]
        options = ["--InteractiveShellApp.ignore_cwd=True", "--HistoryManager.enabled=False"]
        # Otherwise the current folder is importable, and a user's `random.py` breaks NumPy.
        safe_path = {"PYTHONSAFEPATH": "1"}
        return KernelSpec(argv=[*launch, *options], env=safe_path, language="python")

    def stop(self) -> None:
        """Kill the kernel, whose workers follow it.

        Jupyter would kill its whole process group, and with it the process that frees the
        workers' semaphores.
        """
        if process := getattr(self.provisioner, "process", None):
            process.kill()
            process.wait()
            self.cleanup_resources()
